import { DAY_MS } from "../../src/base/duration.ts";
import type { Host } from "../contract.ts";

/** How far before an outage a stream without a cursor is read. The bot may be new to a chat with a long past. */
const MAX_LOOK_BACK_MS = 7 * DAY_MS;

/** A message's place in a stream, which is a chat or a thread. Later messages have higher positions. */
export interface Mark {
  stream: string;
  position: bigint;
}

/** How far each stream has been read. It survives a restart. */
export class Cursors {
  readonly #start: bigint;

  constructor(
    private readonly state: Host["state"],
    positionAt: (timeMs: number) => bigint,
  ) {
    if (!state.get("firstStartMs")) state.set("firstStartMs", String(Date.now()));
    if (!state.get("caughtUpMs")) this.noteCaughtUp(Date.now());
    const lookBackMs = Number(state.get("caughtUpMs")) - MAX_LOOK_BACK_MS;
    this.#start = positionAt(Math.max(Number(state.get("firstStartMs")), lookBackMs));
  }

  /** Says that nothing from before this time is still to be read. */
  noteCaughtUp(timeMs: number): void {
    this.state.set("caughtUpMs", String(timeMs));
  }

  /** The position after which messages are new. */
  of(stream: string): bigint {
    return BigInt(this.state.get(`cursor:${stream}`) ?? this.#start);
  }

  /** A stream's first message sets its cursor even if it seems older than the start: the two clocks may differ. */
  advance({ stream, position }: Mark): void {
    const key = `cursor:${stream}`;
    if (position > BigInt(this.state.get(key) ?? -1)) this.state.set(key, String(position));
  }
}
