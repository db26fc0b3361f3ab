import { existsSync } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import * as z from "zod";
import { workingFolderOf } from "../../../access/audiences.ts";
import { UserError } from "../../../base/errors.ts";
import { BACKENDS } from "../../shell/backends/table.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { type Opened, openWithin } from "../working-folder.ts";
import { audience, id, pageAt, procedure } from "./procedure.ts";
import { audiencesOf } from "./sessions.ts";

const PREVIEW_BYTES = 100_000;

const place = { audience, path: z.string().max(4096) };
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Folders come first, and what is hidden last. A link tells nothing of its target. */
async function entriesOf({ pinned }: Opened, cursor: number) {
  const all = (await readdir(pinned, { withFileTypes: true })).map((entry) => ({
    name: entry.name,
    kind: entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file",
    rank: 2 * Number(entry.name.startsWith(".")) + Number(!entry.isDirectory()),
  }));
  all.sort((a, b) => a.rank - b.rank || byName(a.name, b.name));
  const { items, next } = pageAt(all, cursor);
  const entries = items.map(async ({ name, kind }) => {
    const stats = await lstat(join(pinned, name)).catch(() => undefined);
    return { name, kind, bytes: stats?.isFile() ? stats.size : undefined, atMs: stats?.mtimeMs ?? null };
  });
  return { items: await Promise.all(entries), next };
}

async function previewOf({ handle, stats }: Opened) {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(PREVIEW_BYTES), 0, PREVIEW_BYTES, 0);
  const isCut = stats.size > bytesRead;
  return { bytes: stats.size, atMs: stats.mtimeMs, isCut, text: textIn(buffer.subarray(0, bytesRead), isCut) };
}

/** Nothing if it is not UTF-8 text. A cut may fall inside a character. */
function textIn(data: Buffer, isCut: boolean): string | undefined {
  try {
    return data.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true }).decode(data, { stream: isCut });
  } catch {
    return undefined;
  }
}

export function filesApi(context: DashboardContext) {
  const { settings } = context;
  return {
    workingFolders: procedure({}, () => ({
      isRemote: BACKENDS[settings.config.terminal.backend].remote === true,
      audiences: audiencesOf(context).filter((each) => existsSync(workingFolderOf(settings.home, each))),
    })),
    file: procedure({ ...place, cursor: id.default(0) }, async ({ audience, path, cursor }) => {
      const opened = await openWithin(workingFolderOf(settings.home, audience), path);
      try {
        if (opened.stats.isDirectory()) return { ...(await entriesOf(opened, cursor)), file: undefined };
        return { items: [], file: await previewOf(opened) };
      } finally {
        await opened.handle.close();
      }
    }),
  };
}

/** A file of any size, as it is. */
export const downloadOf = ({ settings }: DashboardContext) =>
  procedure(place, async ({ audience, path }) => {
    const { handle, stats } = await openWithin(workingFolderOf(settings.home, audience), path);
    if (stats.isFile()) return Readable.toWeb(handle.createReadStream()) as ReadableStream;
    await handle.close();
    throw new UserError(say.notAFile({ path }));
  });
