import { unlessAborted, withDeadline } from "../config/abort.ts";
import { toMs } from "../config/duration.ts";
import { messageOf, rootCause, UserError } from "../config/errors.ts";

/** Gives `work` the time that `web.timeout` allows. A failure names its cause, which `fetch` hides. */
export async function withinTimeout<Result>(
  subject: string,
  timeout: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const overdue = (): Error => new UserError(`${subject} took longer than ${timeout} (web.timeout).`);
  try {
    return await withDeadline(signal, toMs(timeout), overdue, (bounded) => unlessAborted(work(bounded), bounded));
  } catch (error) {
    signal.throwIfAborted();
    const cause = rootCause(error);
    throw cause instanceof UserError ? cause : new UserError(`${subject} failed: ${messageOf(cause)}`);
  }
}
