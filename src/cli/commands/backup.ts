import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { ConfigError, UserError } from "../../base/errors.ts";
import { counted, firstFew } from "../../base/text.ts";
import { findHome } from "../../config/home.ts";
import { confirm } from "../../console/confirm.ts";
import { examples, print, warn } from "../../console/output.ts";
import { backUp } from "../../store/backup.ts";
import { timestamp } from "../../store/backup-layout.ts";
import { restore } from "../../store/backup-restore.ts";

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export function register(program: Command, cli: Cli): void {
  program
    .command("backup")
    .description("save the home to one archive, also while Limpet runs")
    .argument("[file]", "the archive, or a folder for it", ".")
    .option("--secrets", "include .env, tokens and keys")
    .option("-y, --yes", "replace the archive if it exists")
    .addHelpText("after", examples("backup", "backup /mnt/backups", "backup --secrets moving.tar.gz"))
    .action(async (file: string, { secrets, yes }: { secrets?: boolean; yes?: boolean }) => {
      const name = `limpet-backup-${cli.profile ?? "default"}-${timestamp()}.tar.gz`;
      const archive = resolve(isFolder(file) || file.endsWith("/") ? join(file, name) : file);
      if (!isFolder(dirname(archive))) throw new UserError(`There is no folder ${dirname(archive)}.`);
      if (archive.endsWith(".db")) throw new UserError("A backup is an archive. Give it a name such as home.tar.gz.");
      if (existsSync(archive)) await confirm(`Replace ${archive}?`, yes);
      const { files, secretsLeftOut, skipped } = await backUp(cli.home, archive, { secrets });
      print(`Saved ${counted(files, "file")} to ${archive} (${(statSync(archive).size / 1e6).toFixed(1)} MB).`);
      if (secrets) warn("It holds your secrets, and is not encrypted.");
      if (secretsLeftOut.length > 0) print(`Secrets left out, which --secrets includes: ${firstFew(secretsLeftOut)}`);
      if (skipped.length > 0)
        warn(`Left out, as missing, linked out of the home or named with a line break: ${firstFew(skipped)}`);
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
      const aside = await restore(home, file, (question) => confirm(question, yes));
      print(`Restored ${file} to ${home.root}.`);
      if (aside) print(`What it replaced is in ${aside}. Delete that once all is well.`);
      if (!existsSync(home.env)) warn(`The backup holds no secrets. Put your keys and tokens in ${home.env}.`);
      try {
        cli.settings();
      } catch (error) {
        if (!(error instanceof ConfigError)) throw error;
        warn(error.message);
      }
    });
}
