import * as z from "zod";
import type { Outcome } from "../../agent/run.ts";
import { defineTool } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";

const AT_ONCE = 3;
const TASKS_AT_MOST = 12;
const BRIEF =
  "You are a subagent with one task, and cannot ask anyone anything. Do it with your tools, then reply with a short summary of what you did and found, and of anything that failed.";

const task = z.object({
  goal: z.string().min(1),
  context: z.string().optional().describe("All that it needs to know: it sees nothing of this conversation"),
  model: z.string().optional().describe("Another model, as ID or PROVIDER:ID"),
});

export const delegateTaskTool = ({ agent }: App) =>
  defineTool({
    name: "delegate_task",
    summary: "hand tasks to subagents that work side by side",
    description: `Give each task to an isolated subagent, ${AT_ONCE} at a time, and get their summaries.`,
    input: z.object({ tasks: z.array(task).min(1).max(TASKS_AT_MOST) }),
    runs: ["chat", "job"],
    async run({ tasks }, run) {
      const outcomes: Outcome[] = [];
      const waiting = tasks.entries();
      const work = async (): Promise<void> => {
        for (const [index, { goal, context, model }] of waiting)
          outcomes[index] = await agent.runIsolated([BRIEF, `Task: ${goal}`, context ?? []].flat().join("\n\n"), {
            kind: "subagent",
            origin: run.origin,
            signal: run.signal,
            parent: run,
            choice: model ? { model } : {},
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
