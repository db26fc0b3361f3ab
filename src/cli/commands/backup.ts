import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { ConfigError, UserError } from "../../base/errors.ts";
import { firstFew } from "../../base/text.ts";
import { findHome } from "../../config/home.ts";
import { confirm } from "../../console/confirm.ts";
import { examples, print, warn } from "../../console/output.ts";
import { backUp } from "../../store/backup.ts";
import { timestamp } from "../../store/backup-layout.ts";
import { say } from "../../store/backup-messages.ts";
import { restore } from "../../store/backup-restore.ts";

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Names every one, a line each. */
function list(show: typeof print, sentence: typeof say.skipped, paths: string[]): void {
  if (paths.length > 0) show(sentence({ paths: paths.map((path) => `  ${path}`).join("\n") }));
}

export function register(program: Command, cli: Cli): void {
  program
    .command("backup")
    .description("save the home and its profiles to one archive, also while Limpet runs")
    .argument("[file]", "the archive, or a folder for it", ".")
    .option("--secrets", "include .env, tokens and keys")
    .option("-y, --yes", "replace the archive if it exists")
    .addHelpText("after", examples("backup", "backup /mnt/backups", "backup --secrets moving.tar.gz"))
    .action(async (file: string, { secrets, yes }: { secrets?: boolean; yes?: boolean }) => {
      const name = `limpet-backup-${cli.profile ?? "default"}-${timestamp()}.tar.gz`;
      const archive = resolve(isFolder(file) || file.endsWith("/") ? join(file, name) : file);
      if (!isFolder(dirname(archive))) throw new UserError(say.noFolder({ folder: dirname(archive) }));
      if (archive.endsWith(".db")) throw new UserError(say.notDatabase());
      if (existsSync(archive)) await confirm(say.replaceArchive({ file: archive }), yes);
      const report = await backUp(cli.home, archive, { secrets });
      const { files, profiles, secretsLeftOut, secretsTakenFrom, sealed, dropped, unopened, local, skipped } = report;
      print(say.saved({ files, file: archive, megabytes: (statSync(archive).size / 1e6).toFixed(1) }));
      if (profiles.length > 0) print(say.profiles({ names: profiles.join(", ") }));
      if (local.length > 0) print(say.staysBehind({ names: firstFew(local) }));
      if (secrets) warn(say.holdsSecrets());
      if (secretsLeftOut.length > 0) print(say.secretsLeftOut({ names: secretsLeftOut.join(", ") }));
      list(print, say.secretsTakenFrom, secretsTakenFrom);
      list(print, say.sealed, sealed);
      list(warn, say.dropped, dropped);
      list(warn, say.unopened, unopened);
      list(warn, say.skipped, skipped);
    });

  program
    .command("restore")
    .description("check a backup or a copy of the database, and put it in place")
    .argument("<file>", "an archive from `limpet backup`, or a .db file from the home's copies/")
    .option("-y, --yes", "replace an existing home without asking")
    .addHelpText("after", examples("restore home.tar.gz", "restore ~/.limpet/copies/daily-2027-01-31.db"))
    .action(async (file: string, { yes }: { yes?: boolean }) => {
      // The profile need not exist yet.
      const home = findHome(cli.profile);
      const report = await restore(home, file, (question) => confirm(question, yes));
      print(say.restored({ file, home: home.root }));
      if (report.aside) print(say.aside({ folder: report.aside }));
      list(print, say.pathsUpdated, report.updated);
      list(warn, say.pathsLeft, report.unchanged);
      list(warn, say.stillMasked, report.masked);
      list(warn, say.stillSealed, report.sealed);
      if (report.dropped) list(warn, say.dropped, [report.dropped]);
      if (report.profilesLeft.length > 0) warn(say.profilesLeft({ names: report.profilesLeft.join(", ") }));
      if (!existsSync(home.env)) warn(say.noSecrets({ file: home.env }));
      try {
        cli.settings();
      } catch (error) {
        if (!(error instanceof ConfigError)) throw error;
        warn(error.text);
      }
    });
}
