import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../../../config/home.ts";
import { contains, type View } from "../view.ts";

/**
 * A view as `SOURCE:TARGET:MODE`, for a container. What must be hidden inside a mount is covered by an empty
 * tree with the mount points ready. A tmpfs would not do: Podman fills one with the files that it covers.
 */
export function bindsOf(view: View, home: Home): string[] {
  const coverOf = (path: string): string => join(home.root, "covers", path);
  return view.flatMap(({ path, access }, index) => {
    const outer = view.slice(0, index).filter((area) => contains(area.path, path));
    const inMount = outer.some((area) => area.access !== "none");
    if (access === "none" && !inMount) return [];
    if (access === "none" || (inMount && outer.at(-1)?.access === "none")) makeEmptyTwin(path, coverOf(path));
    return `${access === "none" ? coverOf(path) : path}:${path}:${access === "write" ? "rw" : "ro"}`;
  });
}

function makeEmptyTwin(original: string, twin: string): void {
  const isFolder = statSync(original).isDirectory();
  mkdirSync(isFolder ? twin : dirname(twin), { recursive: true });
  if (!isFolder) writeFileSync(twin, "");
}
