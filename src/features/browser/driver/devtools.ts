// What takes Chromium's own protocol, since Playwright falls short.

import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Page } from "playwright-core";

const CLOSE_TRIES = 10;
const sessions = new WeakMap<Page, CDPSession>();

/** Stops the main frame from going where it may not. Playwright's routing does not see the hops of a redirect. */
export async function screenNavigations(page: Page, mayGoTo: (url: string) => boolean): Promise<void> {
  const session = await page.context().newCDPSession(page);
  sessions.set(page, session);
  const { frameTree } = await session.send("Page.getFrameTree");
  session.on("Fetch.requestPaused", ({ requestId, request, frameId }) => {
    const isAllowed = frameId !== frameTree.frame.id || mayGoTo(request.url + (request.urlFragment ?? ""));
    const sent = isAllowed
      ? session.send("Fetch.continueRequest", { requestId })
      : session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    sent.catch(() => {});
  });
  await session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
}

/** Chromium forgets a request to close that meets a navigation, and Playwright asks only once. */
export async function closePage(page: Page): Promise<void> {
  const closing = page.close();
  for (let tries = 0; tries < CLOSE_TRIES; tries++) {
    await Promise.race([closing, sleep(1000)]);
    if (page.isClosed()) return;
    sessions
      .get(page)
      ?.send("Page.close")
      .catch(() => {});
  }
}
