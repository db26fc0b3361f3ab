import { utimesSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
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
