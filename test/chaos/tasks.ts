// The storm's background work: what the model does about it, and whether each task came to an end in its chat.
import { inDatabase } from "../faults/support.ts";
import { call } from "../support/limpet.ts";

export const TASK_KINDS = ["command", "subagent", "goal"];
const GOAL_STEPS = 3;

/** Appends `mark` to the trace, so a mark that is there twice is work that ran twice. */
export const traced = (trace, mark, seconds = 0.1) => ({ command: `echo ${mark} >> ${trace}; sleep ${seconds}` });

const hasRun = (history, mark) => history.includes(`echo ${mark} >>`);

/** The call that starts a task. A chat has one goal at a time, so a second becomes a command. */
export function startOf({ number, kind }, history, trace) {
  const name = `task-${number}`;
  const command = call("process", { action: "start", ...traced(trace, name, 1) });
  if (hasRun(history, name)) return undefined;
  if (kind === "command") return command;
  const answer = new RegExp(`"id":"start-${number}".*?"tool_call_id":"start-${number}"[^}]*`).exec(history)?.[0];
  if (answer) return answer.slice(answer.lastIndexOf("tool_call_id")).includes("End it first") ? command : undefined;
  const [start] = (
    kind === "goal"
      ? call("goal", { action: "start", text: name })
      : call("delegate_task", { background: true, tasks: [{ goal: name }] })
  ).calls;
  return { calls: [{ ...start, id: `start-${number}` }] };
}

export function subagentStep(name, history, trace) {
  return hasRun(history, name) ? { text: "Found it." } : call("terminal", traced(trace, name, 0.5));
}

/** One traced command in each turn, and then done. */
export function goalStep(name, history, trace, turn) {
  if (turn.includes("The goal has ended")) return { text: "[SILENT]" };
  if (turn.includes(`echo ${name}.`)) return { text: "One more step is done." };
  const next = Array.from({ length: GOAL_STEPS }, (_, step) => `${name}.${step}`).find(
    (mark) => !hasRun(history, mark),
  );
  if (next) return call("terminal", traced(trace, next));
  return call("goal", { action: "done", text: `end-${name.slice("task-".length)}` });
}

/** Every task that was accepted, with whether its own chat shows the model's word on its end, or Limpet's account. */
export function tasksIn({ bot, said }) {
  const rows = inDatabase(bot, (db) => db.prepare("SELECT kind, status, title FROM background_tasks").all());
  return rows.map(({ kind, status, title }) => {
    const number = Number(/task-(\d+)/.exec(title)[1]);
    const { platform, chat, thread } = said[number - 1];
    const ending = new RegExp(`\\bend-${number}\\b|\\btask-${number}\\b.*\\nIt `);
    const isTold = platform.messages.some(
      (each) => !each.deleted && each.chat === chat && each.thread === thread && ending.test(each.text),
    );
    return { number, kind, status, hasEnded: isTold && status !== "running" };
  });
}
