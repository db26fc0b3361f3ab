import * as z from "zod";
import { Reach } from "../../../access/reach.ts";
import { defineTool, type Run, WORKING_RUNS } from "../../../agent/tool.ts";
import type { App } from "../../../app/feature.ts";
import { DAY_MS, LONGEST_TIMER_MS } from "../../../base/duration.ts";
import { defineMessages, fromStored } from "../../../base/messages.ts";
import type { Origin } from "../../../store/origin.ts";
import type { Source } from "../../../store/sessions.ts";
import { openTasks } from "../../tasks/open.ts";
import type { Task } from "../../tasks/task.ts";
import { BACKENDS } from "../backends/table.ts";
import { Keyboard } from "../keyboard.ts";
import { namesInbox, Output, sourcesOf } from "../output.ts";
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
  pty?: boolean;
  job?: string;
  /** What its job was granted. */
  secrets?: string[];
  /** What was written to it may hold outside text. */
  tookOutsideText?: boolean;
}

/** What a command has while it runs. The rest is in the store. */
interface Live {
  output: Output;
  keyboard: Keyboard;
  hasReadAttachment?: () => boolean;
}

const describe = ({ id, title, how }: Task): string =>
  `Process ${id} (${title}) ${how === null ? "is running." : `has ended. ${fromStored(how)}`}`;

export function processTool(sandbox: Sandbox, app: App) {
  const { tasks } = app.use(openTasks);
  const running = new Map<number, Live>();
  const outputOf = ({ id, output }: Task): string => running.get(id)?.output.text() ?? output;

  /** What it fetches marks the session that started it, which may be over by the time that it ends. */
  const readBy = (task: Task<Command>): Source[] => [
    task.state.tookOutsideText || running.get(task.id)?.hasReadAttachment?.() ? "outside" : "command",
    ...sourcesOf(app.store.sessions, task.state.command, outputOf(task)),
    ...app.store.sessions.sources(task.start.sessionId ?? ""),
  ];

  /** Input may come before the worker has taken the task up. */
  function liveOf({ id, state }: Task<Command>): Live {
    const live = running.get(id) ?? {
      output: new Output(app.settings.secrets),
      keyboard: new Keyboard(state.pty === true),
    };
    running.set(id, live);
    return live;
  }

  const start = tasks.register<Command>({
    name: KIND,
    label: say.label,
    tailChars: TAIL_CHARS,
    async run(task, { signal, approve }) {
      const { origin } = task;
      const { command, job, secrets } = task.state;
      const live = liveOf(task);
      const { output, keyboard } = live;
      const { sessions } = app.store;
      const { sessionId = "" } = task.start;
      const reach = new Reach(app.settings, sessions, origin, sessionId, sessions.parentOf(sessionId), () => task.id);
      const tenant = { audience: origin.audience, origin, job, secrets, reach, task: { ...task, approve } };
      // The task has the deadline.
      const options = { ...tenant, signal, timeoutMs: LONGEST_TIMER_MS, isApproved: true, output, keyboard };
      const onWatch = (hasRead: () => boolean): void => {
        live.hasReadAttachment = hasRead;
      };
      const { exitCode } = await sandbox.exec(command, { ...options, onWatch });
      if (exitCode === 0) return { status: "done", how: say.finished() };
      return { status: "failed", how: say.failed({ status: String(exitCode) }) };
    },
    result: (task) => ({ output: outputOf(task), sources: readBy(task) }),
    describe: ({ state }) => ({ text: state.command }),
    onEnd: ({ id }) => void running.delete(id),
  });

  const listAt = (origin: Origin): Task<Command>[] =>
    tasks.table.latestAt<Command>(origin, LISTED, KIND).filter((task) => task.origin.audience === origin.audience);
  const listing = (origin: Origin): string =>
    listAt(origin).map(describe).reverse().join("\n") || "This chat has no background commands.";

  function find(id: number | undefined, { origin }: Run): Task<Command> {
    const found = listAt(origin).find((task) => task.id === id);
    if (!found) throw new Error(`Give the id of one of this chat's processes.\n${listing(origin)}`);
    return found;
  }

  function findWritable(id: number | undefined, run: Run): Task<Command> {
    const task = find(id, run);
    if (task.status !== "running") throw new Error(describe(task));
    // It may hold secrets that were granted to that job alone.
    if (task.state.job !== run.job?.name) throw new Error("Only the job or chat that started it can write to it.");
    refuseIfNoInput();
    return task;
  }

  function refuseIfNoInput(): void {
    const { backend } = app.settings.config.terminal;
    if (BACKENDS[backend].lacksInput) throw new Error(`Commands on ${backend} have no input and no terminal.`);
  }

  return defineTool({
    name: "process",
    summary: "{action: start, command} background and interactive commands",
    description:
      "Run a long or interactive command in the background: start (command), list, output (id), write (id, input) " +
      "or stop (id). Its end gives you a new turn in this chat, so do not wait for it. " +
      "Its input stays open: add </dev/null to a command that would read it to the end.",
    input: z
      .object({
        action: z.enum(["start", "list", "output", "write", "stop"]),
        command: z.string().optional(),
        pty: z.boolean().optional().describe("start it in a terminal"),
        id: z.coerce.number().optional(),
        input: z.string().optional().describe("\\u0004 ends the input; in a terminal, \\u0003 is Ctrl-C"),
        enter: z.boolean().optional().describe("false: press no Enter after the input"),
        timeout_seconds: z.number().positive().optional().describe("default one day"),
      })
      .refine(({ action, command }) => action !== "start" || command, "start needs a command")
      .refine(({ action, input }) => action !== "write" || input !== undefined, "write needs an input"),
    uses: {
      start: ["command", "pty", "timeout_seconds"],
      list: [],
      output: ["id"],
      write: ["id", "input", "enter"],
      stop: ["id"],
    },
    runs: WORKING_RUNS,
    approval({ action, command = "", id, input = "" }, run) {
      const { audience } = run.origin;
      if (action === "write") return sandbox.approvalToType(input, findWritable(id, run).state.command, audience);
      return action === "start" ? sandbox.approvalFor(command, audience, run.job) : undefined;
    },
    run({ action, command = "", pty, id, input = "", enter, timeout_seconds }, run) {
      const { origin, job, reach } = run;
      if (action === "list") return listing(origin);
      if (action === "start") {
        if (pty) refuseIfNoInput();
        const timeMs = timeout_seconds ? timeout_seconds * 1000 : DAY_MS;
        const state = { command, pty, job: job?.name, secrets: job?.secrets };
        return describe(start(run, { title: command, state, timeMs }));
      }
      if (action === "write") {
        const task = findWritable(id, run);
        if (run.holdsOutsideText() || namesInbox(input))
          tasks.table.save(task.id, { ...task.state, tookOutsideText: true });
        liveOf(task).keyboard.type(input, enter);
        return `Written. Read what process ${id} answers with output.`;
      }
      const found = find(id, run);
      if (action === "output") {
        for (const source of [...found.start.sources, ...readBy(found)]) reach.noteRead(source);
        return `${describe(found)}\n${outputOf(found) || "(no output)"}`;
      }
      tasks.cancel(found.id);
      return describe(tasks.table.get(found.id) ?? found);
    },
  });
}
