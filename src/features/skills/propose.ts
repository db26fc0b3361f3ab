// The rules for changes that a model makes to skills.

import { existsSync, lstatSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Message, Text } from "../../base/messages.ts";
import type { Change, Edit } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import { editsBetween, readFiles, type SkillFiles } from "./files.ts";
import { manifestText, type Place, type Skill } from "./loader.ts";
import { bodyOf, MANIFEST, nameOf, readManifest, toName } from "./manifest.ts";
import { say } from "./messages.ts";
import { pinEdits } from "./pins.ts";
import { kindOf, scanSkill } from "./scan.ts";
import { isLikeName, nearCopyOf, repeatedBy } from "./similarity.ts";
import type { Skills } from "./skills.ts";
import { SKILL } from "./versions.ts";

const LONGEST_FILE_CHARS = 60_000;

export interface Proposal {
  action: "create" | "patch" | "delete";
  name: string;
  path?: string;
  content?: string;
  old_text?: string;
  new_text?: string;
}

export interface Author {
  sessionId: string;
  audience: Audience;
  reason: Text;
  /** The session holds text that no owner wrote. */
  outside: boolean;
}

interface Draft {
  name: string;
  summary: Message;
  edits: Edit[];
  /** The skill as it is now. */
  skill?: Skill;
  /** Its files, if the change goes into a copy. */
  original?: SkillFiles;
}

/** Makes the change, or leaves it pending and says why it `waits`. Throws if it is refused. */
export function propose(skills: Skills, proposal: Proposal, author: Author): { change: Change; waits?: Message } {
  const { journey } = skills.app.store;
  skills.versions.noticeEdits(toName(proposal.name));
  const drafted = draft(skills, proposal, author.audience);
  const { name, summary, edits, skill, original } = drafted;
  if (edits.length === 0) throw new UserError(`That would change nothing in ${name}.`);
  const twin = skills.versions.pending(author.audience).find((change) => repeats(change, drafted));
  if (twin) throw alreadyWaits(twin);
  const { sessionId, reason } = author;
  const change = { kind: SKILL, subject: name, summary, reason, sessionId, edits, audience: "private" } as const;
  const waits = whyItWaits(skills, skill, edits, author);
  const made = waits ? journey.record({ ...change, status: "pending", heldFor: waits }) : journey.apply(change);
  if (original) skills.copies.noteBase(name, made.id, original);
  return { change: made, waits };
}

const alreadyWaits = ({ subject, id }: Change): UserError =>
  new UserError(`Not saved: ${subject} already waits for the owner's approval, as change ${id}. Do not try again.`);

/** Two tries at one lesson seldom have the same words. */
function repeats(waiting: Change, { name, edits, skill }: Draft): boolean {
  const added = (all: Edit[]): string =>
    all.flatMap(({ before, after }) => after?.split("\n").filter((line) => !before?.includes(line)) ?? []).join("\n");
  if (JSON.stringify(waiting.edits) === JSON.stringify(edits)) return true;
  // The same mend may be due in two skills, and a copy of an installed one holds far more than the change.
  if (skill && (waiting.subject !== name || skill.source !== "workspace")) return false;
  return !!nearCopyOf({ name, text: added(edits) }, [{ name: waiting.subject, text: added(waiting.edits) }]);
}

function whyItWaits(skills: Skills, skill: Skill | undefined, edits: Edit[], { outside }: Author): Message | undefined {
  if (skill && skills.isLocked(skill.name)) return say.isLocked();
  if (skill && skill.source !== "workspace") return say.isNotOwn({ source: skill.source });
  if (skill && !skills.versions.isLearned(skill)) return say.isByPerson();
  if (outside) return say.isFromElsewhere();
  const dangersIn = (side: "before" | "after") =>
    scanSkill(Object.fromEntries(edits.map((edit) => [edit.path, edit[side] ?? ""])));
  const known = dangersIn("before").map(({ text }) => text);
  const danger = dangersIn("after").find(({ text }) => !known.includes(text));
  return danger && say.isDangerous({ kind: kindOf(danger) });
}

function draft(skills: Skills, proposal: Proposal, audience: Audience): Draft {
  const { home } = skills.app.settings;
  const path = posix.normalize(proposal.path || MANIFEST);
  if (!/^([\w-][\w.-]*\/){0,4}[\w-][\w.-]*$/.test(path))
    throw new UserError(`"${proposal.path}" cannot be a path in a skill. Use one such as scripts/run.sh.`);
  const awaited = skills.versions
    .pending(audience)
    .find(({ subject }) => isLikeName(subject, proposal.name) && !skills.loader.find(subject, audience));
  if (awaited && !skills.loader.find(proposal.name, audience)) throw alreadyWaits(awaited);
  if (proposal.action === "create" && path === MANIFEST) return creation(skills, proposal, audience);

  const skill = skills.require(proposal.name, audience);
  const { name, source } = skill;
  if (proposal.action === "delete" && path === MANIFEST)
    return { name, skill, summary: say.archived({ name }), edits: removalEdits(skills, skill) };
  const before = readFiles(skill.folder);
  const { [path]: old, ...after } = before;
  if (proposal.action !== "delete") after[path] = revised(name, path, old, proposal);
  else if (old === undefined) throw new UserError(`${name} has no file ${path}.`);
  const summary = say.updated({ name });
  if (source === "workspace")
    return { name, skill, summary, edits: editsBetween(relative(home.root, skill.folder), before, after) };
  // The change goes into a copy, which keeps the pin true, and private facts away from guests.
  return { name, skill, summary: say.updatedInCopy({ name }), edits: newFolder(skills, name, after), original: before };
}

function creation(skills: Skills, { name, content }: Proposal, audience: Audience): Draft {
  if (!name || toName(name) !== name)
    throw new UserError(`"${name}" cannot be a skill's name. Use up to 64 small letters, digits and single hyphens.`);
  if (skills.loader.find(name, "private"))
    throw new UserError(`The skill ${name} exists already. Read it with skill_view, and patch it.`);
  const text = checked(name, MANIFEST, content);
  const existing = skills.loader.all(audience).map((skill) => ({
    name: skill.name,
    text: `${skill.description}\n${bodyOf(manifestText(skill.folder))}`,
  }));
  const original = nearCopyOf({ name, text: `${readManifest(text).description}\n${bodyOf(text)}` }, existing);
  if (original)
    throw new UserError(
      `Not created: this is a near copy of the skill ${original.name}. Read that with skill_view, and patch it if it lacks something.`,
    );
  return { name, summary: say.learned({ name }), edits: newFolder(skills, name, { [MANIFEST]: text }) };
}

function newFolder(skills: Skills, name: string, files: SkillFiles): Edit[] {
  const { home } = skills.app.settings;
  const folder = join(home.ownSkills, name);
  const isTaken = existsSync(folder) && Object.keys(readFiles(folder)).some((path) => path.endsWith(MANIFEST));
  if (isTaken || skills.loader.folderOf(name, "workspace"))
    throw new UserError(`The name ${name} is taken in the workspace. Choose another.`);
  return editsBetween(relative(home.root, folder), {}, files);
}

function removalEdits(skills: Skills, { name, source, folder }: Place): Edit[] {
  const { home } = skills.app.settings;
  if (source === "bundled") throw new UserError(say.bundledStays({ name }));
  if (lstatSync(folder).isSymbolicLink()) throw new UserError(say.isLink({ folder }));
  const pin = source === "installed" ? pinEdits(home, name) : [];
  return [...editsBetween(relative(home.root, folder), readFiles(folder), {}), ...pin];
}

/** At once: it waits for no approval. */
export function applyRemoval(skills: Skills, skill: Place, summary: Message, reason?: Message): Change {
  const edits = removalEdits(skills, skill);
  return skills.app.store.journey.apply({
    audience: "private",
    kind: SKILL,
    subject: skill.name,
    summary,
    reason,
    edits,
  });
}

function revised(name: string, path: string, old: string | undefined, proposal: Proposal): string {
  const { old_text: target, new_text: replacement, content } = proposal;
  if (old === undefined) return checked(name, path, content);
  if (target && replacement === undefined) throw new UserError('Give new_text, or "" to remove old_text.');
  const matches = target ? old.split(target).length - 1 : 1;
  if (matches !== 1)
    throw new UserError(`old_text must occur once in ${path}, but occurs ${matches} times. The file reads:\n${old}`);
  const text = checked(name, path, target ? old.replace(target, () => replacement ?? "") : content);
  const repeated = /\.md$/.test(path) && repeatedBy(old, text);
  if (repeated) throw new UserError(`Not changed: ${path} of ${name} says this already: ${repeated}`);
  return text;
}

function checked(name: string, path: string, content: string | undefined): string {
  if (!content?.trim()) throw new UserError("Give the whole file as content, or old_text and new_text to patch one.");
  if (content.length > LONGEST_FILE_CHARS)
    throw new UserError(`${path} would pass ${LONGEST_FILE_CHARS} characters. Move detail to files under references/.`);
  const text = content
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .toWellFormed();
  if (path !== MANIFEST) return text;
  try {
    readManifest(text);
  } catch (error) {
    throw new UserError(
      `${MANIFEST} is not valid: ${messageOf(error)}. Start it:\n---\nname: ${name}\ndescription: …\n---`,
    );
  }
  if (nameOf(text, name) !== name) throw new UserError(`The name in the front matter must be ${name}.`);
  return text;
}
