import type { Approvals } from "../approvals.ts";
import type { Channels } from "../channels.ts";
import type { Chats } from "../chats.ts";
import type { Core } from "../core.ts";
import type { Queue } from "../queue.ts";
import type { Turns } from "../turns.ts";
import type { ChatCommand } from "./command.ts";

/** What the gateway's own commands can reach. */
export interface CommandParts extends Core {
  approvals: Approvals;
  channels: Channels;
  chats: Chats;
  queue: Queue;
  turns: Turns;
  all(): ChatCommand[];
}
