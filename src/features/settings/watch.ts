// Tells the owner when something other than Limpet, such as a sync, changes a guard or a hook.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { App } from "../../app/feature.ts";
import { readText } from "../../base/files.ts";
import { bulleted, defineMessages, type Message } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import { changedGuards } from "../../config/guards.ts";
import { loadSettings } from "../../config/load.ts";
import type { Config } from "../../config/schema/index.ts";
import { accept, acceptedOf } from "../../config/sources.ts";
import type { Edit } from "../../store/journey.ts";

const LOOK_EVERY_MS = 1000;
const VALUE_CHARS = 200;
const HOOKS_SEEN = "settings.hooksSeen";
const CODE = /\.[cm]?[jt]s$/;

const say = defineMessages("settings.watch", {
  summary: "Changed by hand or by a sync: {names}",
  guard: "`{key}` was `{before}`, and is now `{after}`.",
  hookAdded: "`{path}` is new. It runs outside the sandbox.",
  hookChanged: "`{path}` has changed. It runs outside the sandbox.",
  hookRemoved: "`{path}` is gone.",
  changed:
    "My files were changed, by hand or by a sync:\n{lines}\n\nTo take it back, tell me to undo change {id}, or run `limpet undo {id}`.",
});

type HookFiles = Map<string, { version: string; text: string }>;

/** Hooks, and the code beside them that they may import. Installed packages are too many to look at each second. */
function codeIn(root: string, folder: string): string[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (!entry.isDirectory()) return CODE.test(path) ? path : [];
      return ["node_modules", ".git"].includes(entry.name) ? [] : codeIn(root, path);
    });
  } catch {
    // A folder that is missing or closed must not end the watch on all else.
    return [];
  }
}

/** Returns how to look at once. */
export function watchGuards({ settings, store, outbox, log }: App, signal: AbortSignal): () => void {
  const { home, rules, secrets } = settings;
  let { sources } = settings;
  // Until the first look, these are as Limpet left them when it last stopped.
  let config: Config | undefined;
  let hooks: HookFiles = new Map(JSON.parse(store.state.get(HOOKS_SEEN) ?? "null") ?? readHooks(new Map()));
  const shown = (value: unknown): string => shorten(secrets.mask(JSON.stringify(value) ?? "-"), VALUE_CHARS);

  function readHooks(known: HookFiles): HookFiles {
    const files: HookFiles = new Map();
    for (const path of codeIn(home.root, "hooks"))
      try {
        const { ino, size, ctimeMs } = statSync(join(home.root, path));
        const [version, old] = [`${ino} ${size} ${ctimeMs}`, known.get(path)];
        files.set(path, old?.version === version ? old : { version, text: readText(join(home.root, path)) ?? "" });
      } catch {
        // One that cannot be read cannot be loaded, which the owner hears of.
      }
    return files;
  }

  /** Whether the journey accounts for the file as it now is. */
  function isRecorded({ path, after }: Edit): boolean {
    const changes = ["hook", "settings"].flatMap((kind) => store.journey.list({ kind })).sort((a, b) => b.id - a.id);
    for (const { status, edits } of changes) {
      const edit = edits.find((each) => each.path === path);
      if (edit && status === "applied") return edit.after === after;
      if (edit && status === "undone" && edit.before === after) return true;
    }
    return false;
  }

  /** Settings that no longer load, as when a variable has gone, are compared with the defaults. */
  function configOf(yaml: string): Config {
    try {
      return loadSettings(home, { ...settings.sources, yaml }, rules).config;
    } catch {
      return rules.schema.parse({});
    }
  }

  function look(): void {
    if (signal.aborted || !existsSync(home.root)) return;
    const [edits, lines, names]: [Edit[], Message[], string[]] = [[], [], []];
    const hooksNow = readHooks(hooks);
    for (const path of new Set([...hooks.keys(), ...hooksNow.keys()])) {
      const edit = { path, before: hooks.get(path)?.text ?? null, after: hooksNow.get(path)?.text ?? null };
      if (edit.before === edit.after || isRecorded(edit)) continue;
      edits.push(edit);
      names.push(path);
      lines.push(
        (edit.before === null ? say.hookAdded : edit.after === null ? say.hookRemoved : say.hookChanged)({ path }),
      );
    }
    const areHooksUnsaved = !config || !isDeepStrictEqual(hooks, hooksNow);
    hooks = hooksNow;
    if (settings.config !== config || !existsSync(acceptedOf(home))) {
      const before = accept(home, settings.sources, sources.yaml);
      // The file has moved on again, and the next look takes in both changes.
      if (before !== undefined) {
        const guards =
          before === settings.sources.yaml
            ? []
            : changedGuards(rules.schema, config ?? configOf(before), settings.config);
        if (guards.length > 0) edits.push({ path: "config.yaml", before, after: settings.sources.yaml });
        for (const { key, before, after } of guards) {
          names.push(key);
          lines.push(say.guard({ key, before: shown(before), after: shown(after) }));
        }
        ({ config, sources } = settings);
      }
    }
    if (edits.length === 0 && !areHooksUnsaved) return;
    store.db.transaction(() => {
      store.state.set(HOOKS_SEEN, JSON.stringify([...hooks]));
      if (edits.length === 0) return;
      const subject = edits.map(({ path }) => path).join(", ");
      const summary = say.summary({ names: names.join(", ") });
      const { id } = store.journey.record({ audience: "private", kind: "settings", subject, summary, edits });
      outbox.notifyOwner(say.changed({ lines: bulleted(lines), id: String(id) }));
    });
  }

  function lookSafely(): void {
    try {
      look();
    } catch (err) {
      log.error({ err }, "Could not look for changes to guards and hooks");
    }
  }
  lookSafely();
  const timer = setInterval(lookSafely, LOOK_EVERY_MS).unref();
  signal.addEventListener("abort", () => clearInterval(timer));
  return lookSafely;
}
