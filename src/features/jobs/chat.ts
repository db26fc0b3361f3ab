import { isOwner, may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { asCode, joined } from "../../base/messages.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import { runLine } from "./describe.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import type { Requests } from "./requests.ts";
import { moveJobs } from "./zone.ts";

const RUNS_SHOWN = 10;

export const cronCommand = (jobs: Jobs, requests: Requests): ChatCommand => ({
  name: "cron",
  description: say.command(),
  guests: "anywhere",
  run({ args, origin }) {
    const [, word = "", name] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
    const action = word.toLowerCase() || "list";
    switch (action) {
      case "list": {
        const visible = requests.visible(origin);
        return visible.length > 0 ? asCode(requests.listing(visible)) : say.noJobs();
      }
      case "history": {
        const job = !name && may.seePrivate(origin.audience) ? undefined : requests.find(name, origin).spec.name;
        const { timezone } = jobs.app.settings.config;
        // A problem quotes the run's commands, and the run may have been a private one.
        const lines = jobs.runs
          .history({ job, limit: RUNS_SHOWN })
          .map((run) => runLine(may.seePrivate(origin.audience) ? run : { ...run, problem: null }, timezone));
        return lines.length > 0 ? asCode(joined(lines)) : say.noRuns();
      }
      case "move":
        if (!name || !isOwner(origin) || !may.seePrivate(origin.audience)) throw new UserError(say.moveUsage());
        return moveJobs(jobs, name);
      case "run":
      case "pause":
      case "resume":
      case "remove":
        return requests.act(action, name, origin);
      default:
        throw new UserError(say.usage());
    }
  },
});
