import type { App, Feature, OpenFeature } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { type ChatCommand, NO_REPLY } from "../../gateway/commands/command.ts";
import { openTasks } from "../tasks/open.ts";
import type { Tasks } from "../tasks/tasks.ts";
import { Goals } from "./goals.ts";
import { say } from "./messages.ts";
import { goalSettings } from "./settings.ts";
import { goalTool } from "./tool.ts";

const goalCommand = (tasks: Tasks, goals: Goals): ChatCommand => ({
  name: "goal",
  description: say.command(),
  run(call) {
    const { args: text, origin } = call;
    const word = text.toLowerCase();
    if (!["", "stop", "resume"].includes(word)) {
      goals.start(call, { text, isTyped: true, notes: [], sources: [] });
      return NO_REPLY;
    }
    const goal = word === "resume" ? goals.latestAt(origin) : goals.runningAt(origin);
    if (!goal) throw new UserError(say.none());
    if (!word) return goals.progressOf(goal);
    if (word === "stop") tasks.stop(goal.id);
    else goals.start(call, goal.state);
    return NO_REPLY;
  },
});

function openGoals(app: App): OpenFeature {
  const { tasks } = app.use(openTasks);
  const goals = new Goals(app, tasks);
  return {
    tools: [goalTool(app, tasks, goals)],
    commands: [goalCommand(tasks, goals)],
    guideTurn: (first) => goals.guide(first),
  };
}

export const goals: Feature = { settings: goalSettings, open: openGoals };
