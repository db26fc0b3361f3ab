// What every back end must do, and what those on this machine must keep out of reach.
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Keyboard } from "../../src/features/shell/keyboard.ts";
import { serve } from "../support/http.ts";
import { makeRun } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { startApptainer, startDaytona, startModal, startPodman, startSshd } from "./machines.ts";
import { makeSandbox, signal, uniqueSleep } from "./support.ts";

const BACKENDS = [
  { name: "bubblewrap", needs: ["bwrap"], confined: true, start: () => ({ terminal: { backend: "sandbox" } }) },
  { name: "local", needs: [], start: () => ({ terminal: { backend: "local" } }) },
  { name: "podman", needs: ["podman", "runc", "busybox"], confined: true, start: startPodman },
  { name: "apptainer", needs: ["apptainer", "busybox"], confined: true, start: startApptainer },
  { name: "ssh", needs: ["ssh", "sshd"], start: startSshd },
  { name: "daytona stand-in", needs: ["setsid", "stdbuf"], start: startDaytona },
  { name: "modal stand-in", needs: ["bwrap"], start: startModal },
];

for (const { name, needs, confined, start } of BACKENDS)
  describe.skipIf(missing(...needs))(name, () => {
    let folder: string;
    let machine: Awaited<ReturnType<typeof start>>;
    beforeAll(async () => {
      folder = realpathSync(mkdtempSync(join(tmpdir(), "limpet-")));
      machine = await start(folder);
    });
    afterAll(() => {
      machine?.stop?.();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    });

    function open(terminal = {}, env = {}, parent = undefined) {
      const made = makeSandbox({ ...machine.terminal, ...terminal }, { ...machine.env, ...env }, parent);
      machine.install?.(made.home);
      return made;
    }

    test("gives output in order, with that of background parts, and the exit status", async () => {
      const result = await open().exec(
        `cat; echo "it's" '$a\\n 日本'\necho err >&2; (sleep 0.2; echo late) & exit 255`,
      );
      expect(result).toMatchObject({ output: "it's $a\\n 日本\nerr\nlate\n", exitCode: 255, timedOut: false });
    });

    test("moves files in and out of the working folder, and no further", async () => {
      const { sandbox, exec } = open();
      const data = randomBytes(5_000_000);
      await sandbox.writeFile("-in/it's $a.bin", data, makeRun());
      expect(await exec("cp ./-in/*.bin copy; ln -sf /etc/passwd link; mkfifo pipe")).toMatchObject({ exitCode: 0 });
      expect((await sandbox.readFile("copy", makeRun())).equals(data)).toBe(true);
      await expect(sandbox.readFile("link", makeRun())).rejects.toThrow("outside the working folder");
      await expect(sandbox.readFile("pipe", makeRun())).rejects.toThrow("not a regular file");
      await expect(sandbox.writeFile("../escaped", data, makeRun())).rejects.toThrow("outside the working folder");
    });

    test("passes only the secrets that are named", async () => {
      const env = { LISTED: randomUUID(), GRANTED: randomUUID(), WITHHELD: randomUUID() };
      const { output } = await open({ env: ["LISTED"] }, env).exec("env", { secrets: ["GRANTED"] });
      expect(output).toContain("LISTED=[secret:LISTED]");
      expect(output).toContain("GRANTED=[secret:GRANTED]");
      expect(output).not.toMatch(/WITHHELD|DAYTONA|MODAL|VITEST/);
    });

    test("keeps both ends of a huge output, and describes a binary one", async () => {
      const { exec } = open();
      const { output } = await exec("echo first; yes filler | head -c 60000000; echo last");
      expect(output).toMatch(/^first\n.*bytes left out.*last\n$/s);
      expect(output.length).toBeLessThan(1_000_000);
      expect((await exec("head -c 9000 /dev/urandom")).output).toContain("9000 bytes of binary output");
    });

    test.skipIf(name.includes("stand-in"))("takes what is typed, to its end", async () => {
      const keyboard = new Keyboard(false);
      const running = open().exec("cat; echo end", { keyboard });
      for (const text of [" it's $a\\n\t%s 日本\x017", "", "two\nlines\n", "last\x04"]) keyboard.type(text);
      expect((await running).output).toBe(" it's $a\\n\t%s 日本\x017\n\ntwo\nlines\nlastend\n");
    });

    test("times out", async () => {
      expect(await open().exec("sleep 100", { timeoutMs: 300 })).toMatchObject({ timedOut: true, exitCode: 124 });
    });

    test("ends the whole process tree on abort", async () => {
      const { sleep, count } = uniqueSleep();
      const stop = new AbortController();
      const command = `trap '' TERM HUP; (setsid ${sleep} >/dev/null 2>&1 &); ${sleep} & ${sleep}`;
      const running = open().exec(command, { signal: stop.signal });
      await expect.poll(count).toBe(3);
      stop.abort(new Error("Stopped by the owner"));
      await expect(running).rejects.toThrow("Stopped by the owner");
      await expect.poll(count).toBe(0);
    });

    test.skipIf(name === "bubblewrap")("leaves nothing running after a command", async () => {
      const { sleep, count } = uniqueSleep();
      const { output } = await open().exec(`${sleep} >/dev/null 2>&1 & sleep 0.2; kill -0 $! && echo running`);
      expect(output).toBe("running\n");
      await expect.poll(count).toBe(0);
    });

    test("runs a skill's script", async () => {
      const { sandbox, exec, home } = open();
      const skill = join(home.ownSkills, "greet");
      mkdirSync(skill);
      writeFileSync(join(skill, "run.sh"), "#!/bin/sh\necho hello", { mode: 0o755 });
      expect(String(await sandbox.readFile(`${sandbox.shownPath(skill)}/run.sh`, makeRun()))).toContain("hello");
      expect((await exec(`${sandbox.shownPath(skill)}/run.sh`)).output).toBe("hello\n");
    });

    test("gives each audience a folder of its own, and none but the private one the owner's keys and skills", async () => {
      const { sandbox, exec, home } = open({ env: ["KEY"] }, { KEY: randomUUID() });
      const [club, work] = ["group:telegram:-1", "group:telegram:-2"];
      mkdirSync(join(home.ownSkills, "diary"));
      writeFileSync(join(home.ownSkills, "diary/SKILL.md"), "Mine");
      await sandbox.writeFile("tax.txt", "zebra", makeRun());
      await sandbox.writeFile("club.txt", "ours", makeRun({ origin: { audience: club } }));
      const privateFolder = (await exec("pwd")).output.trim();

      expect((await exec('ls; rm -f tax.txt; echo "key:$KEY"', { audience: club })).output).toBe("club.txt\nkey:\n");
      expect((await exec("ls", { audience: work })).output).toBe("");
      for (const path of [`${privateFolder}/tax.txt`, `${sandbox.shownPath(home.ownSkills)}/diary/SKILL.md`])
        await expect(sandbox.readFile(path, makeRun({ origin: { audience: club } }))).rejects.toThrow(
          /outside the working folder|does not exist/,
        );
      expect((await exec("cat tax.txt; test ! -e club.txt")).output).toBe("zebra");
      if (confined)
        expect((await exec(`cat ${privateFolder}/* ../*/* 2>/dev/null`, { audience: work })).output).toBe("");

      await sandbox.writeFile("inbox/1-a.txt", "sent", makeRun({ origin: { audience: club } }));
      await sandbox.removeFile("inbox/1-a.txt", signal, club);
      expect((await exec("ls -A inbox", { audience: club })).output).toBe("");
    });

    if (!confined) return;

    test("shows mounts, but not Limpet's home inside one", async () => {
      const [notes, project] = [scratch(), scratch()];
      const { exec, settings, home } = open({}, { TOKEN: randomUUID() }, notes);
      writeFileSync(join(notes, "note"), "a note\n");
      expect((await exec(`cat ${notes}/note`)).exitCode).toBe(1);

      settings.change([
        [
          ["terminal", "mounts"],
          [notes, `${project}:rw`],
        ],
      ]);
      const writes = [`${notes}/new`, `${home.ownSkills}/new`, "../MEMORY.md", `${project}/new`, "new"];
      const { output } = await exec(`cat ${notes}/note ${home.env} ../SOUL.md 2>/dev/null; ls -A ${home.root}
        for file in ${writes.join(" ")}; do (echo x >$file) 2>/dev/null && echo "wrote $file"; done`);
      expect(output).toBe(`a note\nskills\nworkspace\nwrote ${project}/new\nwrote new\n`);
      expect(existsSync(join(project, "new"))).toBe(true);
      expect(readFileSync(join(home.files, "new"), "utf8")).toBe("x\n");
    });

    test.skipIf(missing("busybox"))("has a network only if the settings say so", async () => {
      const { url, close } = await serve(({ response }) => response.end("served"));
      onTestFinished(close);
      const { exec, settings } = open();
      // By default a container has no network, and bubblewrap reaches no private address.
      expect((await exec(`busybox wget -qO- ${url}`)).exitCode).toBe(1);
      settings.change([[["terminal", "network"], true]]);
      expect((await exec(`busybox wget -qO- ${url}`)).output).toBe("served");
      settings.change([[["terminal", "network"], false]]);
      const { exitCode, hints } = await exec(`busybox wget -qO- ${url}`);
      expect(exitCode).toBe(1);
      expect(hints.join()).toContain("terminal.network");
    });
  });
