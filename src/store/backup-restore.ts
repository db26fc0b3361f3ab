import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { codeOf, messageOf, textOf, UserError } from "../base/errors.ts";
import { readText, writeWhole } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import type { Message } from "../base/messages.ts";
import { type Home, homeAt, isProfile } from "../config/home.ts";
import { checkArchive, checkDatabase, unpack } from "./backup-check.ts";
import {
  homesIn,
  isDatabase,
  isLocal,
  isSecret,
  MANIFEST,
  type Manifest,
  rootsOf,
  timestamp,
} from "./backup-layout.ts";
import { say } from "./backup-messages.ts";
import { carrySecrets, putSecretsBack } from "./backup-secrets.ts";
import { filesHolding, rewriteDatabase, rewriteFile } from "./backup-text.ts";
import { withSqlite } from "./copies.ts";
import { RESTORED } from "./state.ts";

export interface RestoreReport {
  /** The folder that holds what was replaced, if anything was. */
  aside?: string;
  /** Files that lack a secret. */
  masked: string[];
  /** Files that stay encrypted, each with the names of the secrets that open it. */
  sealed: string[];
  /** The first few files that the backup lacks altogether. */
  dropped?: string;
  /** Where a path into the old home was updated, and where one was left. */
  updated: string[];
  unchanged: string[];
  profilesLeft: string[];
}

/** Both paths are relative to the home. */
type Move = [from: string, to: string];

/** Inside the home, which may be a mounted volume that can be neither renamed nor left. */
const WORK = ".restore";
const STAGE = `${WORK}/home`;

/**
 * Puts an archive, or a copy of the database, in place. Nothing of the home is read as settings or as a database, so
 * either may be broken. `agree` throws to stop it.
 */
export async function restore(
  home: Home,
  file: string,
  agree: (question: Message) => Promise<void>,
): Promise<RestoreReport> {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UserError(say.noFile({ file }));
  const refuse = (error: unknown): never => {
    const isDamaged = /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "");
    const cause = isDamaged ? say.damagedDatabase({ cause: messageOf(error) }) : textOf(error);
    throw new UserError(say.refused({ file, cause }));
  };
  const archive = file.endsWith(".db") ? undefined : await checkArchive(file).catch(refuse);
  const unlocks = [lockHome(home)];
  const stage = homeAt(join(home.root, STAGE));
  const report: RestoreReport = {
    masked: [],
    sealed: [],
    dropped: archive?.dropped,
    updated: [],
    unchanged: [],
    profilesLeft: [],
  };
  try {
    finish(home);
    fs.mkdirSync(stage.root, { recursive: true, mode: 0o700 });
    if (archive) await unpack(file, archive.bytes, stage).catch(refuse);
    else fs.copyFileSync(file, stage.database);
    fs.rmSync(join(stage.root, MANIFEST), { force: true });
    const folders = homesIn(stage);
    if (isProfile(home)) report.profilesLeft = folders.splice(1).map((folder) => basename(folder));

    const [outgoing, incoming]: [string[], string[]] = [[], []];
    for (const folder of folders) {
      const [present, staged] = [homeAt(join(home.root, folder)), homeAt(join(stage.root, folder))];
      const isThere = fs.existsSync(present.root);
      if (isThere && folder !== ".") unlocks.push(lockHome(present));
      const inFolder = (path: string): string => posix.join(folder, path);
      try {
        if (fs.existsSync(staged.database)) markRestored(staged.database);
        if (archive && !fs.existsSync(staged.env)) carrySecrets(present, staged);
        if (archive?.seal) {
          const { masked, sealed } = await putSecretsBack(present, staged, archive.seal);
          report.masked.push(...masked.map(inFolder));
          report.sealed.push(...sealed.map(inFolder));
        }
        const { updated, unchanged } = updatePaths(staged, home, archive);
        report.updated.push(...updated.map(inFolder));
        report.unchanged.push(...unchanged.map(inFolder));
      } catch (error) {
        refuse(error);
      }
      const isPart = (name: string): boolean => name !== "profiles";
      const names = fs.readdirSync(staged.root).filter(isPart);
      const stays = (name: string) => isLocal(name) || isSecret(name) || isSameFile(join(present.root, name), file);
      const isReplaced = (name: string): boolean => (archive ? names.includes(name) || !stays(name) : isDatabase(name));
      outgoing.push(...(isThere ? fs.readdirSync(present.root) : []).filter(isPart).filter(isReplaced).map(inFolder));
      incoming.push(...names.map(inFolder));
    }

    const aside = `replaced/${timestamp()}-${randomBytes(4).toString("hex")}`;
    if (outgoing.length > 0) {
      const names = folders.slice(1).map((folder) => basename(folder));
      const question = { home: home.root, created: archive?.created ?? "", names: names.join(", ") };
      if (!archive) await agree(say.replaceDatabase({ database: home.database, file: basename(file) }));
      else await agree(names.length > 0 ? say.replaceHomes(question) : say.replaceHome(question));
      report.aside = join(home.root, aside);
    }
    const moves = [
      ...outgoing.map((path): Move => [path, join(aside, path)]),
      ...incoming.map((path): Move => [join(STAGE, path), path]),
    ];
    writeWhole(home.restorePlan, JSON.stringify(moves));
    return report;
  } finally {
    try {
      finish(home);
    } finally {
      for (const unlock of unlocks) unlock();
    }
  }
}

function lockHome({ root }: Home): () => void {
  fs.mkdirSync(root, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(root, "gateway.lock"));
  if (!unlock) throw new UserError(say.running({ home: root }));
  return unlock;
}

/** Until the plan is written, the home is untouched. From then on it is only ever carried out, also after a kill. */
function finish(home: Home): void {
  for (const move of JSON.parse(readText(home.restorePlan) ?? "[]") as Move[]) {
    const [from, to] = [join(home.root, move[0]), join(home.root, move[1])];
    const isThere = (path: string) => fs.lstatSync(path, { throwIfNoEntry: false });
    // What was moved aside is there already, and what now has its old name is the backup's.
    if (!isThere(from) || (isThere(to) && !move[0].startsWith(STAGE))) continue;
    fs.mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    fs.renameSync(from, to);
  }
  fs.rmSync(home.restorePlan, { force: true });
  fs.rmSync(join(home.root, WORK), { recursive: true, force: true });
}

/** What was due since the backup may have been done already, which the next gateway must know. */
function markRestored(database: string): void {
  checkDatabase(database);
  withSqlite(database, (sqlite) =>
    sqlite.prepare("INSERT OR REPLACE INTO state (key, value) VALUES (?, ?)").run(RESTORED, String(Date.now())),
  );
}

/** Settings and jobs are updated. Other files are the owner's own, and are only named. */
function updatePaths(stage: Home, home: Home, archive?: Manifest): Pick<RestoreReport, "updated" | "unchanged"> {
  const oldRoots = (archive?.roots ?? []).filter((root) => !rootsOf(home).includes(root));
  if (oldRoots.length === 0) return { updated: [], unchanged: [] };
  const anyRoot = oldRoots.map((root) => root.replace(/\W/g, "\\$&")).join("|");
  const update = (text: string): string => text.replace(new RegExp(`(?:${anyRoot})(?![\\w.-])`, "g"), () => home.root);
  // Any other path would need quotes of a kind that depends on where it stands.
  const isPlain = /^[\w./-]+$/.test(home.root);
  const [updated, unchanged]: [string[], string[]] = [[], []];
  for (const path of filesHolding(stage, oldRoots))
    if (!isPlain || !["config.yaml", ".env"].includes(path)) unchanged.push(path);
    else if (rewriteFile(join(stage.root, path), update)) updated.push(path);
  let isInJobs = false;
  const rewriteJob = (text: string): string => {
    isInJobs ||= update(text) !== text;
    return isPlain ? update(text) : text;
  };
  rewriteDatabase(stage, rewriteJob, "jobs");
  if (isInJobs) (isPlain ? updated : unchanged).push("state.db (jobs)");
  return { updated, unchanged };
}

const isSameFile = (path: string, file: string): boolean =>
  fs.existsSync(path) && fs.realpathSync(path) === fs.realpathSync(file);
