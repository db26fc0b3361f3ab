// Starts Chromium on the owners' profile, and keeps what Chromium itself would lose.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { BrowserContext, Cookie } from "playwright-core";
import { FLAGS, PREFERENCES } from "./flags.ts";

const [playwright = "", program, profile = ""] = process.argv.slice(2);
const COOKIES = join(profile, "cookies.json");
export const VIEWPORT = { width: 1280, height: 800 };
let saved = "";

export async function launch(proxyPort: number): Promise<BrowserContext> {
  // Short of memory, the kernel then ends the browser before the gateway.
  writeFileSync("/proc/self/oom_score_adj", "1000");
  // A lock names a process id, which means nothing in a new sandbox. A home has only one gateway.
  rmSync(join(profile, "SingletonLock"), { force: true });
  const preferences = join(profile, "Default", "Preferences");
  mkdirSync(join(profile, "Default"), { recursive: true });
  if (!existsSync(preferences)) writeFileSync(preferences, JSON.stringify(PREFERENCES));
  // `import()` would take a third more memory.
  const { chromium }: typeof import("playwright-core") = createRequire(import.meta.url)(playwright);
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: program,
    args: FLAGS,
    ignoreDefaultArgs: ["--disable-popup-blocking"],
    chromiumSandbox: true,
    proxy: { server: `http://127.0.0.1:${proxyPort}`, bypass: "<-loopback>" },
    viewport: VIEWPORT,
    timeout: 90_000,
  });
  await restoreCookies(context);
  return context;
}

/** Chromium drops session cookies when it ends, and after a kill the fresh ones too. Many logins are just those. */
export async function saveCookies(context: BrowserContext): Promise<void> {
  const cookies = JSON.stringify(await context.cookies());
  if (cookies === saved) return;
  writeFileSync(`${COOKIES}.new`, cookies, { mode: 0o600, flush: true });
  renameSync(`${COOKIES}.new`, COOKIES);
  saved = cookies;
}

async function restoreCookies(context: BrowserContext): Promise<void> {
  if (!existsSync(COOKIES)) return;
  const keyOf = ({ name, domain, path }: Cookie): string => JSON.stringify([name, domain, path]);
  const present = new Set((await context.cookies()).map(keyOf));
  const lost = (JSON.parse(readFileSync(COOKIES, "utf8")) as Cookie[]).filter((cookie) => !present.has(keyOf(cookie)));
  // One by one, so that a cookie which Chromium no longer takes costs no other.
  await Promise.allSettled(lost.map((cookie) => context.addCookies([cookie])));
}
