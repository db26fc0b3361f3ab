import { sha256 } from "../base/files.ts";
import type { ToolCall } from "../store/transcript.ts";

export const WARN_AT_REPEATS = 3;
export const HALT_AT_REPEATS = 5;

/** Notices a model that goes in circles, through any number of calls. */
export class Repeats {
  private readonly seen = new Set<string>();
  private readonly sinceNews = new Map<string, number>();

  /** How often this call has had this result with nothing new in between, this time included. */
  count(call: ToolCall, result: string): number {
    const digest = sha256(`${call.name}\n${call.arguments}\n${result}`);
    if (!this.seen.has(digest)) {
      this.seen.add(digest);
      this.sinceNews.clear();
      return 1;
    }
    const count = (this.sinceNews.get(digest) ?? 1) + 1;
    this.sinceNews.set(digest, count);
    return count;
  }
}
