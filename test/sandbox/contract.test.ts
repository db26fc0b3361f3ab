import { expect, test } from "vitest";
import { makeSandbox, signal } from "./support.ts";

test.each(["sandbox", "local"])("%s runs a command and moves a file", async (backend) => {
  const { exec, sandbox } = makeSandbox({ backend });
  await sandbox.writeFile("a/b.txt", "it's\n", signal);
  expect(await exec("(sleep 0.1; echo late) & cat a/b.txt\necho err >&2; exit 3")).toMatchObject({
    output: "it's\nerr\nlate\n",
    exitCode: 3,
  });
  expect(String(await sandbox.readFile("a/b.txt", signal))).toBe("it's\n");
  await expect(sandbox.readFile("../../.env", signal)).rejects.toThrow("terminal.mounts");
  expect(await exec("sleep 60", { timeoutMs: 200 })).toMatchObject({ timedOut: true });
});
