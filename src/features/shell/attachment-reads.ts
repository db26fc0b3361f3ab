// Which files a command opens cannot be seen, but their access times tell afterwards.

import { closeSync, constants, fstatSync, futimesSync, lstatSync, openSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { isPlainFolder } from "./saved-files.ts";

const FOLDERS = ["inbox", "inbox/downloads"];

/**
 * Returns a function that tells whether anything has read or moved an attachment in that working folder since.
 * A watch that starts meanwhile sets the access time back, but that moves the change time, so no read is lost.
 */
export function watchAttachments(workingFolder: string): () => boolean {
  const before = attachmentsIn(workingFolder);
  for (const [path, stats] of before) if (isSpent(stats)) before.set(path, setBack(path) ?? stats);
  return () => {
    const now = attachmentsIn(workingFolder);
    for (const [path, { atimeMs, ctimeMs }] of before) {
      const stats = now.get(path);
      if (stats?.atimeMs !== atimeMs || stats.ctimeMs !== ctimeMs) return true;
      now.delete(path);
    }
    return [...now.values()].some((arrived) => isSpent(arrived) || arrived.atimeMs === 0);
  };
}

/** With `relatime`, the default of Linux, only the first read after a write is sure to move the access time. */
const isSpent = ({ atimeMs, mtimeMs }: Stats): boolean => atimeMs > mtimeMs;

function attachmentsIn(workingFolder: string): Map<string, Stats> {
  const found = new Map<string, Stats>();
  for (const name of FOLDERS.filter((name) => isPlainFolder(workingFolder, name))) {
    const folder = join(workingFolder, name);
    try {
      for (const file of readdirSync(folder)) {
        const path = `${folder}/${file}`;
        const stats = lstatSync(path, { throwIfNoEntry: false });
        if (stats?.isFile()) found.set(path, stats);
      }
    } catch {
      // A command has closed the folder or put a file in its place, and the next one must be able to mend that.
    }
  }
  return found;
}

/** Through a descriptor, so that a file that a command swaps in gets no other file's time. */
function setBack(path: string): Stats | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    futimesSync(file, 0, fstatSync(file).mtimeMs / 1000);
    return fstatSync(file);
  } catch {
    // It is gone, or another user's, and so none that Limpet saved.
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
