import { isDeepStrictEqual } from "node:util";
import { parse as parseEnv } from "dotenv";
import type { App } from "../../../app/feature.ts";
import { UserError } from "../../../base/errors.ts";
import { Message, type Text } from "../../../base/messages.ts";
import { loadSettings } from "../../../config/load.ts";
import type { Config } from "../../../config/schema/index.ts";
import { type Change, readSources } from "../../../config/sources.ts";
import { openJobs } from "../../jobs/open.ts";
import { openMemory } from "../../memory/open.ts";
import { openSkills } from "../../skills/open.ts";
import { keyOf } from "../keys.ts";
import { say } from "../messages.ts";
import type { LeftBehind } from "../old-home.ts";
import type { Source } from "../source.ts";

/** The home that is imported into. */
export function targetOf(app: App) {
  const [{ memory, search }, { skills }, { jobs }] = [app.use(openMemory), app.use(openSkills), app.use(openJobs)];
  return { ...app, memory, search, skills, jobs };
}

export interface Progress {
  signal: AbortSignal;
  report(line: Message): void;
}

export interface Step {
  what: Text;
  detail: Text;
  /** From `keyOf`, for a step that is taken once. */
  key?: string;
  apply(progress: Progress): unknown;
}

const isUnset = (value: unknown): boolean => value === undefined || isDeepStrictEqual(value, []);

/** The steps of an import, in order, and what it leaves behind. */
export class Plan {
  readonly steps: Step[] = [];
  /** The settings as they will be, with the variables of `.env`. */
  config: Config;
  readonly variables: Record<string, string>;
  private readonly changes: Change[] = [];
  private readonly added: Record<string, string> = {};
  /** The variables that a planner has dealt with. */
  readonly handled = new Set<string>();

  constructor(
    readonly app: ReturnType<typeof targetOf>,
    readonly source: Source,
    readonly title: string,
  ) {
    this.config = app.settings.config;
    const stored = Object.entries(parseEnv(readSources(app.settings.home).env));
    this.variables = Object.fromEntries(stored.filter(([, value]) => value));
  }

  get left(): LeftBehind[] {
    return this.source.left;
  }

  isDone(key: string): boolean {
    return this.app.store.state.get(key) !== undefined;
  }

  markDone(key: string | undefined): void {
    if (key) this.app.store.state.set(key, "");
  }

  add(step: Step): void {
    this.steps.push(step);
  }

  leave(what: Text, why: Message): undefined {
    return this.source.leave(what, why);
  }

  /** What one of Limpet's own rules refuses is left behind, in that rule's words. */
  checked<Result>(what: Text, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const onOneLine = (text: string) => text.replaceAll(/^\S*config\.yaml:\d+: /gm, "").replaceAll("\n", "; ");
      return this.leave(what, new Message((style) => onOneLine(error.text.render(style))));
    }
  }

  /** Settings that stand or fall together. Returns false if they fall, as when Limpet has another value for one. */
  set(what: Text, detail: Text, wanted: Change[], variables: Record<string, string> = {}): boolean {
    const { settings } = this.app;
    for (const [name, value] of Object.entries(variables)) {
      this.handled.add(name);
      settings.secrets.add(name, value);
    }
    const key = keyOf(wanted, variables);
    if (this.isDone(key)) return true;
    // By way of JSON, which drops what is undefined.
    const changes = wanted
      .filter(([, value]) => !isUnset(value))
      .map(([path, value]): Change => [path, JSON.parse(JSON.stringify(value))])
      .filter(([path, value]) => !isSame(settings.written(path), value));
    const fresh = Object.fromEntries(
      Object.entries(variables).filter(([name, value]) => this.variables[name] !== value),
    );
    const taken = [
      ...changes.filter(([path]) => !isUnset(settings.written(path))).map(([path]) => path.join(".")),
      ...Object.keys(fresh).filter((name) => name in this.variables),
    ];
    if (taken.length > 0) return this.leave(what, say.hasOwn({ name: taken.join(", ") })) ?? false;
    if (changes.length === 0 && Object.keys(fresh).length === 0) return true;

    const preview = () => settings.preview([...this.changes, ...changes], { ...this.added, ...fresh });
    const sources = this.checked(what, preview);
    if (!sources) return false;
    this.config = loadSettings(settings.home, sources, settings.rules).config;
    this.changes.push(...changes);
    for (const record of [this.added, this.variables]) Object.assign(record, fresh);
    this.add({ what, detail, key, apply: () => settings.change(changes, variables) });
    return true;
  }
}

/** An id may be written as a number or as text. */
function isSame(a: unknown, b: unknown): boolean {
  const plain = (value: unknown) =>
    JSON.parse(JSON.stringify([value], (_, part) => (typeof part === "number" ? String(part) : part)));
  return isDeepStrictEqual(plain(a), plain(b));
}
