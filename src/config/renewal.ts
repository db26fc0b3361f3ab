import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { builtFile } from "../base/build.ts";
import type { Proxies } from "../base/proxy.ts";
import { proxiesOf } from "./proxy.ts";
import type { Settings } from "./settings.ts";

/** A request for new tokens, whose answer is to be stored in `file`. */
export interface Renewal {
  file: string;
  url: string;
  headers?: Record<string, string>;
  form: Record<string, string>;
}

export type RenewalJob = Renewal & { proxies: Proxies };

/** What the issuer answered in place of tokens. With no status, `body` says what else went wrong, or is empty if it was cut off. */
export interface RenewalFailure {
  status?: number;
  body: string;
}

const underWay = new Map<string, Promise<RenewalFailure | undefined>>();

/**
 * A refresh token works once, so its successor must be stored whatever becomes of this process. One of its own does
 * that, and outlives a kill of ours. Whoever asks meanwhile shares the result.
 */
export function renew(settings: Settings, renewal: Renewal): Promise<RenewalFailure | undefined> {
  const key = `${renewal.file} ${renewal.form.refresh_token}`;
  const outcome =
    underWay.get(key) ?? runWorker({ ...renewal, proxies: proxiesOf(settings) }).finally(() => underWay.delete(key));
  underWay.set(key, outcome);
  return outcome;
}

async function runWorker(job: RenewalJob): Promise<RenewalFailure | undefined> {
  const child = spawn(process.execPath, [builtFile("renewal-worker.js")], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  let problem = "";
  child.on("error", ({ message }) => {
    problem = message;
  });
  child.stdin.on("error", () => {}).end(JSON.stringify(job));
  const output = await text(child.stdout);
  return output ? JSON.parse(output).failure : { body: problem };
}
