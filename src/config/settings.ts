import { existsSync } from "node:fs";
import { manifests } from "../../channels/table.ts";
import { ConfigError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import type { Home } from "./home.ts";
import { type Loaded, loadSettings, type Rules, type Sources } from "./load.ts";
import { loginFiles, readLogin } from "./logins.ts";
import { say } from "./messages.ts";
import type { Config } from "./schema/index.ts";
import { Secrets } from "./secrets.ts";
import { type Change, editSources, isOwnEdit, readSources, updateSources } from "./sources.ts";
import { type Path, type Problem, valueAt, YamlFile } from "./yaml.ts";

const channelsOn = ({ channels }: Config): string[] =>
  Object.entries(manifests)
    .filter(([name, { credentials }]) => credentials.every(({ key }) => channels[name]?.[key]))
    .map(([name]) => name);

const ownedChannel = (config: Config): string | undefined =>
  channelsOn(config).find((name) => config.channels[name]?.owners.length);

/** The settings in force. Read `config` at each use: it is replaced when the files change. */
export class Settings {
  readonly secrets = new Secrets();
  private loaded: Loaded;
  private readonly listeners = new Set<() => void>();
  private readonly waiting: (() => void)[] = [];

  constructor(
    readonly home: Home,
    readonly rules: Rules,
    /** The text of the files that are in force. Given in their place to try a change. */
    public sources = readSources(home),
  ) {
    this.loaded = this.load(sources);
  }

  get config(): Config {
    return this.loaded.config;
  }

  get warnings(): Message[] {
    return this.loaded.warnings;
  }

  /** The channels that have their credentials. */
  get channelsOn(): string[] {
    return channelsOn(this.config);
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
    const sources = this.read();
    if (!this.isInForce(sources)) {
      const loaded = this.load(sources);
      const loss = this.lossOfLastOwner(loaded);
      if (loss && !isOwnEdit(this.home, sources)) throw loss;
      this.adopt(sources, loaded);
    }
    for (const work of this.waiting.splice(0)) this.whenSound(work);
  }

  /** The files as they would be after `changes`. Throws if they would not load. */
  preview(changes: Change[], variables: Record<string, string> = {}): Sources {
    const isEditedOutside = !this.isInForce(this.read());
    const next = editSources(this.home, changes, variables);
    const loss = this.lossOfLastOwner(loadSettings(this.home, next, this.rules));
    if (loss && isEditedOutside) throw loss;
    return next;
  }

  /** Validates, writes and takes up changes to settings and to `.env`. */
  change(changes: Change[], variables: Record<string, string> = {}): void {
    this.write(() => this.preview(changes, variables));
  }

  /** Adds to a list setting, keeping the references among its items. */
  append(path: Path, item: string): void {
    this.write(() => {
      const items = [this.written(path) ?? []].flat();
      return this.preview(items.map(String).includes(item) ? [] : [[path, [...items, item]]]);
    });
  }

  /** Runs `work`, which changes settings. While the files have a mistake, it waits until they are fixed. */
  whenSound(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      this.waiting.push(work);
    }
  }

  /** The mistake that `next` would be, as when an older file is synced over the one that has the paired owner. */
  lossOfLastOwner(next: Loaded): ConfigError | undefined {
    const channel = ownedChannel(this.config);
    if (!channel || ownedChannel(next.config)) return undefined;
    return new ConfigError(next.file.explain({ path: ["channels", channel], message: say.lastOwner() }));
  }

  /** A file that is away is not one that was emptied. */
  private read(): Sources {
    const sources = readSources(this.home);
    for (const [part, file] of [
      ["yaml", this.home.config],
      ["env", this.home.env],
    ] as const)
      if (this.sources[part] && !sources[part] && !existsSync(file)) throw new ConfigError(say.missing({ file }));
    return sources;
  }

  private isInForce({ yaml, env }: Sources): boolean {
    return yaml === this.sources.yaml && env === this.sources.env;
  }

  private write(edit: () => Sources): void {
    const sources = updateSources(this.home, edit);
    if (!this.isInForce(sources)) this.adopt(sources, this.load(sources));
  }

  private adopt(sources: Sources, loaded: Loaded): void {
    this.loaded = loaded;
    this.sources = sources;
    for (const listener of this.listeners) listener();
  }

  private load(sources: Sources): Loaded {
    const loaded = loadSettings(this.home, sources, this.rules);
    for (const secret of loaded.secrets) this.secrets.add(...secret);
    for (const file of loginFiles(this.home)) readLogin(file, this.secrets);
    return loaded;
  }
}
