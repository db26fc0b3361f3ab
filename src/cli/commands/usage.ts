import { type Command, Option } from "commander";
import type { Cli } from "../../app/feature.ts";
import { daysBefore } from "../../base/time.ts";
import { positiveNumber } from "../../console/options.ts";
import { examples, print, printJson, printTable } from "../../console/output.ts";
import { formatCost, USAGE_GROUPS, type UsageGroup, type UsageTotal } from "../../store/usage.ts";
import { say } from "../messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("usage")
    .description("show tokens, cache hits and cost by day, chat, job and model")
    .addOption(new Option("--by <group>", "only this table").choices(USAGE_GROUPS))
    .option("--days <count>", "how far back", positiveNumber, 30)
    .option("--json", "print JSON, by day unless --by says otherwise")
    .addHelpText("after", examples("usage", "usage --by model --days 7 --json"))
    .action(({ by, days, json }: { by?: UsageGroup; days: number; json?: boolean }) =>
      cli.withApp(({ store, agent }) => {
        const since = daysBefore(agent.budget.today, days - 1);
        if (json) return printJson(store.usage.totals(by ?? "day", since).map((total) => toJson(by ?? "day", total)));
        const tables = (by ? [by] : USAGE_GROUPS)
          .map((group) => ({ group, totals: store.usage.totals(group, since) }))
          .filter(({ totals }) => totals.length > 0);
        if (tables.length === 0) print(say.noUsage());
        for (const [index, { group, totals }] of tables.entries()) {
          if (index > 0) print("");
          printTable(totals, {
            [group]: (total) => total.name,
            calls: (total) => total.calls,
            input: (total) => total.inputTokens,
            cached: (total) =>
              `${total.cachedTokens} (${Math.round((100 * total.cachedTokens) / (total.inputTokens || 1))}%)`,
            output: (total) => total.outputTokens,
            cost: formatCost,
          });
        }
      }),
    );
}

const toJson = (group: UsageGroup, total: UsageTotal) => ({
  [group]: total.name,
  calls: total.calls,
  input_tokens: total.inputTokens,
  cached_tokens: total.cachedTokens,
  output_tokens: total.outputTokens,
  usd: total.unpricedCalls === total.calls ? null : total.usd,
  unpriced_calls: total.unpricedCalls,
  estimated_calls: total.estimatedCalls,
});
