import type { EventEmitter } from "node:events";
import type { Command } from "../../channels/contract.ts";
import type { Pairing } from "../access/pairing.ts";
import type { Agent } from "../agent/agent.ts";
import type { Extension, Extensions } from "../agent/extensions.ts";
import type { Outcome, Services } from "../agent/run.ts";
import type { Run } from "../agent/tool.ts";
import type { Origin } from "../store/origin.ts";
import type { ChatCommand } from "./commands/command.ts";

/** Emitted after the fact has been committed. Listeners must not throw. */
export type ChatEvents = EventEmitter<{
  /** `model` is the chat's own, if it has one. */
  turnEnded: [{ outcome: Outcome; origin: Origin; said: string; model?: string }];
  sessionEnded: [sessionId: string];
  chatMoved: [{ channel: string; from: string; to: string }];
}>;

/** A command that starts an ordinary turn with a note before it, as a skill called by `/name` does. */
export interface Shortcut extends Command {
  note(sessionId: string): string;
}

/** What a feature adds to chats. */
export interface ChatExtension extends Extension {
  commands?: ChatCommand[];
  /** Without an origin: those that anyone may see in a menu. */
  shortcuts?(origin?: Origin): Shortcut[];
  /** Notes to put before what a person has said. It never rejects, and does not take long. */
  turnNotes?(said: string, run: Run): Promise<string[]>;
}

/** What the gateway is built from. */
export interface Core extends Services {
  agent: Agent;
  pairing: Pairing;
  events: ChatEvents;
  extensions: Extensions<ChatExtension>;
}

export const shortcutsOf = ({ extensions }: Core, origin?: Origin): Shortcut[] =>
  extensions.all.flatMap((each) => each.shortcuts?.(origin) ?? []);
