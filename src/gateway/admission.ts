import { formatAddress } from "../../channels/address.ts";
import type { Invitation } from "../access/pairing.ts";
import { displayName } from "../access/people.ts";
import { isOwner } from "../access/policy.ts";
import { HOUR_MS } from "../base/duration.ts";
import { ConfigError, UserError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import { isRecent } from "../base/time.ts";
import type { Received } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { ChatCommand } from "./commands/command.ts";
import type { Core } from "./core.ts";
import { say } from "./messages.ts";
import { expressLane, laneOf } from "./queue.ts";

const MESSAGE_CHARS_AT_MOST = 200_000;
const QUEUE_AT_MOST = 1000;

const wordsOf = ({ text, embedded }: Received): string => [text, embedded?.text].filter(Boolean).join("\n");

/** Decides who is answered, and stores their message before the platform is acknowledged. */
export class Admission {
  constructor(
    private readonly core: Core,
    private readonly commandOf: (message: Received) => ChatCommand | undefined,
    private readonly plainCommand: (message: Received, origin: Origin) => string | undefined,
    private readonly onNewLanguage: () => void,
  ) {}

  /** Returns the lane that now has work. Throws if the message could not be stored. */
  admit(channel: string, message: Received): string | undefined {
    const { store, people, settings } = this.core;
    if (store.inbox.has(channel, message) || store.inbox.isUnchanged(channel, message) || this.pair(channel, message))
      return undefined;
    const origin = people.originOf(channel, message);
    if (!origin || !this.isForBot(message, origin)) {
      // The same words may count as said to the bot later, once it has joined their thread.
      if (origin) store.db.withoutSync(() => store.inbox.noteVersion(channel, message));
      if (message.addressed && !people.roleOf(channel, message.sender.id))
        this.core.events.emit("strangerSpoke", channel, message);
      return void this.overhear(channel, message);
    }
    if (!wordsOf(message).trim() && !message.attachments?.length && !message.addressed) return undefined;

    const meant = { ...message, text: this.plainCommand(message, origin) ?? message.text };
    const command = this.commandOf(meant);
    const ownLane = laneOf(origin, settings.config);
    const lane = this.laneFor(origin, command);
    return store.db.transaction(() => {
      this.noteSender(channel, message);
      store.inbox.noteVersion(channel, message);
      const refusal = this.refusalOf(message, origin, lane, command);
      if (refusal !== undefined) return void this.answerAtOnce(lane, message, origin, refusal ?? undefined);
      store.lanes.add(ownLane, formatAddress(origin));
      if (origin.direct) people.rememberDirectChat(channel, origin.chat, origin.sender);
      else people.rememberParentChat(channel, origin.chat, message.parentChat);
      store.inbox.add(lane, meant, origin);
      return lane;
    });
  }

  /** Throws what an owner's message would be refused with. */
  vet(message: Received, origin: Origin): void {
    const command = this.commandOf(message);
    const refusal = this.refusalOf(message, origin, this.laneFor(origin, command), command);
    if (refusal) throw new UserError(refusal);
  }

  private laneFor(origin: Origin, command: ChatCommand | undefined): string {
    const own = laneOf(origin, this.core.settings.config);
    return command && !command.queued ? expressLane(own) : own;
  }

  private pair(channel: string, message: Received): boolean {
    const { pairing, people, store, outbox, log } = this.core;
    let invitation: Invitation | undefined;
    try {
      if (message.direct) invitation = pairing.redeem(channel, message.sender.id, message.text);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      log.warn(`Could not pair ${channel}:${message.sender.id}. ${error.message}`);
      outbox.post({ to: { channel, chat: message.chat }, kind: "notice", markdown: say.pairLater() });
      return true;
    }
    const origin = invitation && people.originOf(channel, message);
    if (!origin) return false;
    log.info(`Paired ${channel}:${origin.sender} as ${origin.role}`);
    this.noteSender(channel, message);
    const welcome = say.paired({ role: origin.role });
    store.db.transaction(() => this.answerAtOnce("pairing", message, origin, welcome));
    const joined = say.invitationUsed({ name: displayName(message.sender), account: `${channel}:${origin.sender}` });
    if (invitation?.madeIn) outbox.post({ to: invitation.madeIn, kind: "alert", markdown: joined });
    return true;
  }

  private noteSender(channel: string, { sender }: Received): void {
    this.core.people.rememberName(channel, sender);
    if (this.core.people.readers.noteApp(channel, sender.id, sender.language)) this.onNewLanguage();
  }

  private isForBot(message: Received, origin: Origin): boolean {
    const { store, people } = this.core;
    if (message.addressed) return true;
    const { require_mention } = people.chatSettings(origin.channel, message);
    if (require_mention !== undefined) return !require_mention;
    if (!origin.thread) return false;
    const parent = { channel: origin.channel, chat: message.parentChat ?? message.chat };
    return (
      store.lanes.existsAt(formatAddress(origin)) || store.outbox.reportShownAs(parent, origin.thread) !== undefined
    );
  }

  private overhear(channel: string, message: Received): void {
    const { direct, chat, thread, id, sender } = message;
    const text = wordsOf(message);
    if (direct) this.core.log.info(`Ignored ${channel}:${sender.id}, who is neither an owner nor a guest`);
    else if (text.trim()) {
      const masked = this.core.settings.secrets.mask(text);
      this.core.store.lanes.overhear(formatAddress({ channel, chat, thread }), id, sender.name, masked);
    }
  }

  /** Null when the sender has been told already. */
  private refusalOf(
    message: Received,
    origin: Origin,
    lane: string,
    command?: ChatCommand,
  ): Message | null | undefined {
    if (wordsOf(message).length > MESSAGE_CHARS_AT_MOST) return say.tooLong({ most: MESSAGE_CHARS_AT_MOST });
    if (this.core.store.inbox.count(lane) >= QUEUE_AT_MOST) return say.queueFull({ most: QUEUE_AT_MOST });
    if (isOwner(origin) || command?.name === "stop") return undefined;
    const limit = this.core.settings.config.limits.guest_messages_per_hour;
    const excess = this.countGuestMessage(origin.person) - limit;
    if (excess <= 0) return undefined;
    return excess === 1 ? say.guestLimit({ most: limit }) : null;
  }

  private countGuestMessage(person: string): number {
    const { state } = this.core.store;
    const key = `guest.hour ${person}`;
    const last = JSON.parse(state.get(key) ?? "null") as { startedMs: number; messages: number } | null;
    const hour = last && isRecent(last.startedMs, HOUR_MS) ? last : { startedMs: Date.now(), messages: 0 };
    hour.messages++;
    state.set(key, JSON.stringify(hour));
    return hour.messages;
  }

  private answerAtOnce(lane: string, message: Received, origin: Origin, notice: Message | undefined): void {
    const { store, outbox } = this.core;
    outbox.answer([store.inbox.add(lane, { ...message, text: "" }, origin)], "notice", notice);
  }
}
