import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { asProse } from "../../base/messages.ts";
import { estimateText } from "../../models/tokens.ts";
import type { Tasks } from "../tasks/tasks.ts";
import type { Goals } from "./goals.ts";
import { say } from "./messages.ts";
import { NOTES_TOKENS } from "./notes.ts";

export const goalTool = ({ store, settings }: App, tasks: Tasks, goals: Goals) =>
  defineTool({
    name: "goal",
    summary: "{action: start, text} work on for many turns, when asked for long work",
    description:
      "start: set this chat's goal, and get turn after turn for it. " +
      'note: keep a short note; the first, or one that begins with "Plan", is the plan. ' +
      "done: the result, and how you checked it. blocked: what you need from the user.",
    input: z.object({ action: z.enum(["start", "note", "done", "blocked"]), text: z.string().trim().min(1) }),
    runs: ["chat"],
    approval({ action, text }, run) {
      if (action !== "start") return undefined;
      if (!tasks.isAskedFor(run)) throw new Error("A goal can only be started in answer to the user. Ask them.");
      return run.holdsOutsideText()
        ? { reason: say.askToKeepOn({ why: run.reach.whyAsk() }), action: text }
        : undefined;
    },
    run({ action, text }, run) {
      if (action === "start") {
        goals.start(run, { text, isTyped: false, notes: [], sources: store.sessions.sources(run.sessionId) });
        return "The goal is set, and the user sees its progress. End this turn with one line; your next begins at once.";
      }
      const goal = goals.runningAt(run.origin);
      if (!goal) throw new Error("This chat has no goal.");
      if (action === "note") {
        if (estimateText(text) > NOTES_TOKENS)
          throw new Error(`A note may have about ${NOTES_TOKENS / 2} words. Put the details in a file.`);
        goals.note(goal, settings.secrets.mask(text), run);
        return "Noted.";
      }
      goals.finish(
        goal,
        { status: action, how: say[action]({ text: asProse(text) }), output: action === "done" ? "" : undefined },
        run,
      );
      return "The goal has ended, and the user has been sent your text. Add only what that leaves out, or reply [SILENT].";
    },
  });
