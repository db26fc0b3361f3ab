import { rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyPatch, FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from "diff";
import { UserError } from "../base/errors.ts";
import { readText, sha256, writeWhole } from "../base/files.ts";
import { printable } from "../base/text.ts";
import { liftSecrets } from "../config/literal-secrets.ts";
import { say } from "./messages.ts";

/** The text at `path` before and after a change; null where there is none. A file's path is relative to the home. */
export interface Edit {
  path: string;
  before: string | null;
  after: string | null;
}

/** The edits that take these back. */
export const reversed = (edits: Edit[]): Edit[] =>
  edits.map((edit) => ({ ...edit, before: edit.after, after: edit.before })).reverse();

/** An earlier config.yaml may hold secrets that are no longer known by their value, and so cannot be masked. */
export function withoutWrittenSecrets(edit: Edit): Edit {
  if (!/^(profiles\/[^/]+\/)?config\.yaml$/.test(edit.path)) return edit;
  const lift = (yaml: string | null): string | null => yaml && liftSecrets("An earlier config.yaml", yaml).yaml;
  return { ...edit, before: lift(edit.before), after: lift(edit.after) };
}

const NO_NEWLINE = "\\ No newline at end of file";
/** The work of comparing grows with the square of this. */
const MOST_CHANGED_LINES = 600;

/** Texts that differ in more lines than are worth comparing have all that lies between their common ends replaced. */
function patchOf({ path, before, after }: Edit, context: number): StructuredPatch {
  const [from, to] = [before === null ? "/dev/null" : path, after === null ? "/dev/null" : path];
  const options = { context, maxEditLength: MOST_CHANGED_LINES };
  const patch = structuredPatch(from, to, before ?? "", after ?? "", undefined, undefined, options);
  if (patch) return patch;
  const [old = [], now = []] = [before, after].map((text) => text?.match(/[^\n]*\n|[^\n]+/g) ?? []);
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === now[head]) head++;
  while (head + tail < Math.min(old.length, now.length) && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [gone, added] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const marked = (mark: string, lines: string[]): string[] =>
    lines.flatMap((line) => (line.endsWith("\n") ? mark + line.slice(0, -1) : [mark + line, NO_NEWLINE]));
  const lines = [...marked("-", gone), ...marked("+", added)];
  const hunk = { oldStart: head + 1, oldLines: gone.length, newStart: head + 1, newLines: added.length, lines };
  return { oldFileName: from, newFileName: to, oldHeader: undefined, newHeader: undefined, hunks: [hunk] };
}

export const diffOf = (edits: Edit[]): string =>
  edits
    .map((edit) => formatPatch(patchOf(edit, 3), FILE_HEADERS_ONLY))
    .join("")
    .replaceAll(`\n${NO_NEWLINE}`, "");

/** Makes all the edits or none. Later changes to other lines of a file are kept. */
export function editFiles(root: string, edits: Edit[]): void {
  const texts = new Map<string, string | null>();
  for (const edit of edits) {
    const path = join(root, edit.path);
    const current = texts.get(path);
    texts.set(path, merged(edit, current === undefined ? (readText(path) ?? null) : current));
  }
  for (const [path, text] of texts) {
    if (text === null) removeFile(path, root);
    else writeWhole(path, text);
  }
}

/** `current` with the edit made to it. Throws if they clash. */
export function merged({ path, before, after }: Edit, current: string | null): string | null {
  if (current === before || current === after) return after;
  if (before !== null && after !== null && current !== null)
    for (const context of [3, 1]) {
      const patched = applyPatch(current, patchOf({ path, before, after }, context));
      if (patched !== false) return patched;
    }
  throw new UserError(say.changedSince({ path, isRemoved: current === null }));
}

/** Also removes the folders that this empties, short of the home's own, such as `workspace/skills`. */
export function removeFile(path: string, root: string): void {
  rmSync(path, { force: true });
  const isOwn = (folder: string): boolean => [root, join(root, "workspace")].includes(dirname(folder));
  try {
    for (let folder = dirname(path); folder !== root && !isOwn(folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The folder holds other files.
  }
}

/** An edit holds a file that is not text as a data URL. */
export const BINARY = "data:application/octet-stream;base64,";

export const isBinary = (content: string | null): boolean => content?.startsWith(BINARY) ?? false;

/** A change as a person should see it before deciding on it. */
export function readableDiff(edits: Edit[]): string {
  const shown = (content: string | null): string | null =>
    content && isBinary(content) ? `(not text, sha256 ${sha256(content).slice(0, 12)})\n` : content;
  const readable = edits
    .map(withoutWrittenSecrets)
    .map(({ path, before, after }) => ({ path, before: shown(before), after: shown(after) }));
  return printable(diffOf(readable).trimEnd());
}
