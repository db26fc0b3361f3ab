import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openApp, rulesOf } from "../../src/app/app.ts";
import type { App } from "../../src/app/feature.ts";
import { homeAt } from "../../src/config/home.ts";
import { Settings } from "../../src/config/settings.ts";
import { FEATURES } from "../../src/features/index.ts";

export const { signal } = new AbortController();

export async function inNewHome<Result>(config: object, work: (app: App) => Promise<Result>): Promise<Result> {
  const home = homeAt(mkdtempSync(join(tmpdir(), "limpet-recall-")));
  writeFileSync(home.config, JSON.stringify({ timezone: "UTC", ...config }));
  const app = openApp(new Settings(home, rulesOf(FEATURES)), FEATURES, { from: "warn" });
  try {
    return await work(app);
  } finally {
    await app.close();
    rmSync(home.root, { recursive: true });
  }
}
