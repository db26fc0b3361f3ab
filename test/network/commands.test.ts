// What commands may reach, in a real sandbox. `web.allow_private` makes a loopback server count as a public one.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { showSetting } from "../../src/config/show.ts";
import { CommandKeeper } from "../../src/features/shell/network/keeper.ts";
import { tenantOf } from "../../src/features/shell/tenant.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeSandbox } from "../shell/support.ts";
import { serve } from "../support/http.ts";
import { limpet } from "../support/limpet.ts";
import { makeRun, makeSettings, settingsOf, writeHome } from "../support/settings.ts";
import { missing } from "../support/system.ts";

const KEY = "the-real-key-0123456789";

async function open(terminal = {}, list = "allow_private") {
  const seen = [];
  const { url, close, server } = await serve(({ request, response }) => {
    seen.push(request.headers.authorization);
    if (request.url === "/stream") response.write("first");
    else response.end("served");
  });
  onTestFinished(close);
  const { host } = new URL(url);
  const { exec, settings } = makeSandbox(terminal, { KEY });
  settings.change([[["web", list], [host]]]);
  const runOf = (more = {}) => makeRun({ settings, ...more });
  const inRun = (command, run = runOf(), more = {}) => exec(command, { ...tenantOf(run), ...more });
  return { url, host, seen, server, settings, runOf, inRun };
}

describe.skipIf(missing("bwrap"))("a command", () => {
  test("asks for a new host, and its time-out stands still meanwhile", async () => {
    const { url, host, runOf, inRun } = await open();
    const asked = [];
    const run = runOf({
      ask: (request) => setTimeout(4500, asked.push(request)).then(() => run.reach.noteApproved(request.covers)),
    });
    await inRun("true");
    const result = await inRun(`curl -s ${url} ${url}`, run, { timeoutMs: 4000 });
    expect(result).toMatchObject({ output: "servedserved", hints: [`[Reached: ${host}]`] });
    expect(asked).toMatchObject([{ covers: `host ${host}` }]);
    expect(run.holdsOutsideText()).toBe(true);
  });

  test("is asked about no further host after a no", async () => {
    const { host, runOf, inRun, seen } = await open();
    let questions = 0;
    const run = runOf({ ask: () => Promise.reject(new Error(`No ${++questions}.`)) });
    const { hints } = await inRun(
      `curl -sZ http://${host} --noproxy '' http://${host.replace(/.*:/, "localhost:")}`,
      run,
    );
    expect(hints.map(String)).toEqual(
      Array(2).fill(expect.stringMatching(/was not reached.*web.trusted_hosts. No 1.$/)),
    );
    expect(seen).toEqual([]);
  });

  test("reaches a named host unasked, any public one when filtered, and no private one either way", async () => {
    const { url, settings, runOf, inRun } = await open();
    const named = runOf();
    named.reach.noteTyped(`Look at ${url}/page`);
    expect((await inRun(`curl -s ${url}`, named)).output).toBe("served");
    settings.change([[["terminal", "network"], "filtered"]]);
    expect((await inRun(`node -e "http.get('${url}', (r) => r.pipe(process.stdout))"`)).output).toBe("served");
    settings.change([[["web", "allow_private"], []]]);
    expect((await inRun(`curl -s --noproxy '' ${url}`, named)).output).toContain("not a public address");
  });

  test("reaches a trusted host unmarked, with its key, but not from an untrusted group", async () => {
    const { url, host, seen, settings, runOf, inRun } = await open({ env: ["KEY"] }, "trusted_hosts");
    settings.change([[["terminal", "credentials", "KEY"], [host]]]);
    const command = `echo $KEY | rev; curl -s -H "Authorization: Bearer limpet_KEY_placeholder" --noproxy '' ${url}`;
    const run = runOf();
    expect((await inRun(command, run)).output).toBe("redlohecalp_YEK_tepmil\nserved");
    expect(run.holdsOutsideText()).toBe(false);
    const group = runOf({ origin: { ...TERMINAL_ORIGIN, audience: "group:a:1" } });
    expect((await inRun(command, group)).output).toMatch(/^\n.*not a public address/);
    expect(seen).toEqual([`Bearer ${KEY}`]);
  });

  test("that has detached marks the next one, and is cut off when its host leaves the list", async () => {
    const { url, seen, server, settings, runOf, inRun } = await open({ network: "filtered" });
    await inRun(`(until [ -e go ]; do sleep 0.05; done; curl -sN ${url}/stream >got) >/dev/null 2>&1 &`);
    writeFileSync(join(settings.home.files, "go"), "");
    await expect.poll(() => seen).toHaveLength(1);
    const next = runOf();
    const earlier = await inRun("until [ -s got ]; do sleep 0.05; done; cat got", next);
    expect([earlier.output, next.holdsOutsideText()]).toEqual(["first", true]);
    settings.change([[["web", "allow_private"], []]]);
    await expect.poll(() => new Promise((done) => server.getConnections((_, count) => done(count)))).toBe(0);
  });

  test("reaches its own servers on localhost", async () => {
    const { inRun } = await open();
    const script = `http.createServer((_, r) => r.end("mine")).listen(8000, async () => {
      console.log(await (await fetch("http://localhost:8000")).text()); process.exit() })`;
    expect((await inRun(`node -e '${script}'`)).output).toBe("mine\n");
  });
});

test("package indexes need no yes, and keys go only to sandboxes that were given them", async () => {
  const settings = makeSettings({ terminal: { credentials: { KEY: ["api.far.test"] } } }, { KEY });
  const keeperWith = (variables) => new CommandKeeper(settings, pino(), { audience: "group:a:1" }, variables);
  const admit = (host) => keeperWith([]).admit(new URL(`https://${host}`));
  for (const host of ["pypi.org", "registry.npmjs.org"]) await expect(admit(host)).resolves.toBeUndefined();
  for (const host of ["upload.pypi.org", "pypi.org:8443", "pypi.org.far.test", "api.far.test"])
    await expect(admit(host)).rejects.toThrow("Nobody can be asked");
  const keysAt = (host, variables) => keeperWith(variables).credentialsFor(new URL(`https://${host}`));
  expect(keysAt("api.far.test", ["KEY"])).toMatchObject([{ value: KEY }]);
  expect([keysAt("api.far.test", []), keysAt("www.api.far.test", ["KEY"])]).toEqual([[], []]);
});

test("choosing a sandbox that cannot filter says that it has no network", async () => {
  const home = writeHome();
  expect((await limpet(home, ["config", "set", "terminal.backend", "docker"])).stderr).toContain("commands have none");
  expect((await limpet(home, ["config", "set", "terminal.network", "true"])).stderr).toBe("");
});

test.each(["api.far.test", "[api.far.test]"])("a credential's hosts, set as %s, are no secret", async (hosts) => {
  const home = writeHome({}, { GH_TOKEN: KEY });
  await limpet(home, ["config", "set", "terminal.credentials.GH_TOKEN", hosts]);
  const settings = settingsOf(home);
  expect(settings.config.terminal.credentials).toEqual({ GH_TOKEN: ["api.far.test"] });
  expect(settings.secrets.mask("api.far.test")).toBe("api.far.test");
  expect(showSetting(settings, ["terminal"])).toContain("api.far.test");
});
