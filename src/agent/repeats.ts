import { createHash } from "node:crypto";
import type { ToolCall } from "../store/messages.ts";

const WINDOW = 10;
export const WARN_AT_REPEATS = 3;
export const HALT_AT_REPEATS = 5;

/** Notices a model that goes in circles, also when it alternates between two calls. */
export class Repeats {
  private recent: string[] = [];

  /** How often this call has lately had this result, this time included. */
  count(call: ToolCall, result: string): number {
    const digest = createHash("sha1").update(`${call.name}\n${call.arguments}\n${result}`).digest("base64");
    this.recent = [...this.recent, digest].slice(-WINDOW);
    return this.recent.filter((each) => each === digest).length;
  }
}
