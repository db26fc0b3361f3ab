// A job's text names files as the old assistant saw them. Limpet's commands see only the working folder and the mounts.
import { homedir } from "node:os";
import { contains, parseMount } from "../../shell/view.ts";
import type { OldHome } from "../old-home.ts";
import { IN_OLD_HOME } from "../source.ts";
import type { Plan } from "./plan.ts";

/** One in quotes may hold spaces. A full stop after one ends the sentence. */
const PATH =
  /(?<=(["'`]))(?:~|\$HOME|\$\{HOME\})?\/[^"'`\n]+(?=\1)|(?<![\w:/.~*<-])(?:~|\$HOME|\$\{HOME\})?\/[^\s"'`<>(),;|&]*[^\s"'`<>(),;|&.:!?]/g;
/** Not `/usr`, which commands see, nor what only looks like a path, such as `/status` or `/api/v1`. */
const OF_THE_HOST = /^(~|\/(home|Users|root|opt|srv|mnt|media|data|var|Volumes))\/|\/\.\w/;

/** Those of a text's paths that lead into the old home. */
export const oldPathsIn = (plan: Plan, text: string): string[] =>
  [...new Set(relocate(plan, [], text).unseen)].filter(
    (path) => IN_OLD_HOME.test(path) || contains(plan.source.root, path),
  );

/** The text with each path that was copied as it is written here, and all of its paths that commands cannot see. */
export function relocate({ source, config }: Plan, files: OldHome["files"], text: string | undefined) {
  const unseen: string[] = [];
  const mounts = config.terminal.mounts.map((mount) => parseMount(mount).path);
  const moved = text?.replace(PATH, (written) => {
    const stored = written.replace(/^\$\{?HOME\}?/, "~");
    if (mounts.some((mount) => contains(mount, stored.replace(/^~/, homedir())))) return written;
    const path = source.locate(stored);
    const file = files.find(
      (each) => contains(path, each.path) && each.path.length - path.length <= each.name.length + 1,
    );
    const isOld = OF_THE_HOST.test(stored) || contains(source.root, stored) || (file && path === stored);
    if (!isOld) return written;
    unseen.push(written);
    return file ? `./${file.name}`.slice(0, file.name.length + 2 - (file.path.length - path.length)) : written;
  });
  return { text: moved, unseen };
}
