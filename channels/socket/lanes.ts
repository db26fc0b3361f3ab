import type { Logger } from "pino";
import { retrying } from "../retry.ts";
import type { Connection } from "./connection.ts";
import type { Cursors, Mark } from "./cursors.ts";

/** The most that live messages wait on the pauses between tries at a history that fails. */
const MAX_HOLD_MS = 1_000;
/** The most that they wait on a history that is silent. */
const MAX_SILENCE_MS = 3_000;
const NOTE_EVERY_MS = 3_600_000;

export interface Arrival {
  /** Absent for what is not in the history, such as an edit or a button press. */
  mark?: Mark;
  /** Hands it to the host. */
  store(): void | Promise<void>;
}

interface Lane {
  tail: Promise<void>;
  /** Its history is still unread, so a live message must not move a cursor past it. */
  behind: boolean;
}

/** A queue per chat, for one connection: first what the chat's history holds past the cursors, then live events. */
export class Lanes {
  readonly #lanes = new Map<string, Lane>();
  #listed = false;
  #tickedMs = Date.now();

  constructor(
    private readonly connection: Connection,
    private readonly cursors: Cursors,
    /** Yields what was missed, oldest first. */
    private readonly readMissed: (chat: string) => AsyncIterable<Arrival>,
    private readonly log: Logger,
  ) {
    const timer = setInterval(() => this.#noteCaughtUp(), NOTE_EVERY_MS).unref();
    connection.signal.addEventListener("abort", () => clearInterval(timer));
  }

  catchUp(chats: string[]): void {
    for (const chat of chats) this.#lane(chat);
  }

  /** Says that every chat in which something may have been missed has been named to `catchUp`. */
  allListed(): void {
    this.#listed = true;
  }

  push(chat: string, arrival: Arrival): void {
    const lane = this.#lane(chat);
    lane.tail = lane.tail.then(() => this.#take(arrival, !lane.behind));
  }

  /** As of the tick before: this one may follow a sleep that the connection has not yet noticed. */
  #noteCaughtUp(): void {
    try {
      if (![...this.#lanes.values()].some(({ behind }) => behind)) this.cursors.noteCaughtUp(this.#tickedMs);
    } catch (err) {
      this.log.debug({ err }, "Could not note that the channel has caught up");
    }
    this.#tickedMs = Date.now();
  }

  #lane(chat: string): Lane {
    const known = this.#lanes.get(chat);
    if (known) return known;
    const lane = { tail: Promise.resolve(), behind: !this.#listed };
    if (lane.behind) lane.tail = new Promise((release) => void this.#backfill(chat, lane, release).then(release));
    this.#lanes.set(chat, lane);
    return lane;
  }

  /** A message that cannot be stored ends the connection, so that no later one moves the cursor past it. */
  async #take({ mark, store }: Arrival, advance: boolean): Promise<void> {
    const { signal, fail } = this.connection;
    try {
      if (!signal.aborted) await store();
      if (!signal.aborted && mark && advance) this.cursors.advance(mark);
    } catch (error) {
      fail(error);
    }
  }

  /** `release` lets live messages pass while the history is still being tried. */
  async #backfill(chat: string, lane: Lane, release: () => void): Promise<void> {
    const { signal } = this.connection;
    const silence = setTimeout(release, MAX_SILENCE_MS).unref();
    let waitedMs = 0;
    const read = async () => {
      for await (const arrival of this.readMissed(chat)) {
        await this.#take(arrival, true);
        silence.refresh();
      }
    };
    await retrying(signal, read, (waitMs) => {
      waitedMs += waitMs;
      if (waitedMs > MAX_HOLD_MS) release();
    }).catch((err) => this.log.debug({ chat, err }, "Could not read missed messages"));
    clearTimeout(silence);
    lane.behind = false;
  }
}
