// A skill's folder as a value, which can be scanned, hashed, compared and kept in the journey.

import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { isText, readText, sha256, writeWhole } from "../../base/files.ts";
import { BINARY, type Edit, editFiles, isBinary, removeFile } from "../../store/journey-edits.ts";
import { say } from "./messages.ts";

const LARGEST_SKILL_BYTES = 10_000_000;
const MOST_FILES = 500;
/** Left by other programs, and no part of a skill. */
const IGNORED = new Set([".git", ".DS_Store", "__pycache__", "node_modules", ".venv"]);

/** Text by path within the skill. A file that is not text is held as a data URL. */
export type SkillFiles = Record<string, string>;

export const bytesOf = (content: string): Buffer =>
  isBinary(content) ? Buffer.from(content.slice(BINARY.length), "base64") : Buffer.from(content);

/** Every path in the skill but its folders, sorted. Links are never followed. It stops once there are too many. */
export function listFiles(folder: string): string[] {
  const paths: string[] = [];
  const visit = (prefix: string): void => {
    for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      if (IGNORED.has(entry.name) || paths.length > MOST_FILES) continue;
      if (entry.isDirectory()) visit(`${prefix}${entry.name}/`);
      else paths.push(prefix + entry.name);
    }
  };
  if (existsSync(folder)) visit("");
  return paths.sort();
}

export function readFile(path: string): string {
  const stats = lstatSync(path);
  if (!stats.isFile()) throw new UserError(say.specialFile({ path }));
  if (stats.size > LARGEST_SKILL_BYTES) throw tooLarge(path);
  const data = readFileSync(path);
  return isText(data) ? (readText(path) ?? "") : BINARY + data.toString("base64");
}

export function readFiles(folder: string): SkillFiles {
  const paths = listFiles(folder);
  if (paths.length > MOST_FILES) throw new UserError(say.tooManyFiles({ folder, most: MOST_FILES }));
  if (paths.reduce((bytes, path) => bytes + lstatSync(join(folder, path)).size, 0) > LARGEST_SKILL_BYTES)
    throw tooLarge(folder);
  return Object.fromEntries(paths.map((path) => [path, readFile(join(folder, path))]));
}

const tooLarge = (path: string): UserError =>
  new UserError(say.tooLarge({ path, megabytes: LARGEST_SKILL_BYTES / 1e6 }));

export const hashOf = (files: SkillFiles): string =>
  sha256(JSON.stringify(Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1))));

/** `folder` is relative to the home. */
export function editsBetween(folder: string, before: SkillFiles, after: SkillFiles): Edit[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return Object.keys({ ...before, ...after })
    .map((path) => ({ path: join(folder, path), before: old.get(path) ?? null, after: current.get(path) ?? null }))
    .filter((edit) => edit.before !== edit.after);
}

/** As `editFiles`, and also for images and scripts. */
export function applyEdits(root: string, edits: Edit[]): void {
  const binary = edits.filter(({ before, after }) => isBinary(before) || isBinary(after));
  editFiles(
    root,
    edits.filter((edit) => !binary.includes(edit)),
  );
  for (const { path, after } of binary) {
    if (after === null) removeFile(join(root, path), root);
    else writeWhole(join(root, path), bytesOf(after));
  }
  for (const { path, after } of edits) if (after?.startsWith("#!")) chmodSync(join(root, path), 0o755);
}
