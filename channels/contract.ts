import type { Logger } from "pino";
import type { z } from "zod";
import { ExplainedError, isBug } from "../src/base/errors.ts";
import type { Text } from "../src/base/messages.ts";

/** Where on a platform a message is. Ids are always strings. */
export interface Place {
  chat: string;
  thread?: string;
}

export interface Person {
  id: string;
  name: string;
  /** Of their app, as a tag such as `zh-Hans`, where the platform tells it. */
  language?: string;
}

export interface Attachment {
  kind: "image" | "voice" | "file";
  /** As the sender named it, so not safe as a path. */
  name: string;
  mime?: string;
  bytes?: number;
  /** Whatever `download` needs. It is stored, so it must outlive a restart and hold no secret. */
  ref: string;
}

/** What a message shows that its sender may not have written. */
export interface Excerpt {
  text: string;
  attachments?: Attachment[];
}

/** An earlier message. */
export interface Quote extends Excerpt {
  id: string;
  senderName?: string;
  senderId?: string;
  fromBot: boolean;
  /** It holds words that are not its sender's. */
  forwarded?: boolean;
  /** The channel has only its id, and `text` says so. The gateway looks it up. */
  isUnseen?: boolean;
}

/** A message from a person. Channels drop those of bots, their own included. */
export interface Inbound extends Place {
  /** Unique within the chat, and the same when redelivered. Each edit has an id of its own. */
  id: string;
  direct: boolean;
  /** The chat whose settings apply, where a thread is a chat of its own (Discord). */
  parentChat?: string;
  sender: Person;
  /** Plain text or caption, without the mention of the bot. A command reads `/name arguments`. */
  text: string;
  /** A direct message, a mention of the bot, a reply to it, or a command meant for it. */
  addressed: boolean;
  sentAtMs: number;
  attachments?: Attachment[];
  replyTo?: Quote;
  /** Shown beside the sender's own words: a shared message, a link's preview. */
  embedded?: Excerpt;
  forwarded?: boolean;
  /** The id of the message that this one corrects. The gateway drops an edit that changes nothing. */
  editOf?: string;
  /** Part of an album, or a paste that the client may have cut: the turn waits a moment for the rest. */
  moreMayFollow?: boolean;
  /** The platform shows a placeholder until it gets a reply of its own. */
  needsReply?: boolean;
  /** It was written together with the command before it, so it does not count as a no to a waiting question. */
  followsCommand?: boolean;
}

export interface Button {
  label: string;
  /** The chat command that pressing it stands for, such as `/approve 7`. At most 64 bytes. */
  command: string;
}

export interface Command {
  name: string;
  description: string;
}

/** The command menu in one language, and the people who read that. */
export interface Menu {
  language: string;
  readers: string[];
  commands: Command[];
}

/** For a platform that tells of a message's fate after it has taken it, or takes nothing until the person writes. */
export interface Deliveries {
  /** The message is treated as if sending it had failed so. News of an unknown one is ignored. */
  failed(messageId: string, error: ChannelError): void;
  arrived(messageId: string): void;
  /** What is `held` for this chat may go now. */
  release(chat: string): void;
  held(): { chat: string; waiting: number }[];
}

/** What the gateway lends to a channel. */
export interface Host {
  /**
   * Commits the message before it returns, and throws if it could not: acknowledge only afterwards.
   * A button press is a message from the presser whose text is the button's command.
   */
  receive(message: Inbound): void;
  /** Whether this sender is an owner or a guest. For channels that must keep something before `receive`. */
  knows(senderId: string): boolean;
  isOwner(senderId: string): boolean;
  /** Whether a pairing code is open. For channels where a stranger cannot write until the bot has made way. */
  isPairing(): boolean;
  /** Small values that survive a restart, such as cursors. */
  state: { get(key: string): string | undefined; set(key: string, value: string | undefined): void };
  /** Messages are flowing. Call after each successful connection or poll. */
  connected(): void;
  /** Something that the owner should fix, and how, while the channel goes on. */
  warn(problem: Text): void;
  /** The platform gave a chat a new id. */
  chatMoved(from: string, to: string): void;
  /** Others can now read what was a direct chat, so nothing private may go there. */
  chatShared(chat: string): void;
  /** What a group or channel is called, so that an address can name it. */
  chatNamed(chat: string, name: string): void;
  /** For the few words that a channel says by itself: `text` in the language of whoever reads that chat. */
  wordsFor(chat: string, text: Text): string;
  deliveries: Deliveries;
  /** A folder of the channel's own, created on first use. */
  folder(): string;
  /** Loads a library that is too heavy for the default install. Its error says how to install it. */
  importExtra<Module>(name: "feishu" | "whatsappweb"): Promise<Module>;
  log: Logger;
}

/** One platform message's worth of a reply. */
export interface Chunk {
  /** In the platform's own markup. */
  markup: string;
  /** The same without markup, within the same limit. */
  plain: string;
}

/** `report` is a job's, `message` is from `send_message`, and `alert` tells an owner of a problem elsewhere. */
export type MessageKind = "reply" | "notice" | "progress" | "approval" | "report" | "message" | "alert";

export interface Outgoing {
  kind: MessageKind;
  chunk: Chunk;
  /** The platform refused the markup, so send `chunk.plain`. */
  asPlain: boolean;
  /** The same for every try at this chunk, at most 25 characters: the platform's idempotency key, if it has one. */
  key: string;
  /** Like `key`, but the same while the text changes, so that a preview whose receipt was lost can be found. */
  slot?: string;
  /** The `Inbound.id` that this answers. It may be gone, or be an edit or a button press. */
  replyTo?: string;
  buttons?: Button[];
  /** A preview, whose text is still changing. */
  draft?: boolean;
}

export interface OutgoingFile {
  name: string;
  kind: Attachment["kind"];
  data: Buffer;
  key: string;
}

/** One line of `limpet doctor`. */
export interface Finding {
  ok: boolean;
  text: Text;
  fix?: Text;
}

/**
 * A platform. Methods try once and fail with a `ChannelError`: retries, backoff and pacing are the gateway's.
 * Sending must work whether or not `listen` is connected, unless connecting would take messages that nobody stores.
 */
export interface Channel {
  /**
   * Connects, picks up what was missed, and passes messages to the host until `signal` aborts, then resolves.
   * Rejects when the connection is lost or stalls; it is called again unless the error is `fatal`.
   */
  listen(signal: AbortSignal): Promise<void>;
  /** Pure. Nothing for blank input. No text in it can ping anyone or become markup. */
  render(markdown: string): Chunk[];
  /** Resolves to the id of the sent message, as `Inbound.replyTo.id` would name it. */
  send(place: Place, message: Outgoing, signal: AbortSignal): Promise<string>;
  /** Tries the credentials and permissions without receiving anything. */
  check(signal: AbortSignal): Promise<Finding[]>;
  /** The least time between messages that the platform tolerates in one chat over a longer stretch. */
  gapMs(place: Place): number;
  /** It tells `Host.deliveries` how each message fared, so files are kept until then. */
  confirmsLater?: boolean;
  /** It takes only so many messages, so short ones that wait together go as one. It has no `edit`. */
  isRationed?: boolean;
  /** A reply names the message that it quotes and may have nothing of it, so the gateway keeps what people write. */
  quotesById?: boolean;
  /** Where a refused edit or removal need not bar new messages. Without `gapMs`, they keep the pace of those. */
  editLimit?: { per: "chat" | "workspace"; gapMs?: number };
  /** Replaces text and buttons. Without it, replies are not streamed and there is no progress line. */
  edit?(place: Place, id: string, message: Outgoing, signal: AbortSignal): Promise<void>;
  remove?(place: Place, id: string, signal: AbortSignal): Promise<void>;
  /** A deadline of its own must allow for `uploadMs` of the file. */
  sendFile?(place: Place, file: OutgoingFile, signal: AbortSignal): Promise<string>;
  /** The caller stops reading at its own size limit. */
  download?(attachment: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  /** The message that a thread hangs from, where its replies do not carry it. */
  threadStart?(message: Inbound, signal: AbortSignal): Promise<Quote | undefined>;
  /** Shows a sign of work on the message `replyTo`. Repeated every few seconds. */
  showTyping?(place: Place, replyTo: string, signal: AbortSignal): Promise<void>;
  /** Undoes `showTyping`, where the sign does not fade by itself. */
  hideTyping?(place: Place, replyTo: string, signal: AbortSignal): Promise<void>;
  /** Fills the platform's command menu. `others` are for those whose language is not the usual one. */
  setCommands?(commands: Command[], signal: AbortSignal, others?: Menu[]): Promise<void>;
  /** A link that opens a direct chat with the bot, and has the app send it this pairing code. */
  linkThatSends?(code: string, signal: AbortSignal): Promise<string>;
  /** The direct chat with a person. Without it, that chat's id is the person's. */
  directChat?(personId: string, signal: AbortSignal): Promise<string>;
}

/**
 * - `transient`: worth another try, after `retryAfterMs` if the platform named a time.
 * - `markup`: the formatting was refused.
 * - `held`: it must wait for `Deliveries.release`. Later messages are tried meanwhile.
 * - `permanent`: this message can never be delivered here.
 * - `fatal`: the channel cannot work until the owner acts.
 */
export type Failure = "transient" | "markup" | "held" | "permanent" | "fatal";

/** Its message is shown to the owner: it names the cause and the fix, and holds no token. */
export class ChannelError extends ExplainedError {
  /** The platform's own name or number for a refusal. */
  refusal?: string | number;

  constructor(
    readonly failure: Failure,
    message: Text,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  refusedAs(code: string | number): this {
    this.refusal = code;
    return this;
  }

  /** For a failure that is only taken to be the network's. If it is a bug, the log gets its stack. */
  causedBy(error: unknown): this {
    if (isBug(error)) this.cause = error;
    return this;
  }
}

export const isRefusal = (error: unknown, ...codes: (string | number)[]): boolean =>
  error instanceof ChannelError && codes.some((code) => code === error.refusal);

/** For `.catch`, where that refusal does no harm. */
export const ignoringRefusal =
  (code: string | number) =>
  (error: unknown): undefined => {
    if (!isRefusal(error, code)) throw error;
  };

/** A value without which the channel is off. */
export interface Credential {
  /** Its key in the channel's settings. */
  key: string;
  /** The variable that is read when the key is not set. */
  variable: string;
  /** What `limpet setup` asks for. */
  label: Text;
  secret: boolean;
}

export type SettingsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & { api_url?: string };

/** What scanning a code gave. */
export interface Scanned {
  /** By `Credential.key`. */
  credentials: Record<string, string>;
  /** Other keys of the channel's settings that go with them. */
  settings?: Record<string, string>;
  /** The id of whoever scanned, who then needs no pairing code. */
  owner?: string;
}

/** What setup lends to a scan. */
export interface Scanning extends Pick<Host, "folder" | "importExtra" | "log"> {
  /** Shows it as a QR code. */
  show(code: string): void;
  enter(question: Text): Promise<string>;
  choose<Value extends string>(question: Text, labels: Record<Value, Text>): Promise<Value>;
}

/** All that is known of a channel without loading its library. */
export interface Manifest<Shape extends z.ZodRawShape = z.ZodRawShape> {
  title: string;
  /** How to get the credentials, a step a line. */
  setupSteps: Text[];
  credentials: Credential[];
  /** Its keys in `config.yaml` besides those that every channel has. Credentials are typed as present. */
  settings: Shape;
  /** What follows `name:` in an address. */
  address: { pattern: RegExp; example: string };
  /** The form of an account's or chat's id in the settings, where that is not the form of an address. */
  idPattern?: RegExp;
  hasButtons: boolean;
  /** Gets the credentials from someone who scans a QR code. It ends when that expires. */
  scan?(settings: { api_url?: string }, scanning: Scanning, signal: AbortSignal): Promise<Scanned>;
  /** There is nothing to type in, and `setupSteps` are what to know before the scan. */
  isScanOnly?: boolean;
  open(settings: SettingsOf<Shape>, host: Host): Promise<Channel>;
}

export const defineChannel = <Shape extends z.ZodRawShape>(manifest: Manifest<Shape>): Manifest<Shape> => manifest;
