import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { WITHOUT_GITHUB } from "./test/support/git.ts";

export default defineConfig({
  // Prompts and migrations are imported as text, as in the build.
  plugins: [
    {
      name: "text",
      load: (id) => (/\.(md|sql)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
    },
  ],
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    env: WITHOUT_GITHUB,
    maxWorkers: 2,
    // Generous, since they only bound a failure: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 25 } },
  },
});
