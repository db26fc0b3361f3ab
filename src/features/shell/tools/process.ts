import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import type { App } from "../../../app/feature.ts";
import { DAY_MS, LONGEST_TIMER_MS } from "../../../base/duration.ts";
import { defineMessages, fromStored } from "../../../base/messages.ts";
import { openTasks } from "../../tasks/open.ts";
import type { Task } from "../../tasks/task.ts";
import { Output, sourceOf } from "../output.ts";
import type { Sandbox } from "../sandbox.ts";

const KIND = "command";
const LISTED = 32;
const TAIL_CHARS = 1500;

const say = defineMessages("process", {
  label: "Process {id}",
  finished: "It finished.",
  failed: "It failed with exit status {status}.",
});

interface Command {
  command: string;
  job?: string;
  /** What its job was granted. */
  secrets?: string[];
}

const describe = ({ id, title, how }: Task): string =>
  `Process ${id} (${title}) ${how === null ? "is running." : `has ended. ${fromStored(how)}`}`;

export function processTool(sandbox: Sandbox, app: App) {
  const { tasks } = app.use(openTasks);
  /** Of the commands that are running. The rest is in the store. */
  const outputs = new Map<number, Output>();
  const outputOf = ({ id, output }: Task): string => outputs.get(id)?.text() ?? output;

  const start = tasks.register<Command>({
    name: KIND,
    label: say.label,
    tailChars: TAIL_CHARS,
    async run(task, { signal, approve }) {
      const {
        id,
        origin,
        state: { command, job, secrets },
      } = task;
      const output = new Output(app.settings.secrets);
      outputs.set(id, output);
      const tenant = { audience: origin.audience, origin, job, secrets, task: { ...task, approve } };
      // The task has the deadline.
      const options = { ...tenant, signal, timeoutMs: LONGEST_TIMER_MS, isApproved: true, output };
      const { exitCode } = await sandbox.exec(command, options);
      if (exitCode === 0) return { status: "done", how: say.finished() };
      return { status: "failed", how: say.failed({ status: String(exitCode) }) };
    },
    result: (task) => ({ output: outputOf(task), sources: [sourceOf(task.state.command)] }),
    onEnd: ({ id }) => void outputs.delete(id),
  });

  return defineTool({
    name: "process",
    summary: "background commands",
    description:
      "Run a long command in the background: start (command), list, output (id) or stop (id). " +
      "Its end gives you a new turn in this chat, so do not wait for it.",
    input: z
      .object({
        action: z.enum(["start", "list", "output", "stop"]),
        command: z.string().optional(),
        id: z.coerce.number().optional(),
        timeout_seconds: z.number().positive().optional().describe("default one day"),
      })
      .refine(({ action, command }) => action !== "start" || command, "start needs a command"),
    runs: WORKING_RUNS,
    approval: ({ action, command = "" }, { job, origin }) =>
      action === "start" ? sandbox.approvalFor(command, origin.audience, job) : undefined,
    run({ action, command = "", id, timeout_seconds }, run) {
      const { origin, job, reach } = run;
      if (action === "start") {
        const timeMs = timeout_seconds ? timeout_seconds * 1000 : DAY_MS;
        return describe(
          start(run, { title: command, state: { command, job: job?.name, secrets: job?.secrets }, timeMs }),
        );
      }
      const own = tasks.table
        .latestAt<Command>(origin, LISTED, KIND)
        .filter((task) => task.origin.audience === origin.audience);
      const listing = own.map(describe).reverse().join("\n") || "This chat has no background commands.";
      if (action === "list") return listing;
      const found = own.find((task) => task.id === id);
      if (!found) throw new Error(`Give the id of one of this chat's processes.\n${listing}`);
      if (action === "output") {
        for (const source of [...found.start.sources, sourceOf(found.state.command)]) reach.noteRead(source);
        return `${describe(found)}\n${outputOf(found) || "(no output)"}`;
      }
      tasks.cancel(found.id);
      return describe(tasks.table.get(found.id) ?? found);
    },
  });
}
