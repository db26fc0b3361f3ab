import { isDeepStrictEqual } from "node:util";
import { Agent } from "../../agent/agent.ts";
import type { Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import type { Sources } from "../../config/load.ts";
import { Settings } from "../../config/settings.ts";
import { Models } from "../../models/models.ts";
import { Executor } from "../shell/executor.ts";

const MODEL_KEYS = ["provider", "default", "base_url", "api", "api_key"];

/** A try of the model or back end that a change chooses. */
export interface Trial {
  /** It would use an address, key or program that the model has chosen, so the owner is asked first. */
  needsApproval: boolean;
  /** Throws with the cause if the choice does not work. */
  run(run: Run): Promise<void>;
}

const changedKeys = (before: object, after: object): string[] =>
  Object.keys({ ...before, ...after }).filter(
    (key) => !isDeepStrictEqual(Reflect.get(before, key), Reflect.get(after, key)),
  );

export function trialOf(app: App, sources: Sources): Trial | undefined {
  const next = new Settings(app.settings.home, app.settings.rules, sources);
  const [before, after] = [app.settings.config, next.config];

  const inModel = changedKeys(before.model, after.model);
  if (inModel.some((key) => MODEL_KEYS.includes(key))) {
    // A provider's own key goes to its own address, but one that is written here would go along to the next provider.
    const harmless = after.model.api_key ? ["default"] : ["default", "provider"];
    return { needsApproval: inModel.some((key) => !harmless.includes(key)), run: (run) => tryModel(app, next, run) };
  }
  const inTerminal = changedKeys(before.terminal, after.terminal);
  if (!inTerminal.includes("backend") && !inTerminal.includes(after.terminal.backend)) return undefined;
  return {
    needsApproval: inTerminal.some((key) => key !== "backend"),
    async run({ signal }) {
      const executor = new Executor(next, app.log, () => []);
      const { ok, text, fix = "" } = await executor.check(signal).finally(() => executor.close());
      if (!ok) throw new Error(`Nothing was changed. ${text}. ${fix}`);
    },
  };
}

async function tryModel(app: App, settings: Settings, run: Run): Promise<void> {
  const agent = new Agent({ ...app, settings, models: new Models(settings, app.log) });
  await agent.askWithin(run, "Reply with the word OK.", { model: undefined, only: true }).catch((error: unknown) => {
    run.signal.throwIfAborted();
    const hint = 'If several values belong together, set "model" as a whole.';
    throw new Error(`Nothing was changed, since that model does not answer: ${messageOf(error)} ${hint}`);
  });
}
