import { pause } from "../src/base/abort.ts";
import { backoffMs } from "../src/base/retry.ts";
import { ChannelError } from "./contract.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 300_000;

/** Repeats a request that no outbox row stands behind, for as long as its failures may pass. */
export async function retrying<Result>(
  signal: AbortSignal,
  request: () => Promise<Result>,
  onWait?: (waitMs: number, error: ChannelError) => void,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof ChannelError) || error.failure !== "transient") throw error;
      const waitMs = Math.max(error.retryAfterMs ?? 0, backoffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS));
      onWait?.(waitMs, error);
      await pause(waitMs, signal);
    }
  }
}
