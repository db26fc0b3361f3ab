import { isDeepStrictEqual } from "node:util";
import { Agent } from "../../agent/agent.ts";
import type { Caller } from "../../agent/run.ts";
import type { App } from "../../app/feature.ts";
import { textOf, UserError } from "../../base/errors.ts";
import type { Sources } from "../../config/load.ts";
import { Settings } from "../../config/settings.ts";
import { Models } from "../../models/models.ts";
import { Executor } from "../shell/executor.ts";
import { say } from "./messages.ts";

const MODEL_KEYS = ["provider", "default", "base_url", "api", "api_key"];

/** A try of the model or back end that a change chooses. */
export interface Trial {
  /** It would use an address, key or program that the model has chosen, so the owner is asked first. */
  needsApproval: boolean;
  /** Throws with the cause if the choice does not work. */
  run(caller: Caller): Promise<void>;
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
    return {
      needsApproval: inModel.some((key) => !harmless.includes(key)),
      run: (caller) => tryModel(app, next, caller),
    };
  }
  const inTerminal = changedKeys(before.terminal, after.terminal);
  if (!inTerminal.includes("backend") && !inTerminal.includes(after.terminal.backend)) return undefined;
  return {
    needsApproval: inTerminal.some((key) => key !== "backend"),
    async run({ signal }) {
      const executor = new Executor(next, app.log, () => []);
      const { ok, text, fix = "" } = await executor.check(signal).finally(() => executor.close());
      if (!ok) throw new UserError(say.backendFails({ problem: text, fix }));
    },
  };
}

async function tryModel(app: App, settings: Settings, caller: Caller): Promise<void> {
  const agent = new Agent({ ...app, settings, models: new Models(settings, app.log, app.store.state) });
  const choice = { model: undefined, only: true };
  await agent.ask("Reply with the word OK.", { ...caller, choice }).catch((error: unknown) => {
    caller.signal.throwIfAborted();
    throw new UserError(say.modelFails({ problem: textOf(error) }));
  });
}
