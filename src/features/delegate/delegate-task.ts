import * as z from "zod";
import type { Outcome } from "../../agent/run.ts";
import { defineTool } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { backgroundSubagents, promptOf } from "./subagents.ts";

const AT_ONCE = 3;
const TASKS_AT_MOST = 12;

const task = z.object({
  goal: z.string().min(1),
  context: z.string().optional().describe("All that it needs to know: it sees nothing of this conversation"),
  model: z.string().optional().describe("Another model, as ID or PROVIDER:ID"),
});

export function delegateTaskTool(app: App) {
  const startInBackground = backgroundSubagents(app);
  return defineTool({
    name: "delegate_task",
    summary: "{tasks: [{goal}]} subagents that work side by side",
    description: `Give each task to an isolated subagent, ${AT_ONCE} at a time, and get their summaries.`,
    input: z.object({
      tasks: z.array(task).min(1).max(TASKS_AT_MOST),
      background: z.boolean().optional().describe("Return at once. Their results give you a new turn"),
    }),
    runs: ["chat", "job"],
    async run({ tasks, background }, run) {
      if (background && run.job) throw new Error("A job gets no later turn, so leave out background.");
      for (const model of new Set(tasks.map(({ model }) => model))) await app.models.requireKnown(model, run.signal);
      if (background)
        return `Running in the background as subagent ${startInBackground(run, tasks).join(", ")}. Do not wait: the results will come to you.`;
      const outcomes: Outcome[] = [];
      const waiting = tasks.entries();
      const work = async (): Promise<void> => {
        for (const [index, assignment] of waiting)
          outcomes[index] = await app.agent.runIsolated(promptOf(assignment), {
            kind: "subagent",
            origin: run.origin,
            signal: run.signal,
            parent: run,
            choice: assignment.model ? { model: assignment.model } : {},
          });
      };
      await Promise.all(Array.from({ length: AT_ONCE }, work));
      return {
        text: outcomes
          .map(({ end, text }, index) => `Task ${index + 1} ${end === "answered" ? "finished" : "failed"}:\n${text}`)
          .join("\n\n"),
        failed: outcomes.every(({ end }) => end !== "answered"),
      };
    },
  });
}
