import { toTimerMs } from "../config/duration.ts";
import { messageOf, rootCause, UserError } from "../config/errors.ts";

/** Gives `work` the time that `web.timeout` allows. A failure names its cause, which `fetch` hides. */
export async function withinTimeout<Result>(
  subject: string,
  timeout: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = AbortSignal.timeout(toTimerMs(timeout));
  try {
    return await work(AbortSignal.any([signal, deadline]));
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) throw new UserError(`${subject} took longer than ${timeout} (web.timeout).`);
    const cause = rootCause(error);
    throw cause instanceof UserError ? cause : new UserError(`${subject} failed: ${messageOf(cause)}`);
  }
}
