import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { quote } from "../../base/text.ts";
import { say } from "./messages.ts";
import type { Area, View } from "./view.ts";

export const LARGEST_FILE_BYTES = 50 * 1024 * 1024;
export const tooLarge = ({ path }: { path: string }): Message =>
  say.tooLarge({ path, megabytes: LARGEST_FILE_BYTES / 1024 / 1024 });

/** The exit statuses of the scripts below. */
const REFUSALS: Record<number, typeof tooLarge> = {
  70: say.outside,
  71: say.readOnly,
  72: say.noFile,
  73: say.isFolder,
  74: say.notRegular,
  75: tooLarge,
};

const READING = { write: "", read: "", none: "exit 70" };
const WRITING = { write: "", read: "exit 71", none: "exit 70" };

export function fileError(path: string, status: number, output: Buffer): UserError {
  return new UserError(REFUSALS[status]?.({ path }) ?? `${path}: ${output.toString("utf8", 0, 500).trim()}`);
}

/** `~` is what it is to a command. */
function shellPath(path: string): string {
  if (/^~(\/|$)/.test(path)) return `"$HOME"${quote(path.slice(1))}`;
  return quote(posix.isAbsolute(path) ? path : `./${path}`);
}

/**
 * Sets `$file` to the real path, and leaves unless `view` or the working folder admits it. It runs in the back end,
 * so links mean what they mean to commands, and in a sandbox a link that is swapped meanwhile still leads nowhere.
 */
function locate(path: string, view: View, verdicts: Record<Area["access"], string>): string {
  const rules = view.toReversed().map((area) => `${quote(posix.join(area.path, "/"))}*) ${verdicts[area.access]} ;;`);
  return `file=${shellPath(path)} missing=
until [ -e "$file" ] || [ -L "$file" ]; do missing=/\${file##*/}$missing; file=\${file%/*}; file=\${file:-/}; done
file=$(readlink -f "$file" && echo .) || exit 70
file=\${file%??}; file=\${file%/}$missing
case $file/ in */../*) exit 70 ;; "$(pwd -P)"/*) ;; ${rules.join(" ")} *) exit 70 ;; esac
[ ! -d "$file" ] && [ "\${file%/}" = "$file" ] || exit 73
[ -f "$file" ] || [ ! -e "$file" ] || exit 74`;
}

/**
 * Prints the file after a NUL. Before that stands its name in inbox or .saved, if it has one. `-ef` finds it there
 * through hard links, and where a file system ignores case.
 */
export const readScript = (path: string, view: View): string => `${locate(path, view, READING)}
[ -e "$file" ] || exit 72
[ $(wc -c <"$file") -le ${LARGEST_FILE_BYTES} ] || exit 75
case $file in "$(pwd -P)"/inbox/*) printf inbox/ ;; *)
  for kept in inbox/* .saved/*; do [ "$file" -ef "$kept" ] && printf %s "$kept" && break; done ;;
esac
printf '\\000'
head -c ${LARGEST_FILE_BYTES} "$file"`;

/** Reads the content from standard input. A broken transfer leaves the old file, and a whole one keeps its mode. */
export const writeScript = (path: string, view: View, bytes: number): string => `${locate(path, view, WRITING)}
draft=\${file%/*}/.limpet-${randomUUID()}
mkdir -p "\${file%/*}" && { [ ! -e "$file" ] || cp -p "$file" "$draft"; } && cat >"$draft" &&
  [ $(wc -c <"$draft") -eq ${bytes} ] && mv -f "$draft" "$file" || { rm -f "$draft"; exit 1; }`;

/** Follows no link, since a command may have put one in place of a file or its folder. */
export const removeScript = (path: string): string => `folder=$(pwd -P)/${quote(posix.dirname(path))}
[ "$(readlink -f "$folder")" != "$folder" ] || [ -d ${quote(path)} ] || rm -f -- ${quote(path)}`;
