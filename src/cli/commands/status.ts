import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { type Status, statusOf } from "../../app/status.ts";
import { formatDuration } from "../../base/duration.ts";
import type { Text } from "../../base/messages.ts";
import { examples, print, printJson } from "../../console/output.ts";
import { formatCost } from "../../store/usage.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("status")
    .description("show channels, queues, next jobs and today's spend")
    .option("--json", "print JSON")
    .addHelpText("after", examples("status", "status --json"))
    .action(({ json }: { json?: boolean }) =>
      cli.withApp(async (app) => {
        const status = (await askGateway<Status>(cli.home, "status")) ?? statusOf(app);
        const { features, ...core } = status;
        if (json) printJson(Object.assign(core, ...features.map((each) => each.json)));
        else for (const [label, text] of describe(status)) print(`${`${label}:`.padEnd(10)} ${text}`);
      }),
    );
}

function describe(status: Status): [string, string][] {
  const { today } = status;
  const health = ({ state, problem }: { state: string; problem?: Text }): string =>
    problem ? `${state}. ${problem}` : state;
  const tokens = (count: number): string => count.toLocaleString("en-US");
  const scope = status.chatOnly ? ", only for a terminal: no channels and no schedules" : "";
  return [
    [
      "Gateway",
      status.running
        ? `running for ${formatDuration(status.uptimeMs ?? 0)}, process ${status.pid}${scope}`
        : "not running. `limpet gateway` starts it",
    ],
    ["Model", status.model],
    ...status.channels.map((channel): [string, string] => [channel.name, health(channel)]),
    [
      "Queues",
      `${status.turns.length} running, ${status.unanswered} unanswered, ${status.unsent} unsent, ${status.approvals} awaiting approval`,
    ],
    ...status.features.flatMap(({ lines }) => lines),
    [
      "Today",
      `${tokens(today.tokens)} of ${tokens(today.tokens_per_day)} tokens; cost ${formatCost(today)}, limit $${today.usd_per_day}`,
    ],
  ];
}
