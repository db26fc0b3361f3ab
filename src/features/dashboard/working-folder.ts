// Reads a working folder from outside the sandbox. Commands may have put anything there, and may be changing it now.

import { constants, type Stats } from "node:fs";
import { type FileHandle, open, realpath } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, UserError } from "../../base/errors.ts";
import { contains } from "../shell/view.ts";
import { say } from "./messages.ts";

export interface Opened {
  handle: FileHandle;
  stats: Stats;
  /** A path to what was opened. On Linux it stays so if a folder on the way is swapped for a link. */
  pinned: string;
}

/** Links are followed as long as they end inside `folder`. The caller closes the handle. */
export async function openWithin(folder: string, path: string): Promise<Opened> {
  let handle: FileHandle | undefined;
  try {
    const root = await realpath(folder);
    const inside = async (candidate: string): Promise<string> => {
      const real = await realpath(candidate);
      if (!contains(root, real)) throw new UserError(say.leadsOut({ path }));
      return real;
    };
    const real = await inside(join(root, path));
    // A named pipe would otherwise wait for a writer.
    handle = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const pinned = process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : real;
    await inside(pinned);
    const stats = await handle.stat();
    if (!stats.isFile() && !stats.isDirectory()) throw new UserError(say.notAFile({ path }));
    return { handle, stats, pinned };
  } catch (error) {
    await handle?.close();
    if (error instanceof UserError) throw error;
    const code = String(codeOf(error));
    throw new UserError(
      ["ENOENT", "ENOTDIR"].includes(code) ? say.noSuchFile({ path }) : say.cannotOpen({ path, code }),
    );
  }
}
