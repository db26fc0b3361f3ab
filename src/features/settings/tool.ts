import { join } from "node:path";
import * as z from "zod";
import type { Caller } from "../../agent/run.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { readText } from "../../base/files.ts";
import { joined } from "../../base/messages.ts";
import { parseKey } from "../../config/edit.ts";
import { createProfile, freeProfile } from "../../config/profiles.ts";
import type { Settings } from "../../config/settings.ts";
import { showSetting } from "../../config/show.ts";
import { asOwnEdit } from "../../config/sources.ts";
import { mainEndpoint } from "../../models/endpoint.ts";
import { type Applier, diffOf } from "../../store/journey.ts";
import { editFiles, reversed } from "../../store/journey-edits.ts";
import { say } from "./messages.ts";
import { type Plan, planEdit, planSetting } from "./plan.ts";
import { describeProfiles, pathFrom, settingsOf } from "./profiles.ts";
import description from "./tool.md";

const WORKSPACE_FILES = ["SOUL.md", "HEARTBEAT.md", "AGENTS.md"];
const HOOK_FILE = /^hooks\/[a-z0-9][\w-]{0,60}\.m?js$/i;

const input = z.object({
  action: z.enum(["get", "set", "unset", "read", "write", "create_profile", "list_profiles", "undo"]),
  key: z.string().optional(),
  value: z.unknown().optional(),
  file: z.string().optional(),
  content: z.string().optional(),
  name: z.string().optional(),
  id: z.number().optional(),
  profile: z.string().optional(),
});
type Input = z.output<typeof input>;

const callerOf = (run: Run): Caller => ({ origin: run.origin, signal: run.signal, parent: run });

function need<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new Error(`This action needs "${name}".`);
  return value;
}

function pathOf(file: string): string {
  const name = file.replace(/^workspace\//, "");
  if (WORKSPACE_FILES.includes(name)) return `workspace/${name}`;
  if (HOOK_FILE.test(name)) return name;
  throw new Error(`"file" must be ${WORKSPACE_FILES.join(", ")} or hooks/NAME.mjs.`);
}

/** An undo is merged with later edits, and the result too must load. */
export const settingsApplier =
  (settings: Settings): Applier =>
  (edits) => {
    const { home } = settings;
    asOwnEdit(home, () => editFiles(home.root, edits));
    try {
      for (const { path } of edits) {
        const profile = /^profiles\/([^/]+)\/config\.yaml$/.exec(path)?.[1];
        if (profile || path === "config.yaml") settingsOf(settings, profile).reload();
      }
    } catch (error) {
      asOwnEdit(home, () => editFiles(home.root, reversed(edits)));
      throw error;
    }
  };

export function settingsTool(app: App) {
  const { journey } = app.store;
  const { home } = app.settings;
  const read = (path: string): string | null => readText(join(home.root, path)) ?? null;

  async function planFile(settings: Settings, file: string, content: string): Promise<Plan> {
    const [path, isHook] = [pathFrom(home, settings, file), HOOK_FILE.test(file)];
    const after = isHook && !content.trim() ? null : content;
    if (isHook && after) await (await import("../hooks/check.ts")).checkHook(after);
    const summary = after === null ? say.remove({ path }) : say.write({ path, isHook });
    return planEdit(
      app,
      { kind: isHook ? "hook" : "settings", subject: path, summary },
      { path, before: read(path), after },
    );
  }

  function planProfile(name: string, soul?: string): Plan {
    const { settings } = app;
    const { root } = freeProfile(name);
    return {
      summary: say.makeProfile({ name }),
      shown: joined([say.create({ folder: root }), soul && `SOUL.md: ${soul}`]),
      make() {
        createProfile(name, settings.rules, { modelFrom: { settings, key: mainEndpoint(settings).key }, soul });
        return `Made the profile "${name}". The owner talks to it with \`limpet --profile ${name} chat\`, gives it a bot of its own with \`limpet --profile ${name} setup\`, and removes it with \`limpet profile delete ${name}\`.`;
      },
    };
  }

  function planUndo(id?: number): Plan {
    const own = ["settings", "hook"].flatMap((kind) => journey.list({ kind, status: "applied", limit: 1 }));
    const change = id === undefined ? own.sort((a, b) => b.id - a.id)[0] : journey.require(id);
    if (!change) throw new Error("There is no change to undo.");
    return {
      summary: say.undo({ id: change.id, summary: change.summary }),
      shown: diffOf(reversed(change.edits)),
      make: () => `Undid change ${journey.undo(change.id).id}.`,
    };
  }

  async function plan({ action, key, value, file, content, name, id, profile }: Input): Promise<Plan | undefined> {
    const settings = settingsOf(app.settings, profile);
    if (action === "set") return planSetting(app, need(key, "key"), need(value ?? undefined, "value"), settings);
    if (action === "unset") return planSetting(app, need(key, "key"), undefined, settings);
    if (action === "write") return planFile(settings, pathOf(need(file, "file")), need(content, "content"));
    if (action === "create_profile") return planProfile(need(name, "name"), content);
    return action === "undo" ? planUndo(id) : undefined;
  }

  // What is made must be what was shown, though the journey may have moved on while the owner was asked.
  const approved = new WeakMap<Input, Plan>();

  return defineTool({
    name: "settings",
    summary:
      "{action: get|set, key, value} Limpet's settings (get without key: all); also persona, heartbeat list, hooks, profiles",
    description: description.trim(),
    input,
    uses: {
      ...{ get: ["key", "profile"], set: ["key", "value", "profile"], unset: ["key", "profile"] },
      ...{ read: ["file", "profile"], write: ["file", "content", "profile"] },
      ...{ create_profile: ["name", "content"], list_profiles: [], undo: ["id"] },
    },
    runs: ["chat"],
    privateOnly: true,
    async approval(given, run) {
      const planned = await plan(given);
      if (!planned) return undefined;
      const { summary, shown, trial } = planned;
      if (trial && !trial.needsApproval) await trial.run(callerOf(run));
      approved.set(given, planned);
      const { profile } = given;
      return { reason: profile ? say.askInProfile({ profile, summary }) : say.askToChange({ summary }), action: shown };
    },
    async run(given, run) {
      const { action, key, file, profile } = given;
      const settings = settingsOf(app.settings, profile);
      if (action === "list_profiles") return describeProfiles(app.settings);
      if (action === "get") return showSetting(settings, key ? parseKey(key) : []) || "(not set)";
      if (action === "read") return read(pathFrom(home, settings, pathOf(need(file, "file")))) ?? "(no such file)";
      const { trial, make } = need(approved.get(given), "approval");
      if (trial?.needsApproval) await trial.run(callerOf(run));
      return make(run);
    },
  });
}
