// The little of Baileys that Limpet uses. It is an extra, so its own types are not at hand.
import type { Agent } from "node:https";
import type { Logger } from "pino";

type Maybe<Fields> = { [Key in keyof Fields]?: Fields[Key] | null };
/** A 64-bit field may be an object, which `Number` reads. */
type Long = number | object;

export type Context = Maybe<{
  stanzaId: string;
  participant: string;
  quotedMessage: Body;
  mentionedJid: string[];
  isForwarded: boolean;
}>;

export type Media = Maybe<{
  directPath: string;
  mediaKey: Uint8Array;
  mimetype: string;
  fileName: string;
  fileLength: Long;
  caption: string;
  ptt: boolean;
  contextInfo: Context;
}>;

type Card = Maybe<{ displayName: string; vcard: string }>;

type Poll = Maybe<{ name: string; options: Maybe<{ optionName: string }>[]; contextInfo: Context }>;

export type Body = Maybe<
  Record<`${"image" | "video" | "audio" | "document"}Message`, Media> &
    Record<`pollCreationMessage${"" | "V2" | "V3"}`, Poll> & {
      conversation: string;
      extendedTextMessage: Maybe<{ text: string; contextInfo: Context }>;
      locationMessage: Maybe<{ name: string; address: string; degreesLatitude: number; degreesLongitude: number }>;
      contactMessage: Card;
      contactsArrayMessage: Maybe<{ contacts: Card[] }>;
      protocolMessage: Maybe<{ key: Maybe<{ id: string }>; editedMessage: Body }>;
    }
>;

export interface Message extends Maybe<{ message: Body; messageTimestamp: Long; pushName: string }> {
  /** An account has two addresses, its number's and a hidden one (`@lid`). An `Alt` is the sender's other one. */
  key: Maybe<{
    id: string;
    remoteJid: string;
    remoteJidAlt: string;
    participant: string;
    participantAlt: string;
    fromMe: boolean;
  }>;
}

export interface Account {
  id: string;
  lid?: string;
}

export interface Auth {
  creds: { me?: Account };
}

interface Events {
  "connection.update": { connection?: string; qr?: string; lastDisconnect?: { error?: Error } };
  "creds.update": unknown;
  "messages.upsert": { messages: Message[] };
}

export type Sendable =
  | { text: string; linkPreview: null }
  | { image: Buffer; mimetype: string }
  | { audio: Buffer; mimetype: string; ptt: true }
  | { document: Buffer; mimetype: string; fileName: string };

export interface Socket {
  ev: {
    on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
    /** Hands over the events that are held back while it catches up. */
    flush(): unknown;
  };
  signalRepository: { lidMapping: { getPNForLID(lid: string): Promise<string | null> } };
  /** Resolves once it is written to the socket. */
  sendMessage(jid: string, content: Sendable, options: { messageId: string }): Promise<unknown>;
  /** Resolves to the server's answer to that id, or to nothing in time. */
  waitForMessage(id: string, timeoutMs: number): Promise<{ attrs: { error?: string } } | undefined>;
  sendPresenceUpdate(state: "composing" | "paused", jid: string): Promise<void>;
  end(error: undefined): Promise<void>;
}

export interface Baileys<State extends Auth = Auth> {
  makeWASocket(options: {
    auth: State;
    logger: Logger;
    browser: [system: string, name: string, version: string];
    fetchAgent: Agent;
    emitOwnEvents: boolean;
    markOnlineOnConnect: boolean;
    syncFullHistory: boolean;
    version?: [number, number, number];
    waWebSocketUrl?: string;
  }): Socket;
  useMultiFileAuthState(folder: string): Promise<{ state: State }>;
  /** On any failure it gives the version that Baileys was released with. */
  fetchLatestWaWebVersion(options: { signal: AbortSignal }): Promise<{ version: [number, number, number] }>;
  /** Unwraps disappearing messages and the like. */
  normalizeMessageContent(body: Body | null | undefined): Body | undefined;
  BufferJSON: { replacer(key: string, value: unknown): unknown };
}
