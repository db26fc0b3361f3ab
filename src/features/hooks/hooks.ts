import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { FireHook } from "../../agent/extensions.ts";
import { codeOf, messageOf } from "../../base/errors.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { duration, section } from "../../config/schema/values.ts";
import type { Settings } from "../../config/settings.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { say } from "./messages.ts";
import { HookModule, type HookStatus } from "./module.ts";

/** TypeScript files count too, so that the owner learns it if their Node cannot load them. */
const HOOK_FILE = /^[^._].*(?<!\.d)\.m?[jt]s$/;
const GRACE_MS = 1000;

export const hookSettings = { hooks: section({ timeout: duration.default("5s") }) };

/** Runs the modules in the home's `hooks/`. */
export class Hooks {
  private modules: HookModule[] = [];
  private readonly retiring = new Set<HookModule>();
  private closed = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly outbox?: Outbox,
  ) {}

  /** Waits only for guards, so a hook that merely watches never holds up a turn. */
  readonly fire: FireHook = async (point, details) => {
    const isGuard = point === "before_tool_call";
    try {
      const modules = this.closed ? [] : this.scan();
      if (modules.length === 0) return undefined;
      const { mask } = this.settings.secrets;
      const json = JSON.stringify({ ...details, time: new Date().toISOString() });
      const event: unknown = JSON.parse(json, (_, value) => (typeof value === "string" ? mask(value) : value));
      const reasons = Promise.all(modules.map((module) => module.run(point, event)));
      return isGuard ? (await reasons).find(Boolean) : void reasons.catch((error) => this.log.error(messageOf(error)));
    } catch (error) {
      const problem = say.cannotRun({ cause: messageOf(error) });
      this.log.error(String(problem));
      return isGuard ? problem : undefined;
    }
  };

  /** Loads each module, and says at which points it runs. */
  status(): Promise<HookStatus[]> {
    return Promise.all(this.scan().map((module) => module.status()));
  }

  async close(): Promise<void> {
    this.closed = true;
    const modules = [...this.modules, ...this.retiring];
    const drained = Promise.allSettled(modules.map((module) => module.drained()));
    await Promise.race([drained, sleep(GRACE_MS, undefined, { ref: false })]);
    for (const module of modules) module.end();
  }

  /** Looking at each event takes microseconds and, unlike a watcher, never lets a call slip past a new guard. */
  private scan(): HookModule[] {
    const before = this.modules;
    this.modules = hookFiles(this.settings.home.hooks).map(
      ({ name, version }) =>
        before.find((module) => module.name === name && module.version === version) ??
        new HookModule(name, version, this.settings, this.log.child({ hook: name }), this.outbox),
    );
    for (const module of before) if (!this.modules.includes(module)) void this.retire(module);
    return this.modules;
  }

  private async retire(module: HookModule): Promise<void> {
    this.retiring.add(module);
    await Promise.allSettled([module.drained()]);
    module.end();
    this.retiring.delete(module);
  }
}

function hookFiles(folder: string): { name: string; version: string }[] {
  try {
    const names = readdirSync(folder).filter((name) => HOOK_FILE.test(name));
    return names.sort().map((name) => {
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      return { name, version: `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}` };
    });
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof hookSettings> {}
}
