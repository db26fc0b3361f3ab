import { unlessAborted, withDeadline } from "../../base/abort.ts";
import { toMs } from "../../base/duration.ts";
import { messageOf, rootCause, UserError } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import { say } from "./messages.ts";

/** Gives `work` the time that `web.timeout` allows. A failure names its cause, which `fetch` hides. */
export async function withinTimeout<Result>(
  subject: Text,
  timeout: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const overdue = (): Error => new UserError(say.overdue({ subject, timeout }));
  try {
    return await withDeadline(signal, toMs(timeout), overdue, (bounded) => unlessAborted(work(bounded), bounded));
  } catch (error) {
    signal.throwIfAborted();
    const cause = rootCause(error);
    throw cause instanceof UserError ? cause : new UserError(say.failed({ subject, cause: messageOf(cause) }));
  }
}
