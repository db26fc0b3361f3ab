// What the hosted back ends share.

import { addAbortListener } from "node:events";
import { basename } from "node:path";
import { isPrivate } from "../../../access/policy.ts";
import { unlessAborted } from "../../../base/abort.ts";
import { UserError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import type { Settings } from "../../../config/settings.ts";
import type { BackendContext } from "../backend.ts";
import { say } from "../messages.ts";
import { GRACE_MS } from "../spawn.ts";

/** The same at each start, and different for each profile and audience: a machine has no walls inside. */
export function machineName({ settings, audience }: BackendContext, chosen: string | undefined): string {
  const profile = basename(settings.home.root).replace(/[^\w-]/g, "");
  const name = chosen ?? `limpet-${profile}`.replace(/^limpet-limpet$/, "limpet").slice(0, 48);
  return isPrivate(audience) ? name : `${name.slice(0, 40)}-${sha256(`${name} ${audience}`).slice(0, 16)}`;
}

export function credential(settings: Settings, name: string): string {
  const value = settings.variable(name);
  if (!value) throw new UserError(say.notSet({ name }));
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
