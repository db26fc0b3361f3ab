import type { Command } from "commander";
import { formatAddress } from "../../../channels/address.ts";
import type { Cli } from "../../app/feature.ts";
import { DURATION, toMs } from "../../base/duration.ts";
import { UsageError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { readTime, zoneNamed } from "../../base/zones.ts";
import { examples, printList } from "../../console/output.ts";
import { attemptsIn } from "./attempts.ts";
import { hostsReachedIn } from "./hosts.ts";
import { say } from "./messages.ts";

const ARGUMENT_CHARS = 100;

export function register(program: Command, cli: Cli): void {
  program
    .command("audit")
    .description("show every attempt to use a tool or run a job's script: who asked, where, and how it ended")
    .option("--since <time>", "how long ago, such as 7d, or a date with or without a time")
    .option("--until <time>", "the same; only what came before it")
    .option("--hosts", "show the hosts that commands, downloads and the browser reached instead")
    .option("--json", "print JSON, with the whole arguments")
    .addHelpText("after", examples("audit --since 24h", "audit --since 2030-03-01 --until 2030-04-01 --json"))
    .action(({ since, until, hosts, json }: { since?: string; until?: string; hosts?: boolean; json?: boolean }) =>
      cli.withApp(({ store, settings: { config, secrets } }) => {
        const sinceMs = since === undefined ? 0 : momentOf(since, config.timezone);
        const untilMs = until === undefined ? Number.MAX_SAFE_INTEGER : momentOf(until, config.timezone);
        const time = (row: { time: Date }) => formatTime(row.time.getTime(), config.timezone);
        if (hosts)
          return printList(hostsReachedIn(store, sinceMs, untilMs), { json }, say.noHosts(), {
            time,
            chat: formatAddress,
            task: ({ taskId }) => taskId ?? undefined,
            host: ({ host }) => host,
          });
        const attempts = Array.from(attemptsIn(store, sinceMs, untilMs), (attempt) => ({
          ...attempt,
          // A value may have become a secret since it was logged.
          arguments: JSON.parse(secrets.maskInJson(JSON.stringify(attempt.arguments))) as unknown,
        }));
        printList(attempts, { json }, say.none(), {
          time,
          person: ({ person }) => person,
          chat: formatAddress,
          job: ({ job }) => job,
          tool: ({ tool }) => tool,
          outcome: ({ outcome }) => outcome,
          arguments: (attempt) => shorten(JSON.stringify(attempt.arguments), ARGUMENT_CHARS),
        });
      }),
    );
}

function momentOf(text: string, timezone: string): number {
  try {
    return DURATION.test(text) ? Date.now() - toMs(text) : readTime(text, zoneNamed(timezone)).atMs;
  } catch {
    throw new UsageError(say.notATime({ text }));
  }
}
