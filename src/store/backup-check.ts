import { once } from "node:events";
import { chmodSync, createReadStream, existsSync, statfsSync } from "node:fs";
import { posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract, Parser, type ReadEntry } from "tar";
import { messageOf, UserError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import type { Home } from "../config/home.ts";
import { isDatabase, isInside, isLocal, keepsLink, MANIFEST, type Manifest, manifestSchema } from "./backup-layout.ts";
import { say } from "./backup-messages.ts";
import { requireIntact, withSqlite } from "./copies.ts";
import { refuseNewerFormat } from "./database.ts";

/** Reads the whole archive and writes nothing. Resolves to what it unpacks to. */
export async function checkArchive(archive: string): Promise<Manifest & { bytes: number }> {
  const problems: Message[] = [];
  const paths = new Set<string>();
  const manifestChunks: Buffer[] = [];
  let [bytes, files] = [0, 0];

  function onReadEntry(entry: ReadEntry): void {
    const path = posix.normalize(entry.path);
    const problem = paths.has(path) ? say.twice : problemWith(path, entry);
    if (problem) problems.push(problem({ path: JSON.stringify(entry.path) }));
    paths.add(path);
    bytes += entry.size;
    if (path === MANIFEST && entry.size < 20_000) entry.on("data", (chunk) => manifestChunks.push(chunk));
    else if (entry.type === "File") files++;
    entry.resume();
  }

  const parser = new Parser({ strict: true, onReadEntry });
  const parsed = once(parser, "end");
  parser
    .on("error", () => {})
    .on("ignoredEntry", ({ path }) => problems.push(say.notFile({ path: JSON.stringify(path) })));
  // Node's gunzip, since tar's own stops at the last entry, before the checksum.
  const read = pipeline(createReadStream(archive), createGunzip(), async (chunks) => {
    for await (const chunk of chunks) parser.write(chunk);
    parser.end();
  });
  await Promise.all([read, parsed]).catch((error) => {
    throw new UserError(say.damagedArchive({ cause: messageOf(error) }));
  });
  if (manifestChunks.length === 0) throw new UserError(say.foreignArchive());
  if (problems[0]) throw new UserError(problems[0]);
  const { data: manifest } = manifestSchema.safeParse(JSON.parse(Buffer.concat(manifestChunks).toString()));
  if (manifest?.files !== files) throw new UserError(say.wrongCount({ files, manifest: MANIFEST }));
  return { ...manifest, bytes };
}

function problemWith(path: string, { type, linkpath = "", path: written }: ReadEntry): typeof say.noPlace | undefined {
  if (!isInside(written)) return say.leadsOut;
  if (isLocal(path) || (isDatabase(path) && posix.basename(path) !== "state.db")) return say.noPlace;
  if (type === "SymbolicLink") return keepsLink(path, linkpath) ? undefined : say.badLink;
  return type === "File" || type === "Directory" ? undefined : say.notFile;
}

export async function unpack(archive: string, bytes: number, stage: Home): Promise<void> {
  const { bavail, bsize } = statfsSync(stage.root);
  if (bytes > bavail * bsize) throw new UserError(say.noRoom({ megabytes: Math.ceil(bytes / 1e6) }));
  await extract({
    file: archive,
    cwd: stage.root,
    strict: true,
    preserveOwner: false,
    // The size is known, and a file of zeros is no fault.
    maxDecompressionRatio: Number.POSITIVE_INFINITY,
    onReadEntry(entry) {
      entry.mode &&= entry.mode & 0o777;
    },
  });
  if (existsSync(stage.env)) chmodSync(stage.env, 0o600);
}

export function checkDatabase(path: string): void {
  withSqlite(path, (sqlite) => {
    refuseNewerFormat(sqlite, "its database");
    requireIntact(sqlite);
    if (!sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'inbox'").get())
      throw new UserError(say.foreignDatabase());
  });
}
