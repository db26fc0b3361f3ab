import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { parseMount } from "../sandbox/view.ts";
import { defineTool, WORKING_RUNS } from "./tool.ts";

const DEFAULT_TIMEOUT_SECONDS = 120;

export const terminalTool = (sandbox: Sandbox, settings: Settings) =>
  defineTool({
    name: "terminal",
    get description() {
      const mounts = settings.config.terminal.mounts.map((mount) => parseMount(mount).path);
      const others = mounts.length > 0 ? ` Other folders: ${mounts.join(", ")}.` : "";
      return `Run a shell command. Each starts afresh in the working folder, where files are kept. Quote URLs.${others}`;
    },
    input: z.object({
      command: z.string().min(1),
      timeout_seconds: z.number().positive().optional().describe(`default ${DEFAULT_TIMEOUT_SECONDS}`),
    }),
    runs: WORKING_RUNS,
    approval: ({ command }, { job }) => sandbox.approvalFor(command, job?.commands),
    async run({ command, timeout_seconds: seconds = DEFAULT_TIMEOUT_SECONDS }, { signal, job }) {
      const options = { signal, timeoutMs: seconds * 1000, secrets: job?.secrets };
      const { output, exitCode, timedOut, hints } = await sandbox.exec(command, options);
      const lines = [output.trimEnd() || "(no output)"];
      if (timedOut)
        lines.push(`Timed out after ${seconds}s and was killed. Raise timeout_seconds, or use the process tool.`);
      else if (exitCode !== 0) lines.push(`Exit status ${exitCode}.`);
      return { text: [...lines, ...hints].join("\n"), failed: exitCode !== 0 };
    },
  });
