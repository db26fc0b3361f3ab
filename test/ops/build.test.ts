import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { sendJson, serve } from "../support/http.ts";
import { scratch } from "../support/system.ts";

const run = promisify(execFile);
const read = (file) => JSON.parse(readFileSync(file, "utf8"));

/** It loads a chunk only once it gets a line, as Limpet loads a tool at its first use. */
const MAIN = `import { openLog } from "../config/log.ts";
console.log("started");
process.stdin.once("data", async () => {
  const { version, fail } = await import("./late.ts");
  const settings = { home: { logs: "." }, config: { log_level: "info" }, secrets: { mask: String }, onChange() {} };
  await fail().catch((err) => openLog(settings).error({ err }, "Failed"));
  console.log(version);
  process.exit();
});`;

/** The real scripts, launcher and log around a program that is quick to build. */
function smallClone() {
  const root = scratch();
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const parts =
    "package.json scripts src/base src/config/log.ts src/cli/launch.ts src/agent/hook-points.ts channels/contract.ts";
  for (const part of parts.split(" ")) cpSync(part, join(root, part), { recursive: true });
  symlinkSync(realpathSync("node_modules"), join(root, "node_modules"));
  for (const file of ["page.tsx", "page.css", "index.html", "icon.svg"]) write(`src/features/dashboard/ui/${file}`, "");
  write("src/idle-worker.ts", "");
  write("src/cli/main.ts", MAIN);
  write("src/cli/core-chunk.ts", 'import "../config/log.ts";');
  const change = (version) =>
    write(
      "src/cli/late.ts",
      `export const version = "${version}";\nexport async function fail() {\n  throw new Error("no");\n}`,
    );
  change("first");
  function start(script) {
    const child = spawn(process.execPath, [script], { cwd: root });
    const running = { child, output: "", exited: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (running.output += data));
    onTestFinished(() => child.kill() && running.exited);
    return running;
  }
  const build = (...args) => run(process.execPath, ["scripts/build.mjs", ...args], { cwd: root });
  const builds = () => readdirSync(join(root, "dist")).filter((name) => name.startsWith("build-"));
  return { root, write, change, start, build, builds };
}

test("a running program outlasts rebuilds, logs the line in its source, and only the latest build is packed", async () => {
  const { root, change, start, build, builds } = smallClone();
  await build();
  await build("--if-needed");
  expect(builds()).toHaveLength(1);
  const old = start("dist/limpet.js");
  await expect.poll(() => old.output).toBe("started\n");
  for (const version of ["second", "third"]) {
    change(version);
    await build("--if-needed");
  }
  expect(builds()).toHaveLength(3);

  // npm runs `prepare` even with --ignore-scripts, in some versions.
  writeFileSync(join(root, "package.json"), JSON.stringify({ ...read("package.json"), scripts: {} }));
  const [{ files }] = JSON.parse((await run("npm", ["pack", "--dry-run", "--json"], { cwd: root })).stdout);
  const paths = files.map(({ path }) => path).join("\n");
  expect(new Set(paths.match(/build-\d+/g))).toEqual(new Set([readlinkSync(join(root, "dist/current"))]));
  expect(paths).toMatch(/main\.js\.map/);
  expect(paths).not.toMatch(/users/);

  const latest = start("dist/limpet.js");
  for (const { child, exited } of [old, latest]) await (child.stdin.write("go\n") && exited);
  expect([old.output, latest.output]).toEqual(["started\nfirst\n", "started\nthird\n"]);
  for (const line of readFileSync(join(root, "limpet.log"), "utf8").trim().split("\n"))
    expect(JSON.parse(line).err.stack).toContain("at fail (src/cli/late.ts:3:9)");
  expect(existsSync(join(root, "dist/current/compile-cache"))).toBe(!process.version.startsWith("v20."));

  await build();
  expect(builds()).toHaveLength(2);
});

test("npm run dev starts again after a change, and keeps the program running while the build fails", async () => {
  const { write, change, start } = smallClone();
  const dev = start("scripts/dev.mjs");
  const starts = () => dev.output.match(/^started$/gm)?.length;
  await expect.poll(starts).toBe(1);
  write("src/cli/late.ts", "export const = ;");
  await expect.poll(() => dev.output).toContain("The build failed");
  dev.child.stdin.write("go\n");
  await expect.poll(() => dev.output).toContain("first\n");
  change("second");
  await expect.poll(starts).toBe(2);
  dev.child.stdin.write("go\n");
  await expect.poll(() => dev.output).toContain("second\n");
});

test("the audit covers bundled and installed packages, but no tools, and fails if it cannot ask", async () => {
  let affected;
  const registry = await serve(({ url, request, response, body }) => {
    if (!affected || !url.pathname.endsWith("/advisories/bulk")) return sendJson(response, {}, 404);
    const asked = JSON.parse(request.headers["content-encoding"] ? gunzipSync(body) : body);
    const advisory = (id) => [{ id, title: "A flaw", severity: "high", url: "", vulnerable_versions: "*" }];
    sendJson(
      response,
      Object.fromEntries(affected.filter((name) => asked[name]).map((name, id) => [name, advisory(id)])),
    );
  });
  onTestFinished(registry.close);
  const env = { PATH: process.env.PATH, HOME: scratch(), npm_config_registry: registry.url };
  const audit = () => run(process.execPath, ["scripts/audit.mjs"], { env }).catch((failure) => failure);

  expect(await audit()).toMatchObject({ code: 1, stderr: expect.stringContaining("Nothing was audited") });
  affected = ["knip"];
  const { code, stdout } = await audit();
  expect(code).toBeUndefined();
  expect(stdout).toMatch(/^marked@\S+\tbundled\tMIT$/m);
  expect(stdout).toMatch(/^better-sqlite3@\S+\tinstalled\tMIT$/m);
  affected = ["knip", "marked", "better-sqlite3"];
  const failed = await audit();
  expect(failed.code).toBe(1);
  expect(failed.stderr.match(/^[\w-]+(?=@.*A flaw)/gm).sort()).toEqual(["better-sqlite3", "marked"]);
});

test("nothing is both bundled and a dependency, and the packages whose private parts are replaced are pinned", () => {
  const { dependencies } = read("package.json");
  const bundled = read("dist/current/bundled.json");
  expect(Object.keys(dependencies).filter((name) => bundled.includes(`node_modules/${name}`))).toEqual([]);
  for (const name of ["discord.js", "@discordjs/ws"]) expect(dependencies[name]).toMatch(/^[\d.]+$/);
});
