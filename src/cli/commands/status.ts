import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { type Status, statusOf } from "../../app/status.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration, type Text } from "../../base/messages.ts";
import { examples, print, printJson } from "../../console/output.ts";
import type { Trouble } from "../../gateway/core.ts";
import { formatCost } from "../../store/usage.ts";
import { say } from "../messages.ts";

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
  program
    .command("health")
    .description("exit with 0 if the gateway runs and is healthy, and with 1 if not; it needs no port")
    .addHelpText("after", examples("health", "health || limpet service restart"))
    .action(async () => {
      const troubles = await askGateway<Trouble[]>(cli.home, "health");
      if (!troubles) throw new UserError(say.limpetNotRunning());
      if (troubles.length > 0) throw new UserError(troubles.map(({ area, text }) => `${area}: ${text}`).join("\n"));
      print("ok");
    });
}

function describe(status: Status): [Text, Text][] {
  const { today } = status;
  const health = ({ state, problem }: { state: string; problem?: Text }): string =>
    problem ? `${state}. ${problem}` : state;
  const tokens = (count: number): string => count.toLocaleString("en-US");
  return [
    [
      say.statusGateway(),
      status.running
        ? say.statusRunning({
            time: asDuration(status.uptimeMs ?? 0),
            pid: status.pid ?? "",
            chatOnly: !!status.chatOnly,
          })
        : say.statusNotRunning(),
    ],
    [say.statusModel(), status.model],
    ...status.channels.map((channel): [string, string] => [channel.name, health(channel)]),
    [
      say.statusQueues(),
      say.queues({
        running: status.turns.length,
        unanswered: status.unanswered,
        unsent: status.unsent,
        approvals: status.approvals,
      }),
    ],
    ...status.features.flatMap(({ lines }) => lines),
    [
      say.statusToday(),
      say.spentToday({
        tokens: tokens(today.tokens),
        mostTokens: tokens(today.tokens_per_day),
        cost: formatCost(today),
        mostUsd: today.usd_per_day,
      }),
    ],
  ];
}
