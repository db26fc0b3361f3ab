import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { environmentOf, startLimpet } from "../support/limpet.ts";
import { scratch } from "../support/system.ts";

const run = promisify(execFile);
const BINDING = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

// It needs the npm registry, so outside CI it runs only when asked.
test.runIf(process.env.CI === "true")(
  "the tarball installs outside the checkout and answers",
  { timeout: 600_000 },
  async () => {
    // Packing builds, and other tests are using the checkout's build.
    const [source, prefix] = [scratch(), scratch()];
    for (const name of readdirSync(".").filter((each) => !["node_modules", "dist", ".git"].includes(each)))
      cpSync(name, join(source, name), { recursive: true });
    symlinkSync(realpathSync("node_modules"), join(source, "node_modules"));
    const tarball = join(source, (await run("npm", ["pack", "--silent"], { cwd: source })).stdout.trim());
    await run("npm", ["install", "-g", "--prefix", prefix, "--ignore-scripts", "--prefer-offline", tarball], {
      cwd: prefix,
    });
    // Compiling SQLite again would take minutes.
    const installed = join(prefix, "lib/node_modules/limpet");
    cpSync(BINDING, join(installed, BINDING));
    expect(["src", "test", "node_modules/vitest"].filter((name) => existsSync(join(installed, name)))).toEqual([]);

    const { home } = await startLimpet({ script: ["Hello from the tarball."], start: false });
    const limpet = (...args) => run(join(prefix, "bin/limpet"), args, { cwd: prefix, env: environmentOf(home) });
    expect((await limpet("chat", "-q", "Hi")).stdout).toBe("Hello from the tarball.\n");
    expect((await limpet("skills", "list")).stdout).toContain("configure-limpet");
    // Help loads every command, and so finds a package that is only a development dependency.
    expect((await limpet("--help")).stdout).toContain("backup");
  },
);
