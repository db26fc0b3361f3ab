// A remote machine cannot mount the skill folders. It gets a fresh copy of a skill whenever a command or a path names one.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import { quote } from "../../base/text.ts";
import { contains } from "./view.ts";

const copyOf = (root: number, path: string): string => join(".skills", String(root), path);

/** From the remote working folder. */
export function remotePath(hostPath: string, roots: string[]): string {
  const root = roots.findIndex((folder) => contains(folder, hostPath));
  return root < 0 ? hostPath : copyOf(root, relative(roots[root] ?? "", hostPath));
}

/** The commands that unpack, from their input, each skill in a `visible` root that `text` names. */
export async function* skillUploads(
  text: string,
  roots: string[],
  visible: string[],
): AsyncGenerator<{ command: string; input: Buffer }> {
  if (!text.includes(".skills/")) return;
  const { create } = await import("tar");
  for (const [index, root] of roots.entries())
    for (const name of visible.includes(root) && existsSync(root) ? readdirSync(root) : []) {
      const copy = copyOf(index, name);
      if (!text.includes(copy) || !statSync(join(root, name)).isDirectory()) continue;
      const input = await buffer(create({ cwd: realpathSync(join(root, name)), portable: true, gzip: true }, ["."]));
      yield { command: `mkdir -p ${quote(copy)} && tar -xzf - -C ${quote(copy)}`, input };
    }
}
