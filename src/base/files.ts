import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import writeFileAtomic from "write-file-atomic";
import { codeOf, UserError } from "./errors.ts";
import { defineMessages } from "./messages.ts";

const say = defineMessages("files", {
  notUtf8: ["{path} is not UTF-8 text.", "Save it again as UTF-8."],
  foreignFolder: ["{folder} belongs to another user.", "Remove it."],
});

const utf8 = new TextDecoder("utf-8", { fatal: true });

export const isText = (data: Buffer): boolean => isUtf8(data) && !data.includes(0);

/** A file that a person may have edited, without byte-order mark or carriage returns. Undefined if there is none. */
export function readText(path: string): string | undefined {
  try {
    return utf8.decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new UserError(say.notUtf8({ path }));
  }
}

/** A crash leaves the old content or the new, never a mixture. */
export function writeWhole(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, content, { mode });
}

function findPackageRoot(folder: string): string {
  return existsSync(join(folder, "package.json")) ? folder : findPackageRoot(dirname(folder));
}

/** Where Limpet itself is installed. */
export const packageRoot = findPackageRoot(dirname(fileURLToPath(import.meta.url)));

export const sha256 = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex");

/** Changes when a file that is held open is deleted or replaced. */
export const inodeOf = (path: string): bigint | undefined =>
  statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** A short path that stands for `path`, outside every home, in a folder that only this user can open. */
export function pathOutside(path: string): string {
  const folder = `/tmp/limpet-${process.getuid?.()}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid !== process.getuid?.()) throw new UserError(say.foreignFolder({ folder }));
  return join(folder, sha256(path).slice(0, 16));
}
