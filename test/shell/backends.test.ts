// What is particular to one back end. contract.test.ts has what they share.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { importExtra, installExtra } from "../../src/config/extras.ts";
import { homeAt } from "../../src/config/home.ts";
import { seatbeltArguments } from "../../src/features/shell/backends/seatbelt.ts";
import { serve } from "../support/http.ts";
import { missing, scratch } from "../support/system.ts";
import { freePort, startDaytona, startModal } from "./machines.ts";
import { makeSandbox, signal, stubVariable } from "./support.ts";

test.each([
  ["docker", async () => ({ docker: { program: "no-such-engine" } }), "no-such-engine is not installed"],
  ["singularity", async () => ({ singularity: { program: "no-such-engine" } }), "no-such-engine is not installed"],
  ["ssh", async () => ({}), "terminal.ssh.host is not set"],
  [
    "ssh",
    async () => ({ ssh: { host: "127.0.0.1", port: await freePort(), args: ["-F", "none"] } }),
    /refused|not installed/,
  ],
  [
    "daytona",
    async () => ({ daytona: { api_url: `http://127.0.0.1:${await freePort()}` } }),
    "DAYTONA_API_KEY is not set",
  ],
  ["modal", async () => ({}), "Run: limpet install modal"],
])("%s that cannot start is an error, and nothing runs on the host", async (backend, settings, cause) => {
  stubVariable("DAYTONA_API_KEY", "");
  const { sandbox, exec, home } = makeSandbox({ backend, network: true, ...(await settings()) });
  await expect(exec("touch ran")).rejects.toThrow(cause);
  expect(existsSync(join(home.files, "ran"))).toBe(false);
  expect(JSON.parse(JSON.stringify(await sandbox.check(signal)))).toEqual([
    { ok: false, text: expect.stringMatching(cause), fix: expect.any(String) },
  ]);
});

describe.skipIf(missing("setsid", "stdbuf"))("Daytona", () => {
  test("makes one machine on demand, wakes it, and follows terminal.network", async () => {
    const { terminal, env, stop, machines } = await startDaytona(scratch());
    onTestFinished(stop);
    const { exec, settings } = makeSandbox(terminal, env);
    expect(machines).toEqual([]);
    await Promise.all([exec("echo kept > a"), exec("true")]);
    expect(machines).toMatchObject([{ autoStopInterval: 5, autoDeleteInterval: -1, networkBlockAll: true }]);

    machines[0].state = "stopped";
    settings.change([[["terminal", "network"], true]]);
    expect((await exec("cat a")).output).toBe("kept\n");
    expect(machines).toMatchObject([{ state: "started", networkBlockAll: false }]);

    Object.assign(machines[0], { state: "error", errorReason: "Disk full" });
    await expect(exec("true")).rejects.toThrow("Disk full");
    settings.change([], { DAYTONA_API_KEY: "a-wrong-key" });
    await expect(exec("true")).rejects.toThrow("401");
  });

  test("a service that never answers still times out", async () => {
    const { url, close } = await serve(() => {});
    onTestFinished(close);
    const { exec } = makeSandbox({ backend: "daytona", daytona: { api_url: url } }, { DAYTONA_API_KEY: "made-up" });
    expect(await exec("true", { timeoutMs: 100 })).toMatchObject({ timedOut: true });
  });
});

test.skipIf(missing("bwrap"))("Modal's files outlast an idle machine", async () => {
  const { terminal, env, install } = startModal();
  const { exec, home } = makeSandbox({ ...terminal, network: false }, env);
  install(home);
  const { machines } = await importExtra(home, "modal");
  await Promise.all([exec("echo kept > a"), exec("true")]);
  expect([...machines.values()]).toMatchObject([{ options: { idleTimeoutMs: 300_000, blockNetwork: true } }]);
  machines.clear();
  expect((await exec("cat a")).output).toBe("kept\n");
});

test("an extra is installed into the home at its pinned version, and a failed install is none", async () => {
  const [tools, home] = [scratch(), homeAt(join(scratch(), "profiles/work"))];
  const fakeNpm = (script) => writeFileSync(join(tools, "npm"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  stubVariable("PATH", `${tools}:${process.env.PATH}`);
  fakeNpm("exit 1");
  await expect(installExtra(home, "modal")).rejects.toThrow("could not install modal@0.11.2");
  await expect(importExtra(home, "modal")).rejects.toThrow("Run: limpet --profile work install modal");
  fakeNpm('mkdir -p node_modules/modal; echo "exports.asked = $(cat package.json)" > node_modules/modal/index.js');
  await installExtra(home, "modal");
  expect((await importExtra(home, "modal")).asked.dependencies).toEqual({ modal: "0.11.2" });
});

test("the macOS profile denies by default, lists areas outermost first, and holds no path", () => {
  const view = [
    { path: '/Users/a"n', access: "none" },
    { path: '/Users/a"n/files', access: "write" },
  ];
  const [, profile, ...parameters] = seatbeltArguments(view, false);
  expect(profile).toMatch(
    /\(deny default\).*\(deny file-read\* file-write\* [^\n]*AREA0.*\(allow file-read\* file-write\* [^\n]*AREA1/s,
  );
  expect(profile).not.toMatch(/network|Users/);
  expect(parameters.slice(0, 4)).toEqual(["-D", 'AREA0=/Users/a"n', "-D", 'AREA1=/Users/a"n/files']);
  expect(seatbeltArguments(view, true)[1]).toContain("(allow network-outbound (remote ip)");
});

test("the exit status is the command's own, whatever its launcher reports", async () => {
  const program = join(scratch(), "engine");
  writeFileSync(program, '#!/bin/sh\nfor boot; do :; done; sh -c "$boot"; exit 0', { mode: 0o755 });
  const { exec } = makeSandbox({ backend: "docker", docker: { program } });
  expect(await exec("echo no; exit 4")).toMatchObject({ output: "no\n", exitCode: 4 });
  writeFileSync(program, "#!/bin/sh\nprintf '[limpet: started]half'; echo Connection lost >&2");
  expect(await exec("true")).toMatchObject({
    output: "half\n[The command was cut off] Connection lost\n",
    exitCode: 1,
  });
});
