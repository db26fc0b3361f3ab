import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import { formatDuration, toMs } from "../../../base/duration.ts";
import type { Settings } from "../../../config/settings.ts";
import type { Sessions } from "../../../store/sessions.ts";
import { sourcesOf } from "../output.ts";
import type { Sandbox } from "../sandbox.ts";
import { tenantOf } from "../tenant.ts";

export const terminalTool = (sandbox: Sandbox, settings: Settings, sessions: Sessions) =>
  defineTool({
    name: "terminal",
    description: "Run a shell command. Each starts afresh in the working folder; keep files there. Quote URLs.",
    input: z.object({ command: z.string().min(1), timeout_seconds: z.number().positive().optional() }),
    runs: WORKING_RUNS,
    approval: ({ command }, { job, origin }) => sandbox.approvalFor(command, origin.audience, job),
    async run({ command, timeout_seconds }, run) {
      const timeoutMs = timeout_seconds ? timeout_seconds * 1000 : toMs(settings.config.terminal.timeout);
      const result = await sandbox.exec(command, { ...tenantOf(run), signal: run.signal, timeoutMs, isApproved: true });
      for (const source of sourcesOf(sessions, command, result.output)) run.reach.noteRead(source);
      const lines = [result.output.trimEnd() || "(no output)"];
      if (result.timedOut)
        lines.push(`Timed out after ${formatDuration(timeoutMs)}. Raise timeout_seconds, or use the process tool.`);
      else if (result.exitCode !== 0) lines.push(`Exit status ${result.exitCode}.`);
      return { text: [...lines, ...result.hints].join("\n"), failed: result.exitCode !== 0 };
    },
  });
