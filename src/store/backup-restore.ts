import * as fs from "node:fs";
import { basename, join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { codeOf, textOf, UserError } from "../base/errors.ts";
import { readText, writeWhole } from "../base/files.ts";
import type { Message } from "../base/messages.ts";
import { withVariable } from "../config/edit.ts";
import { type Home, homeAt } from "../config/home.ts";
import { liftSecrets } from "../config/literal-secrets.ts";
import { checkArchive, checkDatabase, unpack } from "./backup-check.ts";
import { isDatabase, isLocal, isSecret, MANIFEST, timestamp } from "./backup-layout.ts";
import { tryLock } from "./lock.ts";
import { say } from "./messages.ts";

/**
 * Puts an archive, or a copy of the database, in place. Nothing of the home is read as settings or as a database, so
 * either may be broken. `agree` throws to stop it. Resolves to the folder that holds what was replaced, if anything was.
 */
export async function restore(
  home: Home,
  file: string,
  agree: (question: Message) => Promise<void>,
): Promise<string | undefined> {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UserError(say.noFile({ file }));
  const refuse = (error: unknown): never => {
    const isDamaged = /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "");
    throw new UserError((isDamaged ? say.damagedBackup : say.badBackup)({ file, problem: textOf(error) }));
  };
  const archive = file.endsWith(".db") ? undefined : await checkArchive(file).catch(refuse);

  fs.mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const unlock = tryLock(join(home.root, "gateway.lock"));
  if (!unlock) throw new UserError(say.running({ home: home.root }));
  // Inside the home, which may be a mounted volume that can be neither renamed nor left.
  const stage = homeAt(join(home.root, ".restore"));
  const clear = (): void => fs.rmSync(stage.root, { recursive: true, force: true });
  try {
    clear();
    fs.mkdirSync(stage.root, { mode: 0o700 });
    try {
      if (archive) await unpack(file, archive.bytes, stage);
      else fs.copyFileSync(file, stage.database);
      if (fs.existsSync(stage.database)) checkDatabase(stage.database);
    } catch (error) {
      refuse(error);
    }
    if (archive && !fs.existsSync(stage.env)) carrySecrets(home, stage);

    const incoming = fs.readdirSync(stage.root).filter((name) => name !== MANIFEST);
    const isReplaced = (name: string): boolean =>
      archive
        ? incoming.includes(name) || !(isLocal(name) || isSecret(name) || isSameFile(join(home.root, name), file))
        : isDatabase(name);
    const outgoing = fs.readdirSync(home.root).filter(isReplaced);
    if (outgoing.length > 0)
      await agree(
        archive
          ? say.replaceHome({ home: home.root, created: archive.created })
          : say.replaceDatabase({ database: home.database, file: basename(file) }),
      );
    const aside = outgoing.length > 0 ? newAside(home) : "";
    moveAll([
      ...outgoing.map((name): Move => [join(home.root, name), join(aside, name)]),
      ...incoming.map((name): Move => [join(stage.root, name), join(home.root, name)]),
    ]);
    return aside || undefined;
  } finally {
    clear();
    unlock();
  }
}

const isSameFile = (path: string, file: string): boolean =>
  fs.existsSync(path) && fs.realpathSync(path) === fs.realpathSync(file);

function newAside(home: Home): string {
  fs.mkdirSync(join(home.root, "replaced"), { recursive: true, mode: 0o700 });
  return fs.mkdtempSync(join(home.root, "replaced", `${timestamp()}-`));
}

/** A secret that is written out in the present settings is a reference in the backup's, and so moves to `.env`. */
function carrySecrets(home: Home, stage: Home): void {
  try {
    const wanted = readText(stage.config) ?? "";
    const env = readText(home.env) ?? "";
    const carried = Object.entries(liftSecrets(home.config, readText(home.config) ?? "").variables)
      .filter(([name, value]) => wanted.includes(`\${${name}}`) && parseEnv(env)[name] !== value)
      .reduce((source, [name, value]) => withVariable(source, name, value), env);
    if (carried !== env) writeWhole(stage.env, carried, 0o600);
  } catch (error) {
    // Broken settings give nothing. The restored ones then name what they lack.
    if (!(error instanceof UserError)) throw error;
  }
}

type Move = [from: string, to: string];

/** All or none. */
function moveAll([move, ...rest]: Move[]): void {
  if (!move) return;
  const [from, to] = move;
  fs.renameSync(from, to);
  try {
    moveAll(rest);
  } catch (error) {
    fs.renameSync(to, from);
    throw error;
  }
}
