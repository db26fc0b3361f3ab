import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/system.ts";
import { makeSandbox, signal, stubVariable } from "./support.ts";

test.runIf(process.platform === "linux")(
  "a lack of processes is named, and is no reason to do without a sandbox",
  async () => {
    const bin = scratch();
    const complaint = "bwrap: Creating new namespace failed: Resource temporarily unavailable";
    writeFileSync(join(bin, "bwrap"), `#!/bin/sh\necho '${complaint}' >&2; exit 1`, { mode: 0o755 });
    stubVariable("PATH", `${bin}:${process.env.PATH}`);
    const { sandbox, exec } = makeSandbox();
    await expect(exec("true")).rejects.toThrow(/^No process can be started(?!.*Install)/s);
    const [{ text, fix }] = await sandbox.check(signal);
    expect(`${text} ${fix}`).toMatch(/^No process can be started(?!.*Install)/s);
  },
);
