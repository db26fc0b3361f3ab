import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { workingFolderOf } from "../../access/audiences.ts";
import { findHome, type Home } from "../../config/home.ts";
import type { Audience } from "../../store/origin.ts";

export interface Area {
  path: string;
  access: "write" | "read" | "none";
}

/** Real paths, outermost first: the last area that contains a path decides. What is in none is out of sight. */
export type View = Area[];

export const contains = (folder: string, path: string): boolean => join(path, "/").startsWith(join(folder, "/"));

export const accessAt = (view: View, path: string): Area["access"] =>
  view.findLast((area) => contains(area.path, path))?.access ?? "none";

/** A lasting sandbox has a `/tmp` of its own, inside the root and under all else that is mounted. */
export const withOwnTmp = (view: View): View => [
  ...view.filter(({ path }) => path === "/"),
  { path: "/tmp", access: "write" },
  ...view.filter(({ path }) => path !== "/"),
];

export const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir);

/** An item of `terminal.mounts`. A relative path starts at the user's home. */
export function parseMount(mount: string): Area {
  const path = resolve(homedir(), expandHome(mount.replace(/:r[ow]$/, "")));
  return { path, access: mount.endsWith(":rw") ? "write" : "read" };
}

/** What commands and file tools may reach on this machine. */
export function hostView(home: Home, mounts: string[], skillFolders: string[], audience: Audience): View {
  const limpetHomes = [home.root, findHome().root, join(homedir(), ".limpet")];
  if (basename(dirname(home.root)) === "profiles") limpetHomes.push(dirname(dirname(home.root)));
  // Of two areas at one path the later wins: a mount can name the user's home, but not Limpet's.
  const areas: Area[] = [
    { path: homedir(), access: "none" },
    ...mounts.map(parseMount),
    ...limpetHomes.map((path): Area => ({ path, access: "none" })),
    ...skillFolders.map((path): Area => ({ path, access: "read" })),
    // Either may be a link that leads out of the home, and into a mount.
    ...[home.files, home.groups].map((path): Area => ({ path, access: "none" })),
    { path: workingFolderOf(home, audience), access: "write" },
  ];
  const accessByPath = new Map(
    areas.filter(({ path }) => existsSync(path)).map(({ path, access }) => [realpathSync(path), access]),
  );
  // Some service accounts have the root as their home.
  if (accessByPath.get("/") === "none") accessByPath.delete("/");
  const view = [...accessByPath]
    .map(([path, access]) => ({ path, access }))
    .sort((a, b) => a.path.length - b.path.length);
  // To hide a folder inside a hidden one would show its name.
  const outerOf = (index: number, path: string) => view.slice(0, index).findLast((area) => contains(area.path, path));
  return view.filter(({ path, access }, index) => access !== "none" || outerOf(index, path)?.access !== "none");
}
