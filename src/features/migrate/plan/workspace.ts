import { closeSync, constants, copyFileSync, existsSync, fsyncSync, openSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { packageRoot, readText } from "../../../base/files.ts";
import type { Message } from "../../../base/messages.ts";
import { countChars } from "../../memory/page.ts";
import { keyOf } from "../keys.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import { someOf } from "../shared.ts";
import type { Plan } from "./plan.ts";
import { placeWhole } from "./whole.ts";

const LARGEST_FILE_MB = 100;
const FILES_NAMED = 8;
const HOLDS_SECRETS =
  /(\.env|\.pem|\.key|(^|\/)(id_(rsa|ed25519|ecdsa)|(credentials|secrets?|tokens?)\.(json|ya?ml)))$/i;

/** Takes the place only of the file that Limpet came with. */
export function planText(plan: Plan, name: string, text: string | undefined): undefined {
  const { settings, store } = plan.app;
  const key = keyOf(name, text);
  if (!text?.trim() || plan.isDone(key)) return;
  const path = `workspace/${name}`;
  const before = readText(join(settings.home.root, path)) ?? null;
  const after = `${settings.secrets.mask(text).trim()}\n`;
  if (before === after) return;
  if (before?.trim() && before !== readText(join(packageRoot, path))) return plan.leave(name, say.hasOwnText());
  const change = { kind: "import", subject: name, summary: say.imported({ name, title: plan.title }) };
  const apply = () => store.journey.apply({ ...change, audience: "private", edits: [{ path, before, after }] });
  plan.add({ what: name, detail: say.characters({ count: countChars(after) }), key, apply });
}

/** The same, or a copy that was cut short. Replacing it loses nothing. */
function isStartOf(part: string, whole: string): boolean {
  const stats = statSync(part);
  const fits = stats.isFile() && stats.size <= statSync(whole).size;
  return fits && readFileSync(part).equals(readFileSync(whole).subarray(0, stats.size));
}

function copyToDisk(from: string, to: string): void {
  copyFileSync(from, to, constants.COPYFILE_EXCL);
  const file = openSync(to, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

export function planFiles(plan: Plan, files: OldHome["files"]): void {
  const { settings, store } = plan.app;
  const wanted = files.flatMap(({ path, name }) => {
    const leave = (why: Message) => plan.leave(plan.source.nameOf(path), why) ?? [];
    const { size, mtimeMs } = statSync(path);
    const [target, key] = [join(settings.home.files, name), keyOf(name, size, mtimeMs)];
    if (HOLDS_SECRETS.test(name)) return leave(say.holdsSecrets());
    if (size > LARGEST_FILE_MB * 1e6) return leave(say.largeFile({ megabytes: LARGEST_FILE_MB }));
    if (plan.isDone(key)) return [];
    const own = say.hasOwn({ name: `workspace/files/${name}` });
    if (existsSync(target) && !isStartOf(target, path)) return leave(own);
    return existsSync(target) && statSync(target).size === size ? [] : { path, name, target, key, own };
  });
  if (wanted.length === 0) return;
  plan.add({
    what: say.filesToCopy({ count: wanted.length }),
    detail: someOf(
      wanted.map(({ name }) => name),
      FILES_NAMED,
    ),
    async apply() {
      for (const { path, name, target, key, own } of wanted) {
        const what = plan.source.nameOf(path);
        plan.source.attempt(what, () => {
          // It may have come while the plan was being read.
          if (existsSync(target) && !isStartOf(target, path)) return plan.leave(what, own);
          placeWhole(settings.home.files, name, (copy) => copyToDisk(path, copy));
          return store.db.withoutSync(() => plan.markDone(key));
        });
        await breathe();
      }
    },
  });
}
