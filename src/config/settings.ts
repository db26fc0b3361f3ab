import { manifests } from "../../channels/table.ts";
import { ConfigError, messageOf } from "../base/errors.ts";
import { readText, writeWhole } from "../base/files.ts";
import { withSetting, withVariable } from "./edit.ts";
import type { Home } from "./home.ts";
import { isSecretKey, variableFor } from "./known-secrets.ts";
import { type Loaded, loadSettings, type Rules, type Sources } from "./load.ts";
import type { Config } from "./schema/index.ts";
import { Secrets, secretsInProxy } from "./secrets.ts";
import { type Path, type Problem, valueAt, YamlFile } from "./yaml.ts";

/** A setting's new value, or undefined to remove it. */
export type Change = [path: Path, value: unknown];

/** New values for `.env`, or undefined to remove one. */
export type Variables = Record<string, string | undefined>;

/** The settings in force. Read `config` at each use: it is replaced when the files change. */
export class Settings {
  readonly secrets = new Secrets();
  private loaded: Loaded;
  private sources: Sources;
  private readonly listeners = new Set<() => void>();

  constructor(
    readonly home: Home,
    readonly rules: Rules,
    /** In place of the files, to try a change. */
    sources = readSources(home),
  ) {
    this.sources = sources;
    this.loaded = this.load(this.sources);
  }

  get config(): Config {
    return this.loaded.config;
  }

  get warnings(): string[] {
    return this.loaded.warnings;
  }

  /** The channels that have their credentials. */
  get channelsOn(): string[] {
    return Object.entries(manifests)
      .filter(([name, { credentials }]) => credentials.every(({ key }) => this.config.channels[name]?.[key]))
      .map(([name]) => name);
  }

  /** Those of them that would answer nobody. */
  get ownerless(): string[] {
    return this.channelsOn.filter((name) => this.config.channels[name]?.owners.length === 0);
  }

  /** From the environment, then `.env`. */
  variable(name: string): string | undefined {
    return this.loaded.variables.get(name);
  }

  /** A value as the file has it, with its `${NAME}` references unread. */
  written(path: Path): unknown {
    return valueAt(new YamlFile(this.home.config, readSources(this.home).yaml).read(), path);
  }

  /** An error that points at the key's line. */
  mistake(problem: Problem): ConfigError {
    return new ConfigError(this.loaded.file.explain(problem));
  }

  /** Returns how to stop listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Takes up the files if they have changed. After a `ConfigError`, the last good settings stay in force. */
  reload(): void {
    const sources = readSources(this.home);
    if (sources.yaml === this.sources.yaml && sources.env === this.sources.env) return;
    this.loaded = this.load(sources);
    this.sources = sources;
    for (const listener of this.listeners) listener();
  }

  /** The files as they would be after `changes`. Throws if they would not load. */
  preview(changes: Change[], variables: Record<string, string> = {}): Sources {
    return editSources(this.home, this.rules, changes, variables);
  }

  /** Validates, writes and takes up changes to settings and to `.env`. */
  change(changes: Change[], variables: Record<string, string> = {}): void {
    writeSources(this.home, this.preview(changes, variables));
    this.reload();
  }

  /** Adds to a list setting, keeping the references among its items. */
  append(path: Path, item: string): void {
    const items = [this.written(path) ?? []].flat();
    if (!items.map(String).includes(item)) this.change([[path, [...items, item]]]);
  }

  private load(sources: Sources): Loaded {
    const loaded = loadSettings(this.home, sources, this.rules);
    for (const secret of loaded.secrets) this.secrets.add(...secret);
    return loaded;
  }
}

export function readSources(home: Home): Sources {
  try {
    return { yaml: readText(home.config) ?? "", env: readText(home.env) ?? "" };
  } catch (error) {
    throw new ConfigError(messageOf(error));
  }
}

/** Works on settings that do not load yet, so that a change can mend them. A secret goes to `.env`. */
export function editSources(home: Home, rules: Rules, changes: Change[], variables: Variables): Sources {
  let { yaml, env } = readSources(home);
  for (const [name, value] of Object.entries(variables)) env = withVariable(env, name, value);
  for (const [path, value] of changes) {
    const isSecret = isSecretKey(path) || (path.join() === "proxy" && secretsInProxy(String(value)).length > 0);
    if (typeof value === "string" && isSecret && !value.includes("${")) {
      const name = variableFor(path);
      env = withVariable(env, name, value);
      yaml = withSetting(yaml, path, `\${${name}}`);
    } else yaml = withSetting(yaml, path, value);
  }
  loadSettings(home, { yaml, env }, rules);
  return { yaml, env };
}

export function writeSources(home: Home, next: Sources): void {
  const current = readSources(home);
  // Variables first, so that the settings never refer to one that is not there yet.
  if (next.env !== current.env) writeWhole(home.env, next.env, 0o600);
  if (next.yaml !== current.yaml) writeWhole(home.config, next.yaml);
}
