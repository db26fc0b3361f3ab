import { utimesSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openApp } from "../../src/app/app.ts";
import { followFiles } from "../../src/app/follow.ts";
import { makeSettings } from "../support/settings.ts";

test("a file that an editor has emptied is taken up only if it stays empty", async () => {
  const settings = makeSettings({ timezone: "Asia/Tokyo" });
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const reload = followFiles({ settings, log: console }, controller.signal);
  writeFileSync(settings.home.config, "");
  // Ahead of now, so that a slow machine cannot make the save look finished.
  utimesSync(settings.home.config, new Date(), new Date(Date.now() + 900));
  reload();
  expect(settings.config.timezone).toBe("Asia/Tokyo");
  await expect.poll(() => settings.config.timezone).not.toBe("Asia/Tokyo");
});

test("a bad edit that cannot be reported, since the store takes no write, does not end the gateway", () => {
  const settings = makeSettings({ timezone: "Asia/Tokyo" });
  const [app, controller] = [openApp(settings, []), new AbortController()];
  onTestFinished(() => {
    controller.abort();
    return app.close();
  });
  const reload = followFiles(app, controller.signal);
  app.store.db.sqlite.pragma("query_only = ON");
  writeFileSync(settings.home.config, "timezone: [");
  expect(reload).not.toThrow();
  expect(settings.config.timezone).toBe("Asia/Tokyo");
});
