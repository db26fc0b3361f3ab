import { once } from "node:events";
import { withOwnSignal } from "../../src/base/abort.ts";

/** One stretch of listening. */
export interface Connection {
  /** Aborts when the stretch is over, for whatever reason. */
  signal: AbortSignal;
  fail(error: unknown): void;
}

/** Runs `open`, then lasts as `Channel.listen` must: resolves as soon as `stop` aborts, rejects on a failure. */
export async function holdConnection(
  stop: AbortSignal,
  open: (connection: Connection) => Promise<void>,
): Promise<void> {
  if (stop.aborted) return;
  await withOwnSignal(stop, async (signal, fail) => {
    const over = once(signal, "abort");
    open({ signal, fail }).catch(fail);
    await over;
    if (!stop.aborted) throw signal.reason;
  });
}
