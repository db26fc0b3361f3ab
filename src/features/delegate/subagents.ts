import { randomBytes } from "node:crypto";
import { accountFromLog } from "../../agent/account.ts";
import { Conversation } from "../../agent/conversation.ts";
import { ActiveRun } from "../../agent/run.ts";
import type { Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { DAY_MS } from "../../base/duration.ts";
import { defineMessages } from "../../base/messages.ts";
import { openTasks } from "../tasks/open.ts";

const BRIEF =
  "You are a subagent with one task, and cannot ask anyone anything. Do it with your tools, then reply with a short summary of what you did and found, and of anything that failed.";

const say = defineMessages("subagents", {
  label: "Subagent {id}",
  finished: "It finished.",
  unfinished: "It did not finish. {problem}",
});

export interface Assignment {
  goal: string;
  context?: string;
  model?: string;
}

export const promptOf = ({ goal, context }: Assignment): string =>
  [BRIEF, `Task: ${goal}`, context ?? []].flat().join("\n\n");

/** Returns how to leave subagents working in the background. All of them start, or none; the result is their ids. */
export function backgroundSubagents(app: App): (run: Run, assignments: Assignment[]) => number[] {
  const { agent, store, settings } = app;

  const start = app.use(openTasks).tasks.register<Assignment & { sessionId: string }>({
    name: "subagent",
    label: say.label,
    resumes: true,
    async run({ origin, state, start }, context) {
      const { end, text, notice } = await agent.runIsolated(promptOf(state), {
        ...context,
        kind: "subagent",
        origin,
        sessionId: state.sessionId,
        startedBy: start.sessionId,
        read: start.sources,
        choice: { model: state.model },
      });
      if (end === "answered") return { status: "done", how: say.finished(), output: text };
      const how = say.unfinished({ problem: notice ?? text });
      // The notice of a limit has the account in it.
      return end === "failed" ? { status: "failed", how } : { status: "cut-off", how, output: "" };
    },
    describe: ({ state }) => ({ text: state.goal, sessionId: state.sessionId }),
    /** Without an answer, its last calls tell how far it came. */
    result({ state: { sessionId } }) {
      const calls = accountFromLog(new Conversation(store.sessions, sessionId));
      return { output: String(calls ?? ""), sources: store.sessions.sources(sessionId) };
    },
  });

  return (run, assignments) => {
    const { max_tokens: tokens, max_usd: usd } = settings.config.tasks;
    const inherited = run instanceof ActiveRun ? run.choice.model : undefined;
    return store.db.transaction(() =>
      assignments.map(({ goal, context, model = inherited }) => {
        const state = { goal, context, model, sessionId: randomBytes(6).toString("hex") };
        return start(run, { title: goal, state, timeMs: DAY_MS, budget: { tokens, usd } }).id;
      }),
    );
  };
}
