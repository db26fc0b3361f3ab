import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import { formatKey, formatValue } from "../../../config/edit.ts";
import { coreOf } from "../../../config/keys.ts";
import { isSecretKey } from "../../../config/known-secrets.ts";
import { valueAt } from "../../../config/yaml.ts";
import { TERMINAL_ORIGIN } from "../../../store/origin.ts";
import { needsRestart, planSetting } from "../../settings/plan.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { procedure } from "./procedure.ts";

const change = { key: z.string().min(1), value: z.string().optional() };

/** The keys that hold a value. A mapping of names gives those that it has, or itself while it is empty. */
function pathsIn(schema: z.core.$ZodType, value: unknown, path: string[] = []): string[][] {
  const core = coreOf(schema);
  const inner: [string, z.core.$ZodType][] = core instanceof z.ZodObject ? Object.entries(core.shape) : [];
  if (core instanceof z.ZodRecord) for (const name of Object.keys(value ?? {})) inner.push([name, core.valueType]);
  if (inner.length === 0) return [path];
  return inner.flatMap(([name, each]) => pathsIn(each, Object(value)[name], [...path, name]));
}

export function settingsApi(context: DashboardContext) {
  const { settings, gateway } = context;

  /** What the file says comes before what is in force, so that an edit keeps its `${NAME}` references. */
  function list() {
    const file = settings.written([]);
    return pathsIn(settings.rules.schema, settings.config).map((path) => {
      const written = valueAt(file, path) ?? undefined;
      const value = written ?? valueAt(settings.config, path);
      const isSecret = isSecretKey(path) && typeof (value ?? "") === "string";
      return { key: formatKey(path), text: isSecret ? "" : formatValue(value), isSecret, isSet: written !== undefined };
    });
  }

  function plan(key: string, value?: string) {
    const mask = settings.secrets.findMask(value ?? "");
    if (mask) throw new UserError(say.maskInSetting({ mask }));
    const planned = planSetting(context, key, value);
    return { ...planned, version: sha256(String(planned.shown)) };
  }

  return {
    settings: procedure({}, list),
    planSetting: procedure(change, ({ key, value }) => {
      const { summary, shown, version, trial } = plan(key, value);
      return { summary, shown, version, isTried: trial !== undefined };
    }),
    changeSetting: procedure({ ...change, version: z.string() }, async ({ key, value, version }) => {
      const reviewed = () => {
        const planned = plan(key, value);
        if (planned.version !== version) throw new UserError(say.settingsMoved());
        return planned;
      };
      await reviewed().trial?.run({ origin: { ...TERMINAL_ORIGIN, channel: "dashboard" }, signal: gateway.signal });
      // The file may have changed during the trial.
      reviewed().make({ reason: say.fromDashboard() });
      return needsRestart(key) ? say.savedForRestart() : say.savedSetting();
    }),
  };
}
