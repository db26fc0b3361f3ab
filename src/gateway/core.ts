import type { EventEmitter } from "node:events";
import type { Inbound } from "../../channels/contract.ts";
import type { Pairing } from "../access/pairing.ts";
import type { Agent } from "../agent/agent.ts";
import type { Extension, Extensions } from "../agent/extensions.ts";
import type { Outcome, RunSpec, Services } from "../agent/run.ts";
import type { Run } from "../agent/tool.ts";
import type { Message, Text } from "../base/messages.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { ChatCommand } from "./commands/command.ts";

/** Emitted after the fact has been committed. Listeners must not throw. */
export type ChatEvents = EventEmitter<{
  /** `model` is the chat's own, if it has one. */
  turnEnded: [{ outcome: Outcome; origin: Origin; said: string; model?: string }];
  sessionEnded: [sessionId: string];
  chatMoved: [{ channel: string; from: string; to: string }];
  /** Someone who is neither an owner nor a guest has addressed the bot, and gets no answer. */
  strangerSpoke: [channel: string, message: Inbound];
}>;

/** A command that starts an ordinary turn with a note before it, as a skill called by `/name` does. */
export interface Shortcut {
  name: string;
  description: Text;
  note(sessionId: string): string;
}

/** How long work, such as a goal, shapes a turn in its chat. */
export interface TurnGuide extends Pick<RunSpec, "purse" | "recap" | "isDone"> {
  /** The chat sees nothing of the turn while it runs, unless a person joins in. */
  isQuiet?: boolean;
  /** Runs in the transaction that ends the turn. Returns whether the chat can do without the outcome. */
  onEnd?(outcome: Outcome): boolean;
}

/** A reason why Limpet is not doing its job. Anyone may learn its `area`, one plain word; `text` is for the owner. */
export interface Trouble {
  area: string;
  text: Message;
}

/** What a feature adds to chats. */
export interface ChatExtension extends Extension {
  commands?: ChatCommand[];
  /** Without an origin: those that anyone may see in a menu. */
  shortcuts?(origin?: Origin): Shortcut[];
  /** What keeps it from its job now. A running gateway asks each minute and at every health check, so it is quick. */
  health?(): Trouble[];
  /** Notes to put before what a person has said. It never rejects, and does not take long. */
  turnNotes?(said: string, run: Run): Promise<string[]>;
  guideTurn?(first: InboxItem): TurnGuide | undefined;
  /** A line for each piece of work that goes on in this chat between turns. */
  backgroundWork?(origin: Origin): Message[];
}

/** What the gateway is built from. */
export interface Core extends Services {
  agent: Agent;
  pairing: Pairing;
  events: ChatEvents;
  extensions: Extensions<ChatExtension>;
}

export const backgroundWorkOf = ({ extensions }: Core, origin: Origin): Message[] =>
  extensions.all.flatMap((each) => each.backgroundWork?.(origin) ?? []);

export const shortcutsOf = ({ extensions }: Core, origin?: Origin): Shortcut[] =>
  extensions.all.flatMap((each) => each.shortcuts?.(origin) ?? []);
