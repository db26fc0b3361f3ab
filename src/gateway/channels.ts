import { setMaxListeners } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Channel, ChannelError, type Command, type Host, type Menu } from "../../channels/contract.ts";
import { retrying } from "../../channels/retry.ts";
import { manifests } from "../../channels/table.ts";
import { LOCAL_CHANNELS } from "../access/people.ts";
import { pause } from "../base/abort.ts";
import { DAY_MS } from "../base/duration.ts";
import { ExplainedError, UserError } from "../base/errors.ts";
import { asProse, type Message, masked, toPlain } from "../base/messages.ts";
import { backoffMs } from "../base/retry.ts";
import { isRecent } from "../base/time.ts";
import { importExtra } from "../config/extras.ts";
import type { Settings } from "../config/settings.ts";
import { Failures } from "../outbox/failures.ts";
import { explainFailure, failureText } from "../store/database.ts";
import type { Received } from "../store/inbox.ts";
import { claimBot } from "./bots.ts";
import type { Core } from "./core.ts";
import { LocalChannel } from "./local.ts";
import { say } from "./messages.ts";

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
  problem?: Message;
}

/** The gateway, as its channels see it. */
interface Receiver {
  readonly signal: AbortSignal;
  receive(channel: string, message: Received): unknown;
  moveChat(channel: string, from: string, to: string): void;
  menu(language: string): Command[];
}

interface Connection {
  /** The settings that it was opened with. */
  fingerprint: string;
  /** The command menu that it was last given. */
  menu?: string;
  controller: AbortController;
  channel: Promise<Channel | undefined>;
  canEdit?: boolean;
  status: ChannelStatus;
  failures: number;
}

/** Keeps the configured channels connected, each on its own, so that one that fails does not affect the rest. */
export class Channels {
  readonly local = new Map(LOCAL_CHANNELS.map((name) => [name, new LocalChannel(name)]));
  private readonly connections = new Map<string, Connection>();
  private isFollowing = false;

  constructor(
    private readonly core: Core,
    private readonly gateway: Receiver,
  ) {
    gateway.signal.addEventListener("abort", () => {
      for (const { controller } of this.connections.values()) controller.abort();
    });
  }

  has(name: string): boolean {
    return this.local.has(name) || this.connections.has(name);
  }

  canEdit(name: string): boolean {
    return this.local.has(name) || !!this.connections.get(name)?.canEdit;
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
    const { settings } = this.core;
    this.isFollowing = true;
    const wanted = new Map(settings.channelsOn.map((name) => [name, fingerprintOf(settings, name)]));
    for (const [name, { fingerprint, controller }] of this.connections) {
      if (wanted.get(name) === fingerprint) continue;
      controller.abort();
      this.connections.delete(name);
    }
    for (const [name, fingerprint] of wanted)
      if (!this.connections.has(name) && !this.gateway.signal.aborted) this.open(name, fingerprint);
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
    const { settings } = this.core;
    const { name } = connection.status;
    connection.controller.signal.addEventListener("abort", claimBot(settings, name));
    const channel = await manifests[name]?.open(settings.config.channels[name] ?? {}, this.hostFor(connection));
    connection.canEdit = !!channel?.edit;
    if (channel) void this.keepListening(channel, connection);
    return channel;
  }

  private async keepListening(channel: Channel, connection: Connection): Promise<void> {
    const { signal } = connection.controller;
    while (!signal.aborted) {
      const error = await channel.listen(signal).then(
        () => new ExplainedError(say.connectionEnded()),
        (reason: unknown) => reason,
      );
      if (signal.aborted) return;
      if (error instanceof UserError || (error instanceof ChannelError && error.failure === "fatal"))
        return this.fail(connection, error);
      const problem = this.problemOf(error);
      if (String(connection.status.problem) !== String(problem))
        this.core.log.warn(`${connection.status.name}: ${problem} Reconnecting.`);
      const { state, sinceMs } = connection.status;
      if (state === "connected" && Date.now() - sinceMs > STEADY_AFTER_MS) connection.failures = 0;
      const downSinceMs = state === "connected" ? Date.now() : sinceMs;
      Object.assign(connection.status, { state: "reconnecting", sinceMs: downSinceMs, problem });
      const waitMs = backoffMs(connection.failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      await pause(Math.max(waitMs, (error instanceof ChannelError && error.retryAfterMs) || 0), signal);
    }
  }

  private problemOf(error: unknown): Message {
    return masked(failureText(error), this.core.settings.secrets.mask);
  }

  private fail({ status }: Connection, error: unknown): void {
    const { name } = status;
    const problem = this.problemOf(error);
    Object.assign(status, { state: "failed", sinceMs: Date.now(), problem });
    this.core.log.error(`${name} is off: ${problem}`);
    this.tellOwnerOnce(`failure ${name}`, String(problem), say.channelOff({ channel: name, problem }), name);
  }

  /** Only if `value` is new for `key`. */
  private tellOwnerOnce(key: string, value: string, line: Message, except?: string): void {
    const { store, outbox, log } = this.core;
    try {
      store.db.transaction(() => store.state.set(key, value) && outbox.notifyOwner(line, except));
    } catch (error) {
      log.error(explainFailure(error));
    }
  }

  private warnOwner(name: string, warning: Message): void {
    const problem = String(warning);
    const key = `warnings ${name}`;
    const earlier = JSON.parse(this.core.store.state.get(key) ?? "[]") as { problem: string; atMs: number }[];
    const told = earlier.filter(({ atMs }) => isRecent(atMs, WARN_AGAIN_MS));
    if (told.length >= WARNINGS_AT_MOST || told.some((each) => each.problem === problem)) return;
    told.push({ problem, atMs: Date.now() });
    this.tellOwnerOnce(key, JSON.stringify(told), say.channelWarning({ channel: name, problem: warning }));
  }

  /** Only the languages that someone on the channel reads, so that no other is loaded. */
  private menusFor(channel: string): { usual: Command[]; others: Menu[] } {
    const { language: usual = "en", channels } = this.core.settings.config;
    const { owners = [], guests = [] } = channels[channel] ?? {};
    const others = new Map<string, Menu>();
    for (const sender of [...owners, ...guests]) {
      const { language } = this.core.people.readers.at({ channel, chat: sender, sender });
      if (language === usual) continue;
      const menu = others.get(language) ?? { language, readers: [], commands: this.gateway.menu(language) };
      others.set(language, { ...menu, readers: [...menu.readers, sender] });
    }
    return { usual: this.gateway.menu(usual), others: [...others.values()] };
  }

  private async publishTo(connection: Connection): Promise<void> {
    const { channel, controller, status } = connection;
    try {
      const menu = this.menusFor(status.name);
      if (connection.menu === JSON.stringify(menu)) return;
      connection.menu = JSON.stringify(menu);
      await retrying(controller.signal, async () => {
        // A later menu may have overtaken this one.
        if (connection.menu === JSON.stringify(menu))
          await (await channel)?.setCommands?.(menu.usual, controller.signal, menu.others);
      });
    } catch (error) {
      if (controller.signal.aborted) return;
      const problem = this.problemOf(error);
      this.core.log.warn(`${status.name} did not take the command menu, but commands can be typed: ${problem}`);
    }
  }

  private hostFor(connection: Connection): Host {
    const { store, log } = this.core;
    const { status } = connection;
    const { name } = status;
    const warned = new Set<string>();
    let hasMenu = false;
    return {
      ...passiveHost(name, this.core),
      receive: (message) => void this.gateway.receive(name, message),
      chatMoved: (from, to) => this.gateway.moveChat(name, from, to),
      connected: () => {
        if (status.state === "connected") return;
        Object.assign(status, { state: "connected", sinceMs: Date.now(), problem: undefined });
        store.state.set(`failure ${name}`, undefined);
        log.info(`${name} is connected`);
        if (!hasMenu) void this.publishTo(connection);
        hasMenu = true;
      },
      warn: (text) => {
        const problem = masked(asProse(text), this.core.settings.secrets.mask);
        status.problem = problem;
        this.warnOwner(name, problem);
        if (!warned.has(String(problem))) log.warn(`${name}: ${problem}`);
        warned.add(String(problem));
      },
    };
  }
}

/** A host for a channel that is only checked, and never listens. */
export function passiveHost(name: string, { settings, store, log, people, pairing, outbox }: Core): Host {
  return {
    log,
    receive: () => {
      throw new Error("This channel was not opened for listening.");
    },
    knows: (sender) => people.roleOf(name, sender) !== undefined,
    isOwner: (sender) => people.roleOf(name, sender) === "owner",
    isPairing: () => pairing.open().length > 0,
    state: {
      get: (key) => store.state.get(`channel ${name} ${key}`),
      set: (key, value) => void store.db.withoutSync(() => store.state.set(`channel ${name} ${key}`, value)),
    },
    deliveries: new Failures(outbox).deliveriesOf(name),
    folder: () => {
      const folder = join(settings.home.root, "channels", name);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    },
    importExtra: (extra) => importExtra(settings.home, extra),
    connected: () => undefined,
    chatMoved: () => undefined,
    chatShared: (chat) => people.rememberSharing(name, chat),
    wordsFor: (chat, text) => toPlain(text, people.readers.at({ channel: name, chat })),
    chatNamed: (chat, title) => store.db.withoutSync(() => people.names.remember({ channel: name, chat }, title)),
    warn: (problem) => log.warn(`${name}: ${problem}`),
  };
}

/** Who is listed, and how chats behave, can change without reconnecting. */
function fingerprintOf(settings: Settings, name: string): string {
  const ignored = { owners: 0, guests: 0, trusted_chats: 0, chats: 0, streaming: 0 };
  return JSON.stringify({ ...settings.config.channels[name], ...ignored });
}
