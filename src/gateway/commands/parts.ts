import type { Approvals } from "../approvals.ts";
import type { Channels } from "../channels.ts";
import type { Chats } from "../chats.ts";
import type { GatewayParts } from "../parts.ts";
import type { Queue } from "../queue.ts";
import type { Turns } from "../turns.ts";
import type { ChatCommand } from "./command.ts";

/** What the gateway's own commands can reach. */
export interface CommandParts extends GatewayParts {
  approvals: Approvals;
  channels: Channels;
  chats: Chats;
  queue: Queue;
  turns: Turns;
  all(): ChatCommand[];
}
