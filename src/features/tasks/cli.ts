import type { Command } from "commander";
import { formatAddress } from "../../../channels/address.ts";
import type { Cli } from "../../app/feature.ts";
import { formatDuration } from "../../base/duration.ts";
import { UsageError } from "../../base/errors.ts";
import { examples, print, printList } from "../../console/output.ts";
import { say } from "./messages.ts";
import { openTasks } from "./open.ts";
import type { Task } from "./task.ts";

const ENDED_SHOWN = 200;

const toRow = ({ id, kind, status, origin, title, startedMs, endedMs, tokens, usd }: Task) => ({
  ...{ id, kind, status, chat: formatAddress(origin), title, tokens, usd },
  started: new Date(startedMs).toISOString(),
  seconds: Math.round(((endedMs ?? Date.now()) - startedMs) / 1000),
});

export function register(program: Command, cli: Cli): void {
  const command = program
    .command("tasks")
    .description("show and stop background commands, subagents and goals")
    .addHelpText("after", examples("tasks", "tasks --json", "tasks stop 3"));
  command
    .command("list", { isDefault: true })
    .description("list the running tasks, and then those that have ended")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) =>
      cli.withFeature(openTasks, ({ tasks }) =>
        printList(tasks.table.latest(ENDED_SHOWN).map(toRow), options, say.noneYet(), {
          id: (row) => row.id,
          kind: (row) => row.kind,
          status: (row) => row.status,
          time: (row) => formatDuration(row.seconds * 1000),
          chat: (row) => row.chat,
          title: (row) => row.title,
        }),
      ),
    );
  command
    .command("stop <id>")
    .description("stop a task, and tell its chat")
    .action((id: string) => {
      if (!/^\d+$/.test(id)) throw new UsageError(say.notAnId({ id }));
      return cli.withFeature(openTasks, ({ tasks }) => {
        tasks.stop(Number(id));
        print(say.stoppedOne({ id }));
      });
    });
}
