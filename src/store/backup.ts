import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { create as createTar } from "tar";
import { codeOf, textOf, UserError } from "../base/errors.ts";
import { writeWhole } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import { firstFew } from "../base/text.ts";
import { type Home, homeAt, requireWhole } from "../config/home.ts";
import { checkArchive } from "./backup-check.ts";
import * as layout from "./backup-layout.ts";
import { say } from "./backup-messages.ts";
import { takeSecretsOut } from "./backup-secrets.ts";
import { snapshot, withSqlite } from "./copies.ts";
import { refuseNewerFormat } from "./database.ts";

const EARLIER_BACKUP = /^limpet-backup-.*\.tar\.gz$/;
const UNREADABLE = ["ENOENT", "EACCES", "EPERM", "ELOOP"];

export interface BackupReport {
  files: number;
  profiles: string[];
  /** Files, and the variables that now stand for secrets in config.yaml. */
  secretsLeftOut: string[];
  /** Attachments that wait in the database, and are missing from it for holding a secret. */
  dropped: string[];
  /** Files that are in it encrypted, since a secret could not be cut out of them. */
  sealed: string[];
  /** Files that are in it, less a secret. */
  secretsTakenFrom: string[];
  /** Compressed files that are in it, and could not be searched for secrets. */
  unopened: string[];
  /** What belongs to this machine. */
  local: string[];
  /** Links that lead out of the home, names with a line break, and files that could not be read. */
  skipped: string[];
}

/** The home is first copied, so that a file which changes while it is packed cannot spoil the archive. */
export async function backUp(home: Home, archive: string, { secrets = false } = {}): Promise<BackupReport> {
  requireWhole(home);
  if (![home.config, home.database, home.profiles].some(fs.existsSync))
    throw new UserError(say.noHome({ home: home.root }));
  const unlock = tryLock(join(home.root, "backup.lock"));
  if (!unlock) throw new UserError(say.another());
  const work = layout.workOf(home);
  const [stage, unfinished] = [homeAt(work.copy), `${archive}.unfinished`];
  try {
    layout.clearBackupWork(home);
    fs.mkdirSync(stage.root, { recursive: true, mode: 0o700 });
    writeWhole(work.note, unfinished);
    const seal = secrets ? undefined : randomBytes(6).toString("hex");
    const report = await stageHomes(home, stage, archive, seal);
    const created = new Date().toISOString();
    const { files, dropped } = report;
    const roots = layout.rootsOf(home);
    const manifest: layout.Manifest = { created, secrets, files, roots, seal, dropped: firstFew(dropped) };
    writeWhole(join(stage.root, layout.MANIFEST), JSON.stringify(manifest));

    fs.rmSync(unfinished, { force: true });
    const output = fs.createWriteStream(unfinished, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(createTar({ cwd: stage.root, gzip: true, strict: true }, ["."]), output);
    await checkArchive(unfinished).catch((error) => {
      throw new UserError(say.unusable({ cause: textOf(error) }));
    });
    fs.renameSync(unfinished, archive);
    return report;
  } finally {
    layout.clearBackupWork(home);
    unlock();
  }
}

/** With a `seal`, secrets are left out. */
async function stageHomes(home: Home, stage: Home, archive: string, seal?: string): Promise<BackupReport> {
  const homes = layout.homesIn(home);
  const profiles = homes.slice(1).map((path) => basename(path));
  const report: BackupReport = {
    files: 0,
    profiles,
    secretsLeftOut: [],
    dropped: [],
    sealed: [],
    secretsTakenFrom: [],
    unopened: [],
    local: [],
    skipped: [],
  };

  function copy(path: string): void {
    const [from, to] = [join(home.root, path), join(stage.root, path)];
    const stats = layout.followsLink(path) ? fs.statSync(from) : fs.lstatSync(from);
    if (stats.isDirectory()) copyFolder(path);
    else if (stats.isFile()) {
      fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(to, stats.atime, stats.mtime);
      report.files++;
    } else if (stats.isSymbolicLink()) {
      const target = fs.readlinkSync(from);
      if (layout.keepsLink(path, target)) fs.symlinkSync(target, to);
      else report.skipped.push(path);
    }
  }

  function copyFolder(folder: string): void {
    const paths = fs.readdirSync(join(home.root, folder)).map((name) => posix.join(folder, name));
    fs.mkdirSync(join(stage.root, folder), { recursive: true, mode: 0o700 });
    for (const path of paths) {
      const isBackup = join(home.root, path) === archive || EARLIER_BACKUP.test(basename(path));
      if (isBackup || layout.isDatabase(path) || [layout.MANIFEST, "profiles"].includes(path)) continue;
      try {
        if (layout.isLocal(path)) report.local.push(path);
        else if (seal && layout.isSecret(path)) report.secretsLeftOut.push(path);
        // The tar library cuts such a name short as it reads it back.
        else if (path.includes("\n")) report.skipped.push(JSON.stringify(path));
        else copy(path);
      } catch (error) {
        if (!UNREADABLE.includes(codeOf(error) ?? "")) throw error;
        report.skipped.push(path);
      }
    }
  }

  for (const folder of homes) {
    const [from, to] = [homeAt(join(home.root, folder)), homeAt(join(stage.root, folder))];
    fs.mkdirSync(to.root, { recursive: true, mode: 0o700 });
    // The database first: every file that it names is there by then.
    if (fs.existsSync(from.database)) {
      withSqlite(from.database, (sqlite) => refuseNewerFormat(sqlite, from.database));
      snapshot(from.database, to.database);
      report.files++;
    }
    copyFolder(folder);
    if (!seal) continue;
    const { variables, changed, sealed, added, unsent, unopened } = await takeSecretsOut(from, to, seal);
    report.files += added;
    const inFolder = (path: string): string => posix.join(folder, path);
    report.secretsLeftOut.push(...variables);
    report.dropped.push(...unsent.map(inFolder));
    report.sealed.push(...sealed.map(inFolder));
    report.secretsTakenFrom.push(...changed.map(inFolder));
    report.unopened.push(...unopened.map(inFolder));
  }
  // Locks and work files are not worth a word.
  report.local = report.local.filter((path) => !/(^|\/)(\.(?!git$)[^/]*|locks|\w+\.(lock|sock))$/.test(path));
  return report;
}
