// What a command costs in the lasting sandbox, beside the release that started bubblewrap anew for each.

import { execSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { pino } from "pino";
import { rulesOf } from "../../src/app/app.ts";
import { completeHome, type Home, homeAt } from "../../src/config/home.ts";
import { Settings } from "../../src/config/settings.ts";
import { FEATURES } from "../../src/features/index.ts";
import { Sandbox } from "../../src/features/shell/sandbox.ts";

const RELEASE = "e9e76ce";
const ROUNDS = 101;

interface Version {
  Sandbox: typeof Sandbox;
  settingsOf(home: Home): Settings;
}

async function loadRelease(): Promise<Version> {
  const folder = resolve("dist/release");
  execSync(`mkdir -p dist/release && git archive ${RELEASE} | tar -x -C dist/release`);
  const contents = `export { Sandbox } from "./src/sandbox/sandbox.ts";
    import { Settings } from "./src/config/settings.ts";
    export const settingsOf = (home) => new Settings(home);`;
  const outfile = join(folder, "bundle.mjs");
  await build({
    stdin: { contents, resolveDir: folder },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    loader: { ".md": "text", ".sql": "text" },
  });
  return import(outfile).finally(() => rmSync(folder, { recursive: true }));
}

const now: Version = { Sandbox, settingsOf: (home) => new Settings(home, rulesOf(FEATURES)) };
const subjects = Object.entries({ [RELEASE]: await loadRelease(), now }).map(([name, made]) => {
  const home = homeAt(mkdtempSync(join(tmpdir(), "limpet-command-")));
  completeHome(home);
  writeFileSync(home.config, "");
  const sandbox = new made.Sandbox(made.settingsOf(home), pino({ level: "silent" }), () => []);
  return { name, home, sandbox, times: [] as number[] };
});

// In turns, so that other work on the machine slows both alike.
for (let round = 0; round <= ROUNDS; round++)
  for (const { sandbox, times } of subjects) {
    const startMs = performance.now();
    const { signal } = new AbortController();
    const { output } = await sandbox.exec("echo hello", { signal, audience: "private", timeoutMs: 60_000 });
    times.push(performance.now() - startMs);
    if (output !== "hello\n") throw new Error(output);
  }

for (const { name, home, sandbox, times } of subjects) {
  const [first, ...later] = times;
  const median = later.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
  console.log(`${name}: first command ${first?.toFixed(0)} ms, later ones ${median?.toFixed(1)} ms`);
  await sandbox.close();
  rmSync(home.root, { recursive: true });
}
