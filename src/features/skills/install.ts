// Installing has two steps, so that what is written is exactly what was shown: `inspect`, and after a yes `install`.

import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf, textOf, UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { joined } from "../../base/messages.ts";
import { proxyVariables } from "../../base/proxy.ts";
import { printable } from "../../base/text.ts";
import type { Change, Edit } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";
import { bytesOf, editsBetween, hashOf, readFiles, type SkillFiles } from "./files.ts";
import { manifestText, miscasedIn } from "./loader.ts";
import { MANIFEST, nameOf, readManifest, toName } from "./manifest.ts";
import { say } from "./messages.ts";
import { pinEdits, readPin } from "./pins.ts";
import { removalEdits } from "./propose.ts";
import { type Danger, describeDanger, scanSkill } from "./scan.ts";
import type { Skills } from "./skills.ts";
import { SKILL } from "./versions.ts";

const GIT_URL = /^([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i;
const CLONE_TIMEOUT_MS = 120_000;

export interface Candidate {
  name: string;
  description: string;
  /** The folder or URL that it came from. */
  origin: string;
  files: SkillFiles;
  sha256: string;
  dangers: Danger[];
  /** Present if it replaces an installed skill. */
  diff?: string;
  /** Empty if it is installed already. */
  edits: Edit[];
}

/** Reads a skill without running any of it. `source` is a folder, `URL`, `URL#FOLDER`, or an installed skill's name. */
export async function inspect(skills: Skills, source: string, signal?: AbortSignal): Promise<Candidate> {
  const pin = existsSync(source) || toName(source) !== source ? undefined : readPin(skills.app.settings.home, source);
  const origin = pin?.origin ?? source;
  if (!GIT_URL.test(origin))
    return inspectFolder(skills, resolve(basename(origin) === MANIFEST ? dirname(origin) : origin));
  const [url = "", inside = ""] = origin.split("#");
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "limpet-skill-")));
  try {
    const clone = join(scratch, toName(basename(url, ".git")) || "skill");
    await gitClone(url, clone, signal);
    const shown = withoutPassword(origin);
    const folder = join(clone, inside);
    if (relative(clone, folder).startsWith("..") || !existsSync(folder))
      throw new UserError(say.noSuchFolder({ origin: shown }));
    return inspectFolder(skills, folder, shown);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export function inspectFolder(skills: Skills, folder: string, origin = folder): Candidate {
  const { home } = skills.app.settings;
  if (!existsSync(join(folder, MANIFEST)) && !miscasedIn(folder)) throw new UserError(noSkillIn(folder, origin));
  const files = readFiles(folder);
  const { name, description } = identify(folder, origin);
  const sha256 = hashOf(files);
  const target = skills.loader.folderOf(name, "installed") ?? join(home.installedSkills, name);
  const installed = readFiles(target);
  if (!installed[MANIFEST] && Object.keys(installed).length > 0) throw new UserError(say.inTheWay({ folder: target }));
  const changes = editsBetween(relative(home.root, target), installed, files);
  const edits = [...changes, ...pinEdits(home, name, { origin, sha256 })];
  const diff = installed[MANIFEST] && readableDiff(changes);
  return { name, description, origin, files, sha256, dangers: scanSkill(files), diff, edits };
}

/** An installed skill as it is on disk now, to be pinned anew. */
export function inspectInstalled(skills: Skills, name: string): Candidate | undefined {
  const folder = skills.loader.folderOf(toName(name), "installed");
  return folder ? inspectFolder(skills, folder, readPin(skills.app.settings.home, toName(name))?.origin) : undefined;
}

/** What a person should read before saying yes. */
export function describeCandidate({ name, description, origin, files, sha256, dangers, diff }: Candidate): Message {
  const sizes = Object.entries(files).map(([path, content]) =>
    say.file({ path: printable(path), bytes: bytesOf(content).length }),
  );
  const lines = dangers.map((danger) => `  ${describeDanger(danger)}`);
  const sections = [
    say.candidate({ name, description: printable(description), origin: printable(origin), sha256 }),
    joined([say.filesHeading(), ...sizes]),
    diff && joined([say.diffHeading(), printable(diff)]),
    lines.length > 0 ? joined([say.dangersHeading(), ...lines]) : say.noDangers(),
  ];
  return joined(sections, "\n\n");
}

export function install(skills: Skills, { name, origin, sha256, diff, edits }: Candidate): Change {
  const summary = diff === undefined ? say.installed({ name }) : say.updated({ name });
  const reason = say.pinnedAt({ origin, hash: sha256.slice(0, 12) });
  return skills.app.store.journey.apply({ audience: "private", kind: SKILL, subject: name, summary, reason, edits });
}

/** Removes the skill that wins this name, or a broken one. */
export function remove(skills: Skills, name: string): Change {
  skills.versions.noticeEdits(toName(name));
  const skill = skills.loader.broken().find((each) => each.name === toName(name)) ?? skills.require(name, "private");
  const summary = say.removed({ name: skill.name });
  return skills.app.store.journey.apply({
    audience: "private",
    kind: SKILL,
    subject: skill.name,
    summary,
    edits: removalEdits(skills, skill),
  });
}

function identify(folder: string, origin: string): { name: string; description: string } {
  try {
    const text = manifestText(folder);
    const name = nameOf(text, basename(folder));
    if (!name) throw new UserError(say.noName());
    return { name, description: readManifest(text).description };
  } catch (error) {
    throw new UserError(say.unusable({ origin, problem: textOf(error) }));
  }
}

function noSkillIn(folder: string, origin: string): Message {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return say.notASource({ origin });
  const subfolders = (path: string): string[] =>
    readdirSync(join(folder, path), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(path, name));
  const inner = subfolders("")
    .flatMap((path) => [path, ...subfolders(path)])
    .filter((path) => existsSync(join(folder, path, MANIFEST)));
  const joint = GIT_URL.test(origin) && !origin.includes("#") ? "#" : "/";
  const choices = inner.map((path) => `\n  ${printable(origin + joint + path)}`).join("");
  return joined([say.noManifest({ origin }), choices && say.nameOne({ choices })], " ");
}

const withoutPassword = (text: string): string => text.replace(/(https?:\/\/)[^/@\s]*@/g, "$1");

async function gitClone(url: string, target: string, signal?: AbortSignal): Promise<void> {
  // Hooks stay off, and links arrive as plain files, so nothing in the repository runs or points out of it.
  const options = ["-c", "core.hooksPath=/dev/null", "-c", "core.symlinks=false"];
  const env = {
    ...process.env,
    ...proxyVariables(),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
  };
  try {
    const args = [...options, "clone", "--quiet", "--depth=1", "--", url, target];
    await promisify(execFile)("git", args, { env, signal, timeout: CLONE_TIMEOUT_MS });
  } catch (error) {
    if (codeOf(error) === "ENOENT") throw new UserError(say.needsGit());
    const shown = (text: string): string => printable(withoutPassword(text));
    const cause =
      shown(String(Object(error).stderr ?? "").trim()) || say.cloneStopped({ seconds: CLONE_TIMEOUT_MS / 1000 });
    throw new UserError(say.cloneFailed({ url: shown(url), cause }));
  }
}
