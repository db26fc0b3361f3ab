// Installing has two steps, so that what is written is exactly what was shown: `inspect`, and after a yes `install`.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { textOf, UserError } from "../../base/errors.ts";
import { asMarkdown, joined, type Message } from "../../base/messages.ts";
import { printable } from "../../base/text.ts";
import type { Change, Edit, NewChange } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";
import { bytesOf, editsBetween, hashOf, readFiles, type SkillFiles } from "./files.ts";
import { inClone, withoutPassword } from "./git.ts";
import { manifestText, miscasedIn } from "./loader.ts";
import { MANIFEST, nameOf, readManifest, toName } from "./manifest.ts";
import { say } from "./messages.ts";
import { pinEdits, readPin } from "./pins.ts";
import { applyRemoval } from "./propose.ts";
import { readRepositories } from "./repositories.ts";
import { commentsIn, type Danger, describeDanger, scanSkill } from "./scan.ts";
import { GIT_URL } from "./settings.ts";
import type { Skills } from "./skills.ts";
import { SKILL } from "./versions.ts";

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

/** Reads a skill without running any of it. `source` is a folder, `URL`, `URL#FOLDER`, or a skill's name. */
export async function inspect(skills: Skills, source: string, signal?: AbortSignal): Promise<Candidate> {
  const isName = toName(source) === source && !existsSync(join(source, MANIFEST));
  const origin = isName ? await originOf(skills, source, signal) : source;
  if (!GIT_URL.test(origin))
    return inspectFolder(skills, resolve(basename(origin) === MANIFEST ? dirname(origin) : origin));
  const [written = "", inside = ""] = origin.split("#");
  // Pins and offers leave out the password that a listed repository may need.
  const url = skills.app.settings.config.skills.repositories.find((each) => withoutPassword(each) === written);
  return inClone(url ?? written, { signal }, (clone) => {
    const shown = withoutPassword(origin);
    const folder = join(clone, inside);
    if (relative(clone, folder).startsWith("..") || !existsSync(folder))
      throw new UserError(say.noSuchFolder({ origin: shown }));
    return inspectFolder(skills, folder, shown);
  });
}

/** Where the skill of this name was installed from, or else the first repository that has one. */
async function originOf(skills: Skills, name: string, signal?: AbortSignal): Promise<string> {
  const pin = readPin(skills.app.settings.home, name);
  if (pin) return pin.origin;
  const { offers, problems } = await readRepositories(skills, signal);
  const offer = offers.find((each) => each.name === name);
  if (offer) return offer.origin;
  if (existsSync(name)) return name;
  throw new UserError(joined([say.notOffered({ name }), ...problems]));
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
export function describeCandidate(
  { name, description, origin, files, sha256, dangers, diff }: Candidate,
  mostFiles = Infinity,
): Message {
  const sizes = Object.entries(files).map(([path, content]) =>
    say.file({ path: printable(path), bytes: bytesOf(content).length }),
  );
  const [lines = [], comments = []] = [dangers, commentsIn(files)].map((all) =>
    all.map((each) => joined([asMarkdown("  "), describeDanger(each)], "")),
  );
  const sections = [
    say.candidate({ name, description: printable(description), origin: printable(origin), sha256 }),
    joined([
      say.filesHeading(),
      ...sizes.slice(0, mostFiles),
      sizes.length > mostFiles && say.more({ count: sizes.length - mostFiles }),
    ]),
    diff && joined([say.diffHeading(), printable(diff)]),
    comments.length > 0 && joined([say.commentsHeading(), ...comments]),
    lines.length > 0 ? joined([say.dangersHeading(), ...lines]) : say.noDangers(),
  ];
  return joined(sections, "\n\n");
}

export function installation({ name, origin, sha256, diff, edits }: Candidate): NewChange & { reason: Message } {
  const summary = diff === undefined ? say.installed({ name }) : say.updated({ name });
  const reason = say.pinnedAt({ origin, hash: sha256.slice(0, 12) });
  return { audience: "private", kind: SKILL, subject: name, summary, reason, edits };
}

export const install = (skills: Skills, candidate: Candidate): Change =>
  skills.app.store.journey.apply(installation(candidate));

/** Removes the skill that wins this name, or a broken one. */
export function remove(skills: Skills, name: string): Change {
  skills.versions.noticeEdits(toName(name));
  const skill = skills.loader.broken().find((each) => each.name === toName(name)) ?? skills.require(name, "private");
  return applyRemoval(skills, skill, say.removed({ name: skill.name }));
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
