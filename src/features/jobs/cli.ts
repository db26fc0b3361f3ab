import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { askGateway } from "../../app/control.ts";
import type { App, Cli } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { UsageError, UserError } from "../../base/errors.ts";
import { readText, writeWhole } from "../../base/files.ts";
import { joined } from "../../base/messages.ts";
import { formatTime } from "../../base/time.ts";
import { isTimeZone } from "../../config/schema/values.ts";
import { collect, positiveNumber } from "../../console/options.ts";
import { examples, print, printJson, printList, warn } from "../../console/output.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { runJob } from "./cli-run.ts";
import { confirmation, jobJson, nextRunOf, runJson, runLine } from "./describe.ts";
import { applyFile, exportFile } from "./file.ts";
import { syncHeartbeat } from "./heartbeat.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import { openJobs } from "./open.ts";
import { fromWords } from "./words.ts";
import { moveJobs } from "./zone.ts";

interface CreateOptions {
  name?: string;
  deliver?: string[];
  tz?: string;
  reminder?: boolean;
  script?: string;
  model?: string;
  skill?: string[];
  secret?: string[];
  allow?: string[];
  deadline?: string;
  maxUsd?: number;
  maxTokens?: number;
  missed?: "run" | "skip";
}

type JobsApp = App & { jobs: Jobs };

export function register(program: Command, cli: Cli): void {
  // The heartbeat's job comes from the settings, which no gateway may have read yet.
  const withHeartbeat = (work: (opened: JobsApp) => void): Promise<void> =>
    cli.withFeature(openJobs, (app) => {
      syncHeartbeat(app.jobs);
      work(app);
    });

  const cron = program
    .command("cron")
    .description("make and manage scheduled jobs and reminders")
    .addHelpText(
      "after",
      examples('cron create "in 20m" "Take the bread out" --reminder', "cron list", "cron apply jobs.yaml --dry-run"),
    );

  cron
    .command("create")
    .description("make a job, or update the one with that name")
    .argument("<schedule>", 'cron, "every 2h", "in 20m", an ISO time, or everyday words')
    .argument("[prompt]", "the task")
    .option("--name <name>", "default: from the task's first words")
    .option("--deliver <address>", "where reports go; repeatable; default: the first owner", collect)
    .option("--tz <zone>", "default: the configured time zone")
    .option("--reminder", "send the prompt as it is, without a model")
    .option("--script <command>", "send this command's output; with a prompt, run that when the output is new")
    .option("--model <id>", "in place of the default model")
    .option("--skill <name>", "load this skill; repeatable", collect)
    .option("--secret <name>", "a variable that its commands may see; repeatable", collect)
    .option("--allow <command>", "a command that needs no asking; repeatable", collect)
    .option("--deadline <duration>", "default: limits.turn_time")
    .option("--max-usd <amount>", "the budget of one run", Number)
    .option("--max-tokens <count>", "the budget of one run", positiveNumber)
    .addOption(
      new Option("--missed <policy>", "after downtime, run once (the default) or skip").choices(["run", "skip"]),
    )
    .addHelpText(
      "after",
      examples(
        'cron create "0 10 * * 6" "Draft three blog ideas" --name weekend-draft --deliver slack:C0123',
        'cron create "every 1h" --script "df -h ."',
      ),
    )
    .action((schedule: string, text: string | undefined, options: CreateOptions) =>
      cli.withFeature(openJobs, (app) => create(app, schedule, text, options)),
    );

  cron
    .command("list")
    .description("show the jobs, soonest first")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) =>
      cli.withFeature(openJobs, ({ jobs }) =>
        printList(
          jobs.table.list().map((job) => jobJson(job, jobs)),
          options,
          say.noJobsInShell(),
          {
            name: (job) => job.name,
            schedule: (job) => job.schedule,
            zone: (job) => job.timezone,
            next: (job) =>
              job.next_run
                ? formatTime(Date.parse(job.next_run), job.timezone)
                : say.statePaused({ reason: job.pause_reason ?? "" }),
            kind: (job) => job.kind,
            deliver: (job) => job.deliver,
            last: (job) => job.last_status,
          },
        ),
      ),
    );

  cron
    .command("run <name>")
    .description("run a job now, deliver its report and print it")
    .action((name: string) => runJob(cli, name));

  cron
    .command("pause <name>")
    .description("stop a job's schedule")
    .action((name: string) => withHeartbeat(({ jobs }) => print(say.paused({ name: jobs.pause(name).spec.name }))));

  cron
    .command("resume <name>")
    .description("let a paused job go on")
    .action((name: string) =>
      withHeartbeat(({ jobs }) => print(say.resumed({ name, next: nextRunOf(jobs.resume(name)) }))),
    );

  cron
    .command("move <old-zone>")
    .description("move the repeating jobs of an earlier time zone to the configured one")
    .action((from: string) => cli.withFeature(openJobs, ({ jobs }) => print(moveJobs(jobs, from))));

  cron
    .command("remove <name>")
    .description("remove a job, and stop it if it is running")
    .action((name: string) =>
      cli.withFeature(openJobs, ({ jobs }) => {
        jobs.remove(name);
        print(say.removed({ name }));
      }),
    );

  cron
    .command("history [name]")
    .description("show runs and their deliveries, newest first")
    .option("--limit <count>", "how many", positiveNumber, 20)
    .option("--json", "print JSON, with each report")
    .action((job: string | undefined, { limit, json }: { limit: number; json?: boolean }) =>
      withHeartbeat(({ jobs, settings }) => {
        const runs = jobs.runs.history({ job: job && (jobs.table.get(job)?.spec.name ?? job), limit });
        if (job && runs.length === 0) jobs.require(job);
        if (json) printJson(runs.map(runJson));
        else print(runs.length > 0 ? joined(runs.map((run) => runLine(run, settings.config.timezone))) : say.noRuns());
      }),
    );

  cron
    .command("apply <file>")
    .description("make the jobs agree with a YAML file, by name")
    .option("--dry-run", "show what would change")
    .option("--prune", "also remove the jobs that the file does not name, but for reminders made in chat")
    .action((file: string, options: { dryRun?: boolean; prune?: boolean }) =>
      cli.withFeature(openJobs, async ({ jobs }) => {
        const source = statSync(file, { throwIfNoEntry: false })?.isDirectory() ? undefined : readText(file);
        if (source === undefined) throw new UserError(say.noFile({ file }));
        for (const { name, change } of await applyFile(jobs, file, source, { ...options, warn }))
          print(say.applied({ name, change }));
        if (options.dryRun) print(say.dryRun());
      }),
    );

  cron
    .command("export [file]")
    .description("write the jobs as YAML, by default to standard output")
    .action((file?: string) =>
      cli.withFeature(openJobs, ({ jobs }) =>
        file ? writeWhole(file, exportFile(jobs)) : void process.stdout.write(exportFile(jobs)),
      ),
    );
}

async function create(
  { jobs, agent, settings }: JobsApp,
  words: string,
  text: string | undefined,
  options: CreateOptions,
): Promise<void> {
  const { name, deliver, tz, script, model, deadline, missed } = options;
  if (text === undefined && options.reminder) throw new UsageError(say.needsText());
  if (text === undefined && !script && !jobs.live(name)) throw new UsageError(say.needsTask());
  if (tz !== undefined && !isTimeZone(tz)) throw new UserError(say.noSuchZone({ zone: tz }));
  const input = {
    ...{ name, deliver, script, model, deadline, missed },
    [options.reminder ? "reminder" : "prompt"]: text,
    timezone: tz,
    skills: options.skill,
    secrets: options.secret,
    commands: options.allow,
    max_usd: options.maxUsd,
    max_tokens: options.maxTokens,
  };
  const { signal } = new AbortController();
  await jobs.app.models.requireKnown(model, signal);
  const zone = tz ?? jobs.live(name)?.spec.timezone ?? settings.config.timezone;
  const ask = (prompt: string): Promise<string> => agent.ask(prompt, { origin: TERMINAL_ORIGIN, signal });
  const { job, isNew } = jobs.create({ ...input, schedule: await fromWords(words, zone, jobs.app.clock.now(), ask) });
  print(await confirmation(isNew, job, jobs));
  const status = await askGateway<Status>(settings.home, "status");
  if (!status || status.chatOnly) print(say.noGateway());
}
