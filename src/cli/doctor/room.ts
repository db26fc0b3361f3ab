import { lstatSync, readdirSync, statfsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Finding } from "../../../channels/contract.ts";
import type { Home } from "../../config/home.ts";
import { withSqlite } from "../../store/copies.ts";
import { say } from "../messages.ts";

const PARTS_NAMED = 5;
const LOW_BYTES = 1e9;
const TABLE_SIZES = `SELECT tbl_name AS name, sum(pgsize) AS bytes FROM dbstat('main', 1)
  JOIN sqlite_schema USING (name) GROUP BY tbl_name`;

interface Part {
  name: string;
  bytes: number;
}

/** What takes the room in a home, and how much is left. */
export function checkRoom(home: Home): Finding[] {
  const itemised = [home.workspace, home.files];
  const partsIn = (folder: string): Part[] =>
    pathsIn(folder).flatMap((path) =>
      itemised.includes(path) ? partsIn(path) : { name: relative(home.root, path), bytes: sizeOf(path) },
    );
  const parts = partsIn(home.root);
  const total = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  const tables = withSqlite(home.database, (sqlite) => sqlite.prepare<[], Part>(TABLE_SIZES).all());
  const findings: Finding[] = [
    { ok: true, text: say.homeTakes({ size: asSize(total), parts: largest(parts) }) },
    { ok: true, text: say.tablesTake({ parts: largest(tables) }) },
  ];
  const { bavail, blocks, bsize } = statfsSync(home.root);
  // Some network file systems report no size.
  if (blocks === 0) return findings;
  const free = bavail * bsize;
  // The daily copy and an upgrade each need the database's room once more.
  const isLow = free < Math.max(Math.min(LOW_BYTES, (blocks * bsize) / 10), 2 * sizeOf(home.database));
  return [
    ...findings,
    { ok: true, text: say.diskFree({ size: asSize(free) }), fix: isLow ? say.diskLow() : undefined },
  ];
}

const largest = (parts: Part[]): string =>
  parts
    .toSorted((a, b) => b.bytes - a.bytes)
    .slice(0, PARTS_NAMED)
    .map(({ name, bytes }) => `${name} ${asSize(bytes)}`)
    .join(", ");

function asSize(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

function sizeOf(path: string): number {
  try {
    const stats = lstatSync(path);
    return stats.isDirectory() ? pathsIn(path).reduce((sum, each) => sum + sizeOf(each), 0) : stats.size;
  } catch {
    // A command may have removed it meanwhile, or closed it to us.
    return 0;
  }
}

const pathsIn = (folder: string): string[] => readdirSync(folder).map((name) => join(folder, name));
