import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { specOf } from "../../src/agent/catalog.ts";
import { packageRoot } from "../../src/base/files.ts";
import { Secrets } from "../../src/config/secrets.ts";
import { KEPT_BYTES, Output } from "../../src/features/shell/output.ts";
import { editFileTool } from "../../src/features/shell/tools/edit-file.ts";
import { readFileTool } from "../../src/features/shell/tools/read-file.ts";
import { terminalTool } from "../../src/features/shell/tools/terminal.ts";
import { writeFileTool } from "../../src/features/shell/tools/write-file.ts";
import { makeRun } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { makeSandbox, signal, stubVariable, uniqueSleep } from "./support.ts";

function open(...args) {
  const made = makeSandbox(...args);
  const tool = terminalTool(made.sandbox, made.settings, { sources: () => [] });
  const ask = (command, run = makeRun()) => tool.approval({ command }, run);
  return { ...made, ask, run: (command, more = {}, run = makeRun()) => tool.run({ command, ...more }, run) };
}

test("the four tools that are always offered fit their share of the prompt", () => {
  const { sandbox, settings } = makeSandbox();
  const specs = [terminalTool, readFileTool, writeFileTool, editFileTool].map((make) =>
    specOf(make(sandbox, settings)),
  );
  expect(JSON.stringify(specs.map((spec) => ({ type: "function", function: spec }))).length).toBeLessThan(1700);
});

test("a cut through a secret shows neither half", () => {
  const [secrets, secret] = [new Secrets(), randomUUID()];
  secrets.add("TOKEN", secret);
  const output = new Output(secrets);
  const filler = " ".repeat(KEPT_BYTES - 18);
  output.add(Buffer.from(`${filler}${secret} middle ${secret}${filler}`));
  expect(output.text().trim()).toMatch(/^\[about \d+ bytes left out\]$/);
});

describe.skipIf(missing("bwrap"))("in the sandbox", () => {
  test("an unquoted & loses no output and brings a warning", async () => {
    const { text } = await open().run("sh -c 'sleep 0.2; echo 3 commits' x?since=monday&page=2");
    expect(text).toMatch(/^3 commits\nWarning: an unquoted &/);
  });

  test("failures are marked, and name the setting that would help", async () => {
    const { run } = open({ timeout: "1s" }, { GH_LOGIN: randomUUID() });
    const patient = { timeout_seconds: 90 };
    expect(await run("true", patient)).toEqual({ text: "(no output)", failed: false });
    expect(await run("exit 3", patient)).toEqual({ text: "(no output)\nExit status 3.", failed: true });
    expect(await run("sleep 100")).toEqual({ text: expect.stringContaining("Timed out after 1s"), failed: true });
    expect((await run("ls ~/notes", patient)).text).toContain("terminal.mounts");
    expect((await run("ls typo", patient)).text).not.toContain("terminal.mounts");
    expect((await run("echo $GH_LOGIN", patient)).text).toContain(
      "GH_LOGIN only if the owner lists it in terminal.env",
    );
    await expect(run(`echo ${"a".repeat(200_000)}`)).rejects.toThrow("Write a longer script to a file");
  });

  test("a job's commands get its secrets", async () => {
    const job = { name: "report", commands: [], secrets: ["GH_TOKEN"] };
    const { text } = await open({}, { GH_TOKEN: randomUUID() }).run("echo $GH_TOKEN", {}, makeRun({ job }));
    expect(text).toBe("[secret:GH_TOKEN]");
  });

  test("the user's home stays hidden in a mount around it, but for Node itself", async () => {
    const users = scratch();
    const user = join(users, "ann");
    const node = join(user, ".local/bin/node");
    mkdirSync(join(node, ".."), { recursive: true });
    copyFileSync(process.execPath, node);
    for (const name of [".netrc", ".local/bin/private", "../shared"]) writeFileSync(join(user, name), "");
    stubVariable("HOME", user);
    const { execPath } = process;
    process.execPath = node;
    onTestFinished(() => void Object.assign(process, { execPath }));
    const { output } = await open({ mounts: [users] }, {}, user).exec(
      `${node} -p "'node runs'"; cd ${users}; find . -type f | sort`,
    );
    expect(output).toBe("node runs\n./ann/.local/bin/node\n./shared\n");
  });

  test("a profile sees nothing of the main home", async () => {
    const main = scratch();
    writeFileSync(join(main, ".env"), "");
    const { output } = await open({ mounts: [main] }, {}, join(main, "profiles")).exec(`ls -A ${main}`);
    expect(output).toBe("profiles\n");
  });

  test("check names a missing mount and an unset variable", async () => {
    const findings = await open({ mounts: [join(scratch(), "gone")], env: ["NOT_SET"] }).sandbox.check(signal);
    expect(findings.map(({ ok }) => ok)).toEqual([true, false, false]);
    expect(findings.map(({ text }) => text).join()).toMatch(/gone, which does not exist.*NOT_SET, which is not set/);
  });

  test("approval follows the settings as they change, and a job's grant", async () => {
    const { ask, settings } = open();
    expect(await ask("touch a")).toBeUndefined();
    settings.change([[["terminal", "approval"], "always"]]);
    expect(await ask("touch a")).toMatchObject({ action: "touch a" });
    settings.change([[["terminal"], { backend: "local" }]]);
    expect(String((await ask("touch a")).reason)).toContain("directly on this computer");
    expect(await ask("touch a", makeRun({ job: { commands: ["touch"], secrets: [] } }))).toBeUndefined();
    settings.change([[["terminal", "approval"], "never"]]);
    expect(await ask("touch a")).toBeUndefined();
    // Asking runs nothing.
    await expect(ask("mkfs.ext4 /dev/sdzz9")).rejects.toThrow("Refused");
  });

  test.each(["sandbox", "local"])("commands on %s end when Limpet is killed", async (backend) => {
    const { home } = open({ backend });
    const { sleep, count } = uniqueSleep();
    const folder = scratch();
    writeFileSync(join(folder, "package.json"), "{}");
    symlinkSync(join(packageRoot, "node_modules"), join(folder, "node_modules"));
    const contents = `import { homeAt } from "./src/config/home.ts";
      import { Settings } from "./src/config/settings.ts";
      import { Sandbox } from "./src/features/shell/sandbox.ts";
      import { rulesOf } from "./src/app/app.ts";
      import { shell } from "./src/features/shell/index.ts";
      const rules = rulesOf([shell]);
      const sandbox = new Sandbox(new Settings(homeAt(process.argv[2]), rules), console, () => []);
      await sandbox.exec("setsid ${sleep} & ${sleep}", { signal: new AbortController().signal, audience: "private", timeoutMs: 90000 });`;
    const outfile = join(folder, "host.mjs");
    const stdin = { contents, resolveDir: packageRoot };
    await build({
      stdin,
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      loader: { ".md": "text", ".sql": "text" },
    });
    const host = spawn(process.execPath, [outfile, home.root], { stdio: "inherit" });
    onTestFinished(() => void host.kill("SIGKILL"));
    await expect.poll(count).toBe(2);
    host.kill("SIGKILL");
    await expect.poll(count).toBe(0);
  });
});

test("'always' is written to the settings, and only for what the parser can vouch for", async () => {
  const { ask, home } = open({ backend: "local" });
  (await ask("rm -r scratch")).always();
  expect(readFileSync(home.config, "utf8")).toContain("rm -r scratch $");
  expect(await ask("rm -r scratch")).toBeUndefined();
  for (const command of ["r''m -r scratch", "$(echo rm) -r scratch"])
    expect(await ask(command)).toEqual({ reason: expect.anything(), action: command });
});

describe("where no sandbox can be made", () => {
  function breakBubblewrap() {
    const folder = scratch();
    const script = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    writeFileSync(join(folder, "bwrap"), script, { mode: 0o755 });
    stubVariable("PATH", `${folder}:${process.env.PATH}`);
    return () => rmSync(join(folder, "bwrap"));
  }

  test.skipIf(missing("bwrap"))("the owner is told and asked, until it is mended", async () => {
    const mend = breakBubblewrap();
    const { sandbox, ask, run } = open();
    const [finding] = JSON.parse(JSON.stringify(await sandbox.check(signal)));
    expect(finding).toEqual({
      ok: false,
      text: expect.stringContaining("uid map"),
      fix: expect.stringContaining("apt"),
    });
    expect(String((await ask("echo hi")).reason)).toContain("directly on this computer");
    expect((await run("echo hi")).text).toBe("hi");
    mend();
    expect(await ask("echo hi")).toBeUndefined();
  });

  test("'approval: never' is an error, while the file tools keep working in bounds", async () => {
    breakBubblewrap();
    const { sandbox, ask, run } = open({ approval: "never" });
    await expect(ask("echo hi")).rejects.toThrow("No sandbox can be made");
    await expect(run("echo hi")).rejects.toThrow("No sandbox can be made");
    await sandbox.writeFile("a", "text", makeRun());
    expect(String(await sandbox.readFile("a", makeRun()))).toBe("text");
    await expect(sandbox.readFile("../../.env", makeRun())).rejects.toThrow("outside");
  });
});
