// What the hosted back ends share.
import { addAbortListener } from "node:events";
import { basename } from "node:path";
import { unlessAborted } from "../../../base/abort.ts";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { GRACE_MS } from "../spawn.ts";

/** The same at each start, and different for each profile. */
export const machineName = ({ home }: Settings): string =>
  `limpet-${basename(home.root).replace(/[^\w-]/g, "")}`.replace(/^limpet-limpet$/, "limpet").slice(0, 48);

export function credential(settings: Settings, name: string): string {
  const value = settings.variable(name);
  if (!value) throw new UserError(`${name} is not set.`);
  return value;
}

/** After an abort, `work` has a moment to cancel the command over the network. A silent service holds up nothing. */
export async function withGrace<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  const overdue = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const following = addAbortListener(signal, () => {
    timer = setTimeout(() => overdue.abort(signal.reason), GRACE_MS);
  });
  try {
    return await unlessAborted(work, overdue.signal);
  } finally {
    following[Symbol.dispose]();
    clearTimeout(timer);
  }
}
