import { setMaxListeners } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "pino";
import { type Channel, ChannelError, type Command, type Host } from "../../channels/contract.ts";
import { retrying } from "../../channels/retry.ts";
import { manifests } from "../../channels/table.ts";
import { LOCAL_CHANNELS, type People } from "../access/people.ts";
import { pause } from "../base/abort.ts";
import { DAY_MS } from "../base/duration.ts";
import { UserError } from "../base/errors.ts";
import { backoffMs } from "../base/retry.ts";
import { literalAroundCode } from "../base/text.ts";
import { importExtra } from "../config/extras.ts";
import type { Settings } from "../config/settings.ts";
import { Failures } from "../outbox/failures.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { explainFailure } from "../store/database.ts";
import type { Received } from "../store/inbox.ts";
import type { Store } from "../store/store.ts";
import { claimBot } from "./bots.ts";
import { LocalChannel } from "./local.ts";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 60_000;
/** A connection that fails sooner, as each does while the disk is full, does not start the backoff over. */
const STEADY_AFTER_MS = 3000;
/** Outsiders can cause some warnings, so an owner hears only so many of a channel's in this time, and each once. */
const WARNINGS_AT_MOST = 10;
const WARN_AGAIN_MS = 7 * DAY_MS;

export interface ChannelStatus {
  name: string;
  state: "connecting" | "connected" | "reconnecting" | "failed";
  sinceMs: number;
  problem?: string;
}

interface ChannelsParts {
  settings: Settings;
  store: Store;
  log: Logger;
  outbox: Outbox;
  people: People;
  receive(channel: string, message: Received): void;
  chatMoved(channel: string, from: string, to: string): void;
  menu(): Command[];
}

interface Connection {
  /** The settings that it was opened with. */
  fingerprint: string;
  /** The command menu that it was last given. */
  menu?: string;
  controller: AbortController;
  channel: Promise<Channel | undefined>;
  status: ChannelStatus;
  failures: number;
}

/** Keeps the configured channels connected, each on its own, so that one that fails does not affect the rest. */
export class Channels {
  readonly local = new Map(LOCAL_CHANNELS.map((name) => [name, new LocalChannel(name)]));
  private readonly connections = new Map<string, Connection>();
  private isFollowing = false;

  constructor(
    private readonly parts: ChannelsParts,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const { controller } of this.connections.values()) controller.abort();
    });
  }

  has(name: string): boolean {
    return this.local.has(name) || this.connections.has(name);
  }

  /** Never in a process that opens no channels, which may not have the gateway's environment. */
  isRemoved(name: string): boolean {
    return this.isFollowing && !this.has(name);
  }

  async get(name: string): Promise<Channel | undefined> {
    return this.local.get(name) ?? this.connections.get(name)?.channel;
  }

  status(): ChannelStatus[] {
    return [...this.connections.values()].map(({ status }) => status);
  }

  /** Opens, closes and reopens channels to match the settings. */
  follow(): void {
    const { settings } = this.parts;
    this.isFollowing = true;
    const wanted = new Map(settings.channelsOn.map((name) => [name, fingerprintOf(settings, name)]));
    for (const [name, { fingerprint, controller }] of this.connections) {
      if (wanted.get(name) === fingerprint) continue;
      controller.abort();
      this.connections.delete(name);
    }
    for (const [name, fingerprint] of wanted)
      if (!this.connections.has(name) && !this.signal.aborted) this.open(name, fingerprint);
  }

  /** Fills each platform's command menu again, if that has changed. */
  publishMenu(): void {
    for (const connection of this.connections.values())
      if (connection.status.state === "connected") void this.publishTo(connection);
  }

  private open(name: string, fingerprint: string): void {
    const status: ChannelStatus = { name, state: "connecting", sinceMs: Date.now() };
    const connection: Connection = {
      fingerprint,
      controller: new AbortController(),
      status,
      failures: 0,
      channel: Promise.resolve(undefined),
    };
    setMaxListeners(0, connection.controller.signal);
    this.connections.set(name, connection);
    connection.channel = this.connect(connection).catch((error: unknown) => void this.fail(connection, error));
  }

  private async connect(connection: Connection): Promise<Channel | undefined> {
    const { settings } = this.parts;
    const { name } = connection.status;
    connection.controller.signal.addEventListener("abort", claimBot(settings, name));
    const channel = await manifests[name]?.open(settings.config.channels[name] ?? {}, this.hostFor(connection));
    if (channel) void this.keepListening(channel, connection);
    return channel;
  }

  private async keepListening(channel: Channel, connection: Connection): Promise<void> {
    const { signal } = connection.controller;
    while (!signal.aborted) {
      const error = await channel.listen(signal).then(
        () => new Error("The connection ended."),
        (reason: unknown) => reason,
      );
      if (signal.aborted) return;
      if (error instanceof UserError || (error instanceof ChannelError && error.failure === "fatal"))
        return this.fail(connection, error);
      const problem = this.parts.settings.secrets.mask(explainFailure(error));
      if (connection.status.problem !== problem)
        this.parts.log.warn(`${connection.status.name}: ${problem} Reconnecting.`);
      const { state, sinceMs } = connection.status;
      if (state === "connected" && Date.now() - sinceMs > STEADY_AFTER_MS) connection.failures = 0;
      Object.assign(connection.status, { state: "reconnecting", sinceMs: Date.now(), problem });
      const waitMs = backoffMs(connection.failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      await pause(Math.max(waitMs, (error instanceof ChannelError && error.retryAfterMs) || 0), signal);
    }
  }

  private fail({ status }: Connection, error: unknown): void {
    const problem = this.parts.settings.secrets.mask(explainFailure(error));
    Object.assign(status, { state: "failed", sinceMs: Date.now(), problem });
    this.parts.log.error(`${status.name} is off: ${problem}`);
    this.tellOwnerOnce(`failure ${status.name}`, problem, `The ${status.name} channel is off: ${problem}`, status.name);
  }

  private tellOwnerOnce(key: string, value: string, line: string, except?: string): void {
    const { store, outbox, log } = this.parts;
    try {
      store.db.transaction(() => store.state.set(key, value) && outbox.notifyOwner(literalAroundCode(line), except));
    } catch (error) {
      log.error(explainFailure(error));
    }
  }

  private warnOwner(name: string, problem: string): void {
    const key = `warnings ${name}`;
    const earlier = JSON.parse(this.parts.store.state.get(key) ?? "[]") as { problem: string; atMs: number }[];
    const told = earlier.filter(({ atMs }) => Date.now() - atMs < WARN_AGAIN_MS);
    if (told.length >= WARNINGS_AT_MOST || told.some((each) => each.problem === problem)) return;
    this.tellOwnerOnce(
      key,
      JSON.stringify([...told, { problem, atMs: Date.now() }]),
      `The ${name} channel: ${problem}`,
    );
  }

  private async publishTo(connection: Connection): Promise<void> {
    const { channel, controller, status } = connection;
    try {
      const menu = this.parts.menu();
      if (connection.menu === JSON.stringify(menu)) return;
      connection.menu = JSON.stringify(menu);
      await retrying(controller.signal, async () => {
        // A later menu may have overtaken this one.
        if (connection.menu === JSON.stringify(menu)) await (await channel)?.setCommands?.(menu, controller.signal);
      });
    } catch (error) {
      if (controller.signal.aborted) return;
      const problem = this.parts.settings.secrets.mask(explainFailure(error));
      this.parts.log.warn(`${status.name} did not take the command menu, but commands can be typed: ${problem}`);
    }
  }

  private hostFor(connection: Connection): Host {
    const { store, log, receive, chatMoved } = this.parts;
    const { status } = connection;
    const { name } = status;
    const warned = new Set<string>();
    let hasMenu = false;
    return {
      ...passiveHost(name, this.parts),
      receive: (message) => receive(name, message),
      chatMoved: (from, to) => chatMoved(name, from, to),
      connected: () => {
        if (status.state === "connected") return;
        Object.assign(status, { state: "connected", sinceMs: Date.now(), problem: undefined });
        store.state.set(`failure ${name}`, undefined);
        log.info(`${name} is connected`);
        if (!hasMenu) void this.publishTo(connection);
        hasMenu = true;
      },
      warn: (text) => {
        const problem = this.parts.settings.secrets.mask(String(text));
        status.problem = problem;
        this.warnOwner(name, problem);
        if (!warned.has(problem)) log.warn(`${name}: ${problem}`);
        warned.add(problem);
      },
    };
  }
}

/** A host for a channel that is only checked, and never listens. */
export function passiveHost(
  name: string,
  { settings, store, log, people, outbox }: Pick<ChannelsParts, "settings" | "store" | "log" | "people" | "outbox">,
): Host {
  return {
    log,
    receive: () => {
      throw new Error("This channel was not opened for listening.");
    },
    knows: (sender) => people.roleOf(name, sender) !== undefined,
    state: {
      get: (key) => store.state.get(`channel ${name} ${key}`),
      set: (key, value) => void store.db.withoutSync(() => store.state.set(`channel ${name} ${key}`, value)),
    },
    deliveries: new Failures({ store, outbox, log }).deliveriesOf(name),
    folder: () => {
      const folder = join(settings.home.root, "channels", name);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    },
    importExtra: (extra) => importExtra(settings.home, extra),
    connected: () => undefined,
    chatMoved: () => undefined,
    warn: (problem) => log.warn(`${name}: ${problem}`),
  };
}

/** Who is listed, and how chats behave, can change without reconnecting. */
function fingerprintOf(settings: Settings, name: string): string {
  return JSON.stringify({
    ...settings.config.channels[name],
    owners: 0,
    guests: 0,
    trusted_chats: 0,
    chats: 0,
    streaming: 0,
  });
}
