import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { codeBlock, literal } from "../../base/text.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import { runLine } from "./describe.ts";
import type { Jobs } from "./jobs.ts";
import type { Requests } from "./requests.ts";

const RUNS_SHOWN = 10;

export const cronCommand = (jobs: Jobs, requests: Requests): ChatCommand => ({
  name: "cron",
  description: "List jobs, or run, pause, resume, remove or show the history of one",
  guests: "anywhere",
  run({ args, origin }) {
    const [, word = "", name] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
    const action = word.toLowerCase() || "list";
    switch (action) {
      case "list": {
        const visible = requests.visible(origin);
        return visible.length > 0
          ? codeBlock(requests.listing(visible))
          : "There are no jobs. Ask me for one in your own words.";
      }
      case "history": {
        const job = !name && may.seePrivate(origin.audience) ? undefined : requests.find(name, origin).spec.name;
        const { timezone } = jobs.app.settings.config;
        // A problem quotes the run's commands, and the run may have been a private one.
        const lines = jobs.runs
          .history({ job, limit: RUNS_SHOWN })
          .map((run) => runLine(may.seePrivate(origin.audience) ? run : { ...run, problem: null }, timezone));
        return lines.length > 0 ? codeBlock(lines.join("\n")) : "Nothing has run yet.";
      }
      case "run":
      case "pause":
      case "resume":
      case "remove":
        return literal(requests.act(action, name, origin));
      default:
        throw new UserError(
          "Use /cron, or /cron run, pause, resume, remove or history with a job's name. To make a job, just ask for it.",
        );
    }
  },
});
