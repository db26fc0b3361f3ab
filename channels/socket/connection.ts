import { once } from "node:events";

/** One stretch of listening. */
export interface Connection {
  /** Aborts when the stretch is over, for whatever reason. */
  signal: AbortSignal;
  fail(error: unknown): void;
}

/** Runs `open`, then lasts as `Channel.listen` must: resolves as soon as `signal` aborts, rejects on a failure. */
export async function holdConnection(
  signal: AbortSignal,
  open: (connection: Connection) => Promise<void>,
): Promise<void> {
  if (signal.aborted) return;
  const lost = new AbortController();
  const connection = { signal: AbortSignal.any([signal, lost.signal]), fail: (error: unknown) => lost.abort(error) };
  const over = once(connection.signal, "abort");
  open(connection).catch(connection.fail);
  await over;
  if (!signal.aborted) throw lost.signal.reason;
}
