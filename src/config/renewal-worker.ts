// Renews one login, in a process of its own: see renewal.ts.
import { json } from "node:stream/consumers";
import { codeOf, messageOf, rootCause } from "../base/errors.ts";
import { useProxies } from "../base/proxy.ts";
import { readLogin, saveLogin, withLoginLocked } from "./logins.ts";
import type { RenewalFailure, RenewalJob } from "./renewal.ts";

const ANSWER_MS = 60_000;

async function exchange({ file, url, headers, form }: RenewalJob): Promise<RenewalFailure | undefined> {
  const login = readLogin(file);
  // Another process has renewed it, or signed out.
  if (login.tokens?.refresh_token !== form.refresh_token) return undefined;
  // A full disk must show before the old token is spent.
  saveLogin(file, login);
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: new URLSearchParams(form),
    redirect: "manual",
    signal: AbortSignal.timeout(ANSWER_MS),
  });
  const body = await response.text();
  const tokens = response.ok && body.trimStart().startsWith("{") ? JSON.parse(body) : {};
  if (typeof tokens.access_token !== "string") return { status: response.ok ? 502 : response.status, body };
  const refresh_token = tokens.refresh_token || form.refresh_token;
  saveLogin(file, { ...login, tokens: { ...login.tokens, ...tokens, refresh_token }, issuedMs: Date.now() });
  return undefined;
}

// A service manager asks every process of the service to stop.
process.on("SIGTERM", () => {});
const job = (await json(process.stdin)) as RenewalJob;
useProxies(job.proxies);
const failure = await withLoginLocked(job.file, () => exchange(job)).catch((error: unknown) => {
  const cause = rootCause(error);
  return { body: codeOf(cause) ?? messageOf(cause) };
});
process.stdout.write(JSON.stringify({ failure }), () => process.exit());
