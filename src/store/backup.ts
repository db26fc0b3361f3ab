import * as fs from "node:fs";
import { basename, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { create as createTar } from "tar";
import { ConfigError, codeOf, textOf, UserError } from "../base/errors.ts";
import { readText, writeWhole } from "../base/files.ts";
import { type Home, homeAt } from "../config/home.ts";
import { liftSecrets } from "../config/literal-secrets.ts";
import { checkArchive } from "./backup-check.ts";
import { followsLink, isDatabase, isLocal, isSecret, keepsLink, MANIFEST, type Manifest } from "./backup-layout.ts";
import { snapshot, withSqlite } from "./copies.ts";
import { refuseNewerFormat } from "./database.ts";
import { withoutWrittenSecrets } from "./journey-edits.ts";
import { tryLock } from "./lock.ts";
import { say } from "./messages.ts";

const EARLIER_BACKUP = /^limpet-backup-.*\.tar\.gz$/;

export interface BackupReport {
  files: number;
  /** Files, and the variables that now stand for secrets in config.yaml. */
  secretsLeftOut: string[];
  /** Links that lead out of the home, names with a line break, and files that went missing while it ran. */
  skipped: string[];
}

/** The home is first copied, so that a file which changes while it is packed cannot spoil the archive. */
export async function backUp(home: Home, archive: string, { secrets = false } = {}): Promise<BackupReport> {
  if (![home.config, home.database].some(fs.existsSync)) throw new UserError(say.noHome({ home: home.root }));
  const unlock = tryLock(join(home.root, "backup.lock"));
  if (!unlock) throw new UserError(say.backupRunning());
  const stage = homeAt(join(home.root, ".backup"));
  const unfinished = `${archive}.unfinished`;
  const clear = (): void => {
    for (const path of [stage.root, unfinished]) fs.rmSync(path, { recursive: true, force: true });
  };
  try {
    clear();
    fs.mkdirSync(stage.root, { mode: 0o700 });
    // The database first: every file that it names is there by then.
    const hasDatabase = fs.existsSync(home.database);
    if (hasDatabase) stageDatabase(home, stage, secrets);
    const report = stageFiles(home, stage, archive, secrets);
    if (hasDatabase) report.files++;
    if (!secrets) report.secretsLeftOut.push(...stageSettings(home, stage));
    const manifest: Manifest = { created: new Date().toISOString(), secrets, files: report.files };
    writeWhole(join(stage.root, MANIFEST), JSON.stringify(manifest));

    const output = fs.createWriteStream(unfinished, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(createTar({ cwd: stage.root, gzip: true, strict: true }, ["."]), output);
    await checkArchive(unfinished).catch((error) => {
      throw new UserError(say.notRestorable({ problem: textOf(error) }));
    });
    fs.renameSync(unfinished, archive);
    return report;
  } finally {
    clear();
    unlock();
  }
}

function stageDatabase(home: Home, stage: Home, secrets: boolean): void {
  withSqlite(home.database, (sqlite) => refuseNewerFormat(sqlite, home.database));
  snapshot(home.database, stage.database);
  if (secrets) return;
  // The journey holds earlier versions of config.yaml.
  withSqlite(stage.database, (sqlite) => {
    if (!sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'changes'").get()) return;
    sqlite.function("clean", (edits: string) => JSON.stringify(JSON.parse(edits).map(withoutWrittenSecrets)));
    sqlite.exec("PRAGMA secure_delete = ON; UPDATE changes SET edits = clean(edits) WHERE edits LIKE '%config.yaml%'");
  });
}

function stageFiles(home: Home, stage: Home, archive: string, secrets: boolean): BackupReport {
  const report: BackupReport = { files: 0, secretsLeftOut: [], skipped: [] };

  function copy(path: string): void {
    const [from, to] = [join(home.root, path), join(stage.root, path)];
    const stats = followsLink(path) ? fs.statSync(from) : fs.lstatSync(from);
    if (stats.isDirectory()) {
      fs.mkdirSync(to, { mode: 0o700 });
      copyFolder(path);
    } else if (stats.isFile()) {
      fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(to, stats.atime, stats.mtime);
      report.files++;
    } else if (stats.isSymbolicLink()) {
      const target = fs.readlinkSync(from);
      if (keepsLink(path, target)) fs.symlinkSync(target, to);
      else report.skipped.push(path);
    }
  }

  function copyFolder(folder: string): void {
    for (const path of fs.readdirSync(join(home.root, folder)).map((name) => posix.join(folder, name))) {
      const isBackup = join(home.root, path) === archive || EARLIER_BACKUP.test(basename(path)) || path === MANIFEST;
      if (isLocal(path) || isDatabase(path) || isBackup) continue;
      try {
        if (!secrets && isSecret(path)) report.secretsLeftOut.push(path);
        // The tar library cuts such a name short as it reads it back.
        else if (path.includes("\n")) report.skipped.push(JSON.stringify(path));
        else copy(path);
      } catch (error) {
        if (codeOf(error) !== "ENOENT") throw error;
        report.skipped.push(path);
      }
    }
  }

  copyFolder(".");
  return report;
}

/** Returns the variables that the staged settings need in place of their secrets. */
function stageSettings(home: Home, stage: Home): string[] {
  try {
    const source = readText(home.config) ?? "";
    const { yaml, variables } = liftSecrets(home.config, source);
    if (yaml !== source) writeWhole(stage.config, yaml);
    return Object.keys(variables);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new ConfigError(say.secretsNotLeftOut({ problem: textOf(error) }));
  }
}
