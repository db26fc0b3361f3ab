import type { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Command } from "../../channels/contract.ts";
import type { Pairing } from "../access/pairing.ts";
import type { People } from "../access/people.ts";
import type { Agent } from "../agent/agent.ts";
import type { Outcome } from "../agent/run.ts";
import type { Run } from "../agent/tool.ts";
import type { Settings } from "../config/settings.ts";
import type { FireHook } from "../features/hooks/points.ts";
import type { Models } from "../models/models.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Origin } from "../store/origin.ts";
import type { Store } from "../store/store.ts";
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

/** What the gateway is built from. */
export interface GatewayParts {
  settings: Settings;
  store: Store;
  log: Logger;
  agent: Agent;
  models: Models;
  people: People;
  pairing: Pairing;
  outbox: Outbox;
  events: ChatEvents;
  fireHook: FireHook;
  /** Chat commands besides the gateway's own. */
  commands: ChatCommand[];
  /** Without an origin: those that anyone may see in a menu. */
  shortcuts(origin?: Origin): Shortcut[];
  /** Notes to add to a turn, from what was said before. It never rejects, and does not take long. */
  recall(said: string, run: Run): Promise<{ notes: string[]; outside: boolean }>;
  /** Writes a file where the model's tools can read it. */
  saveFile(path: string, data: Buffer, signal: AbortSignal): Promise<void>;
}
