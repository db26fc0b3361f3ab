import { withOwnSignal } from "../base/abort.ts";
import { UserError } from "../base/errors.ts";
import type { Settings } from "../config/settings.ts";
import { say } from "./messages.ts";

/** Ends work that has lost a right. What it had read by then must not be shown. */
export class RightsLost extends UserError {
  constructor() {
    super(say.rightsLost());
  }
}

/** Stops `work` as soon as a change of the settings takes away a right that it began with. */
export function whileAllowed<Result>(
  settings: Settings,
  isAllowed: () => boolean,
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return withOwnSignal(parent, (signal, abort) => {
    const check = (): void => void (isAllowed() || abort(new RightsLost()));
    const stopChecking = settings.onChange(check);
    check();
    return work(signal).finally(stopChecking);
  });
}
