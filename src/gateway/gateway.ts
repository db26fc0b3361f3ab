import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { formatAddress } from "../../channels/address.ts";
import type { Command } from "../../channels/contract.ts";
import { may } from "../access/policy.ts";
import { Halt } from "../agent/run.ts";
import { isBug, UserError } from "../base/errors.ts";
import { toPlain } from "../base/messages.ts";
import { Sender } from "../outbox/sender.ts";
import { failureText, isStorageFailure } from "../store/database.ts";
import type { InboxItem, Received } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import { Admission } from "./admission.ts";
import { Approvals } from "./approvals.ts";
import { Channels } from "./channels.ts";
import { Chats } from "./chats.ts";
import {
  BECOMES_TURN,
  type ChatCommand,
  type CommandReply,
  NO_REPLY,
  parseCommand,
  refuseUnknownCommand,
  refuseUnlessAllowed,
} from "./commands/command.ts";
import { type Core, shortcutsOf } from "./core.ts";
import { Health } from "./health/health.ts";
import type { ChatClient } from "./local.ts";
import { say } from "./messages.ts";
import { plainCommand } from "./plain.ts";
import { hasOwnSession, isExpress, mainLane, Queue } from "./queue.ts";
import { type Handled, Turns } from "./turns.ts";

/** Telegram's Start button sends `/start`. */
const ALIASES: Record<string, string> = { start: "help" };

export type LocalMessage = Pick<Received, "text" | "attachments" | "headless"> & { id?: string };

const fromOwner = ({ id = randomUUID(), ...content }: LocalMessage): Received => ({
  ...content,
  id,
  chat: "local",
  direct: true,
  addressed: true,
  sender: { id: "owner", name: "Owner" },
  sentAtMs: Date.now(),
});

/** channel → admission → inbox → queue → turn or command → outbox → sender → channel */
export class Gateway {
  readonly channels: Channels;
  readonly queue: Queue;
  readonly sender: Sender;
  readonly approvals: Approvals;
  readonly chats: Chats;
  readonly turns: Turns;
  readonly health: Health;
  readonly commands: ChatCommand[];
  private readonly admission: Admission;
  private readonly controller = new AbortController();

  constructor(
    readonly core: Core,
    commandsOf: (gateway: Gateway) => ChatCommand[],
    /** It runs for a terminal, and leaves channels and schedules to a real gateway. */
    readonly chatOnly = false,
  ) {
    const { signal } = this;
    setMaxListeners(0, signal);
    this.admission = new Admission(
      core,
      (message) => this.commandOf(message),
      (message, origin) => plainCommand(this, message, origin),
      () => this.channels.publishMenu(),
    );
    this.channels = new Channels(core, this);
    this.queue = new Queue(core.store.inbox, core.log, (item, own) => this.handle(item, own), signal);
    this.approvals = new Approvals(core, signal);
    this.chats = new Chats(core);
    this.turns = new Turns(core, this.channels, this.chats, this.approvals, signal);
    this.sender = new Sender(core.outbox, this.channels, signal);
    this.health = new Health(core, this.channels, signal);
    this.commands = commandsOf(this);
    core.events.on("turnEnded", ({ outcome }) => {
      if (outcome.end === "answered") this.health.answered();
      else if (outcome.end === "failed") void this.health.failed(outcome.error);
    });
    core.outbox.on("posted", ({ to: { channel, chat }, kind, markdown: text, sessionId }) => {
      void core.extensions.fireHook("message_out", { sessionId, channel, chat, kind, text });
    });
  }

  /** Aborts at shutdown. Every run descends from it. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Takes up the stored work of every open channel: turns that were cut off first, and commands about them last. */
  resume(): void {
    const { inbox } = this.core.store;
    const rank = (lane: string): number => (isExpress(lane) ? 2 : inbox.open(lane, 1)[0]?.sessionId ? 0 : 1);
    const lanes = inbox.busyLanes().filter(({ channel }) => this.channels.has(channel));
    for (const { lane } of lanes.map(({ lane }) => ({ lane, rank: rank(lane) })).sort((a, b) => a.rank - b.rank))
      this.queue.wake(lane);
    this.sender.wakeAll();
  }

  /** Unfinished work stays in the store for the next start. */
  async stop(): Promise<void> {
    this.controller.abort(new Halt("shutdown", say.shuttingDown()));
    await Promise.all([this.queue.settled(), this.sender.settled()]);
  }

  /** Returns whether the message now waits for its turn. */
  receive(channel: string, message: Received): boolean {
    const { settings, extensions } = this.core;
    let lane: string | undefined;
    try {
      lane = this.admission.admit(channel, message);
    } catch (error) {
      void this.health.failed(error);
      throw error;
    }
    if (lane === undefined) return false;
    this.health.stored();
    this.approvals.reconsider();
    this.queue.wake(lane);
    void extensions.fireHook("message_in", {
      channel,
      chat: message.chat,
      sender: message.sender.id,
      text: settings.secrets.mask(message.text),
    });
    return true;
  }

  /** Opens the terminal's or the dashboard's chat, and delivers what has waited for it. */
  join(channel: string, client: ChatClient): { say(message: LocalMessage): void; leave(): void } {
    const address = { channel, chat: "local" };
    const leave = this.channels.local.get(channel)?.join(client) ?? (() => undefined);
    this.core.store.outbox.unblock(address);
    void this.sender.wake(address);
    const send = (content: LocalMessage): void => {
      const message = fromOwner(content);
      if (!this.receive(channel, message))
        void this.sender.wake(address).then(() => client({ type: "done", id: message.id, end: "failed" }));
    };
    return { say: send, leave };
  }

  /** Throws what a message would be refused with, for a client that can hand it back to its writer. */
  vet(channel: string, content: LocalMessage): void {
    const message = fromOwner(content);
    const origin = this.core.people.originOf(channel, message);
    if (!origin) return;
    this.admission.vet(message, origin);
    if (!this.commandOf(message)) this.refuseMisspelling(message, origin);
  }

  private refuseMisspelling({ text, forwarded, attachments }: Received, origin: Origin): void {
    if (!forwarded && !attachments?.length)
      refuseUnknownCommand(text, () => [...this.commands, ...shortcutsOf(this.core, origin)]);
  }

  /** A command wins over a shortcut of the same name. */
  menu(language: string): Command[] {
    const shortcuts = shortcutsOf(this.core).filter(({ name }) => !this.commands.some((own) => own.name === name));
    return [...this.commands, ...shortcuts].map(({ name, description }) => ({
      name,
      description: toPlain(description, { language }),
    }));
  }

  private commandOf({ text, forwarded }: Received): ChatCommand | undefined {
    const name = forwarded ? undefined : parseCommand(text)?.name;
    return name ? this.commands.find((command) => command.name === name || command.name === ALIASES[name]) : undefined;
  }

  private async handle(item: InboxItem, signal: AbortSignal): Promise<void> {
    const { items, end } = await this.dispatch(item, signal).catch((error: unknown): Handled => {
      if (this.signal.aborted) return { items: [], end: "shutdown" };
      if (signal.aborted && !isStorageFailure(error) && !isBug(error)) {
        this.core.outbox.answer([item], "notice", say.stopped());
        return { items: [item], end: "stopped" };
      }
      void this.health.failed(error, item.origin);
      if (isStorageFailure(error)) throw error;
      if (!(error instanceof UserError)) this.core.log.error({ err: error }, `A message in ${item.lane} failed`);
      this.core.outbox.answer([item], "notice", failureText(error));
      return { items: [item], end: "failed" };
    });
    const local = this.channels.local.get(item.origin.channel);
    if (local)
      void this.sender.wake(item.origin).then(() => {
        for (const { message } of items) local.tell({ type: "done", id: message.id, end });
      });
  }

  private async dispatch(stored: InboxItem, signal: AbortSignal): Promise<Handled> {
    const { people, store } = this.core;
    // A role or a group's trust may have been taken away while the message waited.
    const origin = people.originOf(stored.origin.channel, stored.message);
    const begun = store.sessions.get(stored.sessionId);
    if (!origin || (begun && begun.audience !== origin.audience)) throw new UserError(say.rightsChanged());
    if (stored.message.wake && !may.see(origin.audience, stored.origin.audience))
      throw new UserError(say.rightsChanged());
    const item = { ...stored, origin };
    const command = item.sessionId ? undefined : this.commandOf(item.message);
    if (command) return this.runCommand(command, item, signal);
    if (!begun) this.refuseMisspelling(item.message, origin);
    return this.turns.take(item, signal);
  }

  private async runCommand(command: ChatCommand, item: InboxItem, signal: AbortSignal): Promise<Handled> {
    const { store, settings, outbox } = this.core;
    const { origin } = item;
    refuseUnlessAllowed(command, origin, hasOwnSession(origin, settings.config));
    const lane = mainLane(item.lane);
    const session = store.sessions.get(store.lanes.get(lane).sessionId);
    const sessionId = session?.audience === origin.audience ? session.id : undefined;
    const conclude = (reply: CommandReply): Handled => {
      this.signal.throwIfAborted();
      if (reply !== BECOMES_TURN) outbox.answer([item], "notice", reply === NO_REPLY ? undefined : reply);
      return { items: reply === BECOMES_TURN ? [] : [item], end: "answered" };
    };
    const args = parseCommand(item.message.text)?.args ?? "";
    // The object hides a promise, which a transaction may not return.
    const { handled } = store.db.transaction(() => {
      const reply = command.run({ args, origin, item, lane, sessionId, signal });
      return { handled: reply instanceof Promise ? reply.then(conclude) : conclude(reply) };
    });
    return handled;
  }

  /** Telegram gives a group a new id when it becomes a supergroup. */
  moveChat(channel: string, from: string, to: string): void {
    const { store, settings, people, events } = this.core;
    const [old, current] = [formatAddress({ channel, chat: from }), formatAddress({ channel, chat: to })];
    // A move that is learnt of late must not hide what the new chat has gathered since.
    const isNew = !store.lanes.existsAt(current);
    settings.whenSound(() => {
      const listed = settings.config.channels[channel];
      if (isNew && listed?.trusted_chats.includes(from)) settings.append(["channels", channel, "trusted_chats"], to);
      if (isNew && listed?.chats[from])
        settings.change([[["channels", channel, "chats", to], settings.written(["channels", channel, "chats", from])]]);
    });
    store.db.transaction(() => {
      if (isNew) people.rememberMove(channel, from, to);
      if (isNew) this.chats.moveChoices(old, current);
      store.lanes.move(old, current);
      store.outbox.redirect({ channel, chat: from }, to);
    });
    events.emit("chatMoved", { channel, from, to });
    void this.sender.wake({ channel, chat: to });
  }
}
