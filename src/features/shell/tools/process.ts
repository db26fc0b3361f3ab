import * as z from "zod";
import type { People } from "../../../access/people.ts";
import { RightsLost, whileAllowed } from "../../../access/revocation.ts";
import { defineTool, type Run, WORKING_RUNS } from "../../../agent/tool.ts";
import { DAY_MS, formatDuration } from "../../../base/duration.ts";
import { messageOf, UserError } from "../../../base/errors.ts";
import { literal, oneLine, shorten } from "../../../base/text.ts";
import type { Settings } from "../../../config/settings.ts";
import { say } from "../messages.ts";
import { Output, sourceOf } from "../output.ts";
import type { Sandbox } from "../sandbox.ts";

const MOST_RUNNING = 16;
const MOST_REMEMBERED = 32;
const REPORTED_CHARS = 300;

interface Background {
  id: number;
  command: string;
  chat: string;
  output: Output;
  stop: AbortController;
  ended: Promise<void>;
  /** How it ended, once it has. */
  outcome?: string;
}

const chatOf = ({ origin }: Run): string =>
  JSON.stringify([origin.channel, origin.chat, origin.thread, origin.audience]);
const describe = ({ id, command, outcome }: Background): string =>
  `Process ${id} (${shorten(command, 80)}) ${outcome ?? "is running"}.`;

export function processTool(sandbox: Sandbox, settings: Settings, people: People) {
  const processes: Background[] = [];
  let lastId = 0;

  function start(command: string, timeoutMs: number, run: Run): Background {
    if (processes.filter(({ outcome }) => !outcome).length >= MOST_RUNNING)
      throw new UserError(`${MOST_RUNNING} background commands are running already. Stop one first.`);
    const oldest = processes.findIndex(({ outcome }) => outcome);
    if (processes.length >= MOST_REMEMBERED) processes.splice(oldest, 1);
    const stop = new AbortController();
    const output = new Output(settings.secrets);
    const { origin, job } = run;
    // A job's origin says where it was made, which may not be where it reports.
    const isAllowed = (): boolean => people.isStillAllowed({ ...origin, direct: origin.direct && !job });
    const options = { timeoutMs, secrets: job?.secrets, audience: origin.audience, isApproved: true, output };
    const ended = whileAllowed(settings, isAllowed, stop.signal, (signal) =>
      sandbox.exec(command, { ...options, signal }),
    )
      .then(({ exitCode, timedOut }) => {
        if (timedOut) return `was killed after ${formatDuration(timeoutMs)}`;
        return exitCode === 0 ? "finished" : `failed with exit status ${exitCode}`;
      })
      .catch((error) => {
        if (error instanceof RightsLost) return undefined;
        return stop.signal.aborted ? "was stopped" : `ended early: ${messageOf(error).replace(/\.$/, "")}`;
      })
      .then((outcome) => {
        if (outcome === undefined) {
          processes.splice(processes.indexOf(started), 1);
          return run.announce(say.processLostRights({ id: String(started.id) }));
        }
        started.outcome = outcome;
        const tail = oneLine(output.text()).slice(-REPORTED_CHARS);
        if (!stop.signal.aborted) run.announce(literal(`${describe(started)}${tail && ` Last output: ${tail}`}`));
      });
    const started: Background = { id: ++lastId, command, chat: chatOf(run), output, stop, ended };
    processes.push(started);
    return started;
  }

  return defineTool({
    name: "process",
    summary: "background commands",
    description:
      "Run a long command in the background: start (command), list, output (id) or stop (id). " +
      "This chat is told when it ends, so do not wait for it.",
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
    async run({ action, command = "", id, timeout_seconds }, run) {
      if (action === "start") return describe(start(command, timeout_seconds ? timeout_seconds * 1000 : DAY_MS, run));
      const own = processes.filter(({ chat }) => chat === chatOf(run));
      const listing = own.map(describe).join("\n") || "This chat has no background commands.";
      if (action === "list") return listing;
      const found = own.find((candidate) => candidate.id === id);
      if (!found) throw new UserError(`Give the id of one of this chat's processes.\n${listing}`);
      if (action === "output") {
        run.reach.noteRead(sourceOf(found.command));
        return `${describe(found)}\n${found.output.text() || "(no output)"}`;
      }
      found.stop.abort();
      await found.ended;
      return describe(found);
    },
  });
}
