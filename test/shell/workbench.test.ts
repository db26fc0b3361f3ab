// Bubblewrap's lasting sandbox.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tenantOf } from "../../src/features/shell/tenant.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { makeSandbox, stubVariable, uniqueSleep } from "./support.ts";

const detached = (command) => `${command} >/dev/null 2>&1 &`;

function open(...args) {
  const made = makeSandbox(...args);
  const print = async (command, options = {}) =>
    (await made.exec(command, { ...tenantOf(makeRun()), ...options })).output;
  return { ...made, print };
}

describe.skipIf(missing("bwrap"))("a lasting sandbox", () => {
  test("keeps /tmp and a detached server, and starts each command afresh", async () => {
    const { print, sandbox, home } = open({ network: false });
    const server = `node -e 'require("http").createServer((_, r) => r.end("served")).listen(8000, "127.0.0.1")'`;
    await print(`${detached(server)} cd /tmp; echo kept > note; export LEFT=over; set -e; false`);
    await expect
      .poll(() => print("curl -s --noproxy '*' 127.0.0.1:8000; echo $LEFT; pwd"))
      .toBe(`served\n${home.files}\n`);
    expect(String(await sandbox.readFile("/tmp/note", makeRun()))).toBe("kept\n");
    await sandbox.writeFile("/tmp/back", "from a tool", makeRun());
    expect(await print("cat /tmp/back")).toBe("from a tool");
  });

  test("is apart for each chat, audience and job", async () => {
    const { print } = open();
    await print("touch /tmp/mine");
    const others = [{ origin: { ...TERMINAL_ORIGIN, chat: "other" } }, { audience: "group:a:1" }, { job: "report" }];
    for (const other of others) expect(await print("ls /tmp -I 'limpet-*'; touch /tmp/theirs", other)).toBe("");
    expect(await print("ls /tmp -I 'limpet-*'", { job: "backup" })).toBe("");
    expect(await print("ls /tmp -I 'limpet-*'", { origin: { ...TERMINAL_ORIGIN, thread: "7" } })).toBe("mine\n");
  });

  test("makes room for others if it was used longest ago", async () => {
    const { print } = open();
    for (const job of ["kept", "oldest", "kept"]) await print("touch /tmp/note", { job });
    for (let job = 0; job < 15; job++) await print("true", { job: String(job) });
    expect(await print("ls /tmp/note", { job: "kept" })).toBe("/tmp/note\n");
    expect(await print("ls /tmp/note", { job: "oldest" })).toContain("No such file");
  });

  test("stops one command and no other", async () => {
    const { print } = open();
    const [server, stopped] = [uniqueSleep(), uniqueSleep()];
    await print(detached(`setsid ${server.sleep}`));
    const other = print("until [ -e /tmp/go ]; do sleep 0.05; done; echo done");
    const stop = new AbortController();
    const running = print(`${detached(`setsid ${stopped.sleep}`)} ${stopped.sleep}`, { signal: stop.signal });
    await expect.poll(stopped.count).toBe(2);
    stop.abort(new Error("Stopped"));
    await expect(running).rejects.toThrow("Stopped");
    await expect.poll(stopped.count).toBe(0);
    await print("touch /tmp/go");
    expect(await other).toBe("done\n");
    expect(server.count()).toBe(1);
  });

  test("outlives a command that kills its first process, and shows it no channel to Limpet", async () => {
    const { print } = open();
    await print("touch /tmp/kept; kill -9 1; kill 1; kill -INT 1");
    expect(await print("ls /tmp -I 'limpet-*'; env | grep NODE_CHANNEL; ls /proc/1/fd")).toBe("kept\n0\n1\n2\n");
  });

  test.each([
    ["a variable is taken away", ({ settings }) => settings.change([[["terminal", "env"], []]])],
    ["a key is replaced", ({ settings }) => settings.change([], { KEY: randomUUID() })],
    ["the network is taken away", ({ settings }) => settings.change([[["terminal", "network"], false]])],
    ["Limpet stops", ({ sandbox }) => sandbox.close()],
    ["it has been idle", () => vi.advanceTimersByTime(31 * 60_000)],
  ])("ends with all in it when %s", async (_, change) => {
    const made = open({ env: ["KEY"] }, { KEY: randomUUID() });
    const { sleep, count } = uniqueSleep();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    await made.print(`${detached(`setsid ${sleep}`)} sleep 0.2`);
    made.settings.change([[["terminal", "timeout"], "9m"]]);
    await made.print("sleep 0.2");
    expect(count()).toBe(1);
    await change(made);
    vi.useRealTimers();
    await expect.poll(count).toBe(0);
  });

  test("keeps nothing of a command that got a key for once", async () => {
    const { print } = open({ env: ["KEY"] }, { KEY: randomUUID() });
    const { sleep, count } = uniqueSleep();
    const group = { audience: "group:a:1", isApproved: true };
    expect(await print(`echo $KEY | tee /tmp/key; ${detached(sleep)}`, group)).toBe("[secret:KEY]\n");
    expect(await print("ls /tmp -I 'limpet-*'", group)).toBe("");
    await expect.poll(count).toBe(0);
  });

  test("has limits", async () => {
    const { print } = open({ limits: { memory: "300m", processes: 200, tmp: "2m" } });
    expect(await print("ulimit -Hu; node -e 'Buffer.alloc(4e8, 1)' 2>&1 | grep -c 'allocation failed'")).toBe(
      "200\n1\n",
    );
    const fill = (path) => print(`head -c 3000000 /dev/zero > ${path}/big; rm -f ${path}/big`);
    expect(await fill("/tmp")).toContain("No space left");
    expect(await fill("/dev/shm")).toContain("No space left");
    expect(await fill("/dev")).toContain("Read-only");
  });
});

describe.skipIf(missing("bwrap"))("its home", () => {
  function ownersHome() {
    const user = scratch();
    stubVariable("HOME", user);
    stubVariable("XDG_CONFIG_HOME", join(user, ".config"));
    return user;
  }

  test("~/vault is the mounted folder to every tool, and what was in the way is kept", async () => {
    const user = ownersHome();
    mkdirSync(join(user, "my notes/vault"), { recursive: true });
    const { print, sandbox, home } = open({ mounts: ["~/my notes/vault:rw"] }, {}, user);
    mkdirSync(join(home.files, "my notes/vault"), { recursive: true });
    writeFileSync(join(home.files, "my notes/vault/stray"), "stray");
    await sandbox.writeFile("~/my notes/vault/a", "tool", makeRun());
    await print("echo shell > ~/my\\ notes/vault/b; echo own > ~/c");
    expect(readdirSync(join(user, "my notes/vault"))).toEqual(["a", "b"]);
    expect(String(await sandbox.readFile("~/c", makeRun()))).toBe("own\n");
    expect(await print("cat my*/vault.moved-*/stray")).toBe("stray");
  });

  test("~ is the owner's home to every tool where that is mounted", async () => {
    const user = ownersHome();
    writeFileSync(join(user, "note"), "a note");
    const { print, sandbox } = open({ mounts: ["~"] }, {}, user);
    expect(await print("cat ~/note")).toBe("a note");
    expect(String(await sandbox.readFile("~/note", makeRun()))).toBe("a note");
  });

  test.skipIf(missing("git"))(
    "commits carry the owner's name, unless a repository or a group has its own",
    async () => {
      const user = ownersHome();
      writeFileSync(join(user, ".gitconfig"), '[user]\nname = "Ann \\"A\\" O\'Néil"\nemail = ann@example.org\n');
      const { print } = open();
      const commit = "git init -q 2>/dev/null; git commit -qm x --allow-empty; git log -1 --format='%an <%ae>'";
      expect(await print(commit)).toBe(`Ann "A" O'Néil <ann@example.org>\n`);
      expect(await print(`git config user.email work@example.org; ${commit}`)).toContain("<work@example.org>");
      expect(await print(commit, { audience: "group:a:1" })).toBe("Limpet <limpet@localhost>\n");
    },
  );

  test.skipIf(missing("/usr/bin/pip", "npm"))("what pip and npm install is on PATH, and lasts", async () => {
    const { print, home, settings } = open({ network: false });
    const files = {
      "js/package.json": '{"name": "hi-js", "version": "1.0.0", "bin": "hi.js"}',
      "js/hi.js": '#!/usr/bin/env node\nconsole.log("hi from js")',
      "py/hi.py": 'def main(): print("hi from py")',
      "py/hi-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: hi\nVersion: 1\n",
      "py/hi-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "py/hi-1.dist-info/entry_points.txt": "[console_scripts]\nhi-py = hi:main\n",
      "py/hi-1.dist-info/RECORD": "",
    };
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(join(home.files, path, ".."), { recursive: true });
      writeFileSync(join(home.files, path), text);
    }
    const installs = await print(`(cd py; python -m zipfile -c ../hi-1-py3-none-any.whl *) && pip install hi-1-*.whl &&
      npm pack ./js && npm i -g --offline hi-js-1.0.0.tgz && rm -r js py`);
    settings.change([[["terminal", "limits", "tmp"], "9m"]]);
    expect(await print("hi-js; hi-py; python -c 'import hi'"), installs).toBe("hi from js\nhi from py\n");
  });

  test.skipIf(missing("chromium"))("Debian's chromium starts", async () => {
    // Chromium refuses its own sandbox to root.
    const flags = `--headless ${process.getuid() === 0 ? "--no-sandbox" : ""}`;
    const page = "data:text/html,<script>document.write(6*7)</script>";
    expect(await open({ network: false }).print(`chromium ${flags} --dump-dom '${page}'`)).toContain("<body>42");
  });
});

test.skipIf(missing("bwrap"))("a sandbox that is closed at any moment of its start ends", async () => {
  for (let ms = 0; ms < 30; ms++) {
    const { sandbox, exec } = makeSandbox();
    const outcome = exec("sleep 60").catch((error) => error);
    await new Promise((resolve) => setTimeout(resolve, ms));
    await sandbox.close();
    expect(await outcome).toBeInstanceOf(Error);
  }
});
