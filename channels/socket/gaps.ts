import { DAY_MS } from "../../src/base/duration.ts";
import { asDuration, asTime, asZone, type Message } from "../../src/base/messages.ts";
import type { Host } from "../contract.ts";
import { say } from "../messages.ts";

const KEY = "listening at";
const NOTE_EVERY_MS = 60_000;
/** Where messages are kept for a day or more. A gap may then seem this much longer than it was. */
const NOTE_SELDOM_MS = 3_600_000;
/** A restart or an upgrade takes less. */
const SHORT_GAP_MS = 5 * 60_000;

interface Options {
  /** How long the platform keeps a message for a bot that is away. */
  keptMs?: number;
  /** Gets a sentence on the gap. By default the owner is warned. */
  tell?(gap: Message): void;
}

/** Call once connected. Until `signal` aborts it notes that Limpet listens, and tells once of each time that it did not. */
export function watchGaps(host: Host, signal: AbortSignal, options: Options = {}): void {
  const { keptMs = SHORT_GAP_MS, tell = (gap) => host.warn(say.sendAgain({ gap })) } = options;
  // Each time, since a machine may sleep without the connection failing first.
  function note(): void {
    try {
      const lastMs = Number(host.state.get(KEY) ?? Date.now());
      host.state.set(KEY, String(Date.now()));
      if (Date.now() - lastMs <= keptMs) return;
      const [length, start] = [asDuration(Date.now() - lastMs), asTime(lastMs, "UTC")];
      tell(say.gap({ length, start, zone: asZone("UTC") }));
    } catch (error) {
      host.log.debug({ err: error }, "Could not note that the channel is connected");
    }
  }
  if (signal.aborted) return;
  note();
  const timer = setInterval(note, keptMs < DAY_MS ? NOTE_EVERY_MS : NOTE_SELDOM_MS).unref();
  signal.addEventListener("abort", () => clearInterval(timer));
}
