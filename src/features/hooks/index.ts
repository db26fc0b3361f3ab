import type { Feature } from "../../app/feature.ts";
import { Hooks, hookSettings } from "./hooks.ts";

export const hooks: Feature = {
  settings: hookSettings,
  shellCommands: [[["hooks"], () => import("./cli.ts")]],
  open({ settings, log, outbox }) {
    const modules = new Hooks(settings, log, outbox);
    return { onHook: modules.fire, close: () => modules.close() };
  },
};
