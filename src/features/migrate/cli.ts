import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { log } from "@clack/prompts";
import { Argument, type Command, Option } from "commander";
import type { App, Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import type { Message, Text } from "../../base/messages.ts";
import { completeHome, homeAt } from "../../config/home.ts";
import { Settings } from "../../config/settings.ts";
import { confirm } from "../../console/confirm.ts";
import { agrees } from "../../console/dialog.ts";
import { examples, harmless, print, worded } from "../../console/output.ts";
import { signInHere } from "../../console/sign-in.ts";
import { chainFor, connectionProblem, loginTo, providerOf } from "../../models/endpoint.ts";
import { SIGN_INS } from "../../models/providers.ts";
import { say } from "./messages.ts";
import { applyPlan, findHomes, type RivalName, refuseOverlap, requireHome, rivals, withPlan } from "./migrate.ts";
import type { Plan } from "./plan/plan.ts";

interface ImportOptions {
  from?: string;
  agent?: string;
  dryRun?: boolean;
  yes?: boolean;
}

export function register(program: Command, cli: Cli): void {
  const withOptions = (command: Command): Command =>
    command
      .option("--from <folder>", "its home, if that is not in the usual place")
      .option("--agent <id>", "another of OpenClaw's agents than its default one")
      .option("--dry-run", "show the plan, and change nothing")
      .option("-y, --yes", "do not ask");

  withOptions(program.command("migrate"))
    .description("move in from OpenClaw or Hermes Agent")
    .addArgument(new Argument("<assistant>").choices(Object.keys(rivals)))
    .addHelpText("after", examples("migrate openclaw --dry-run", "migrate hermes --from /mnt/old/.hermes --yes"))
    .action((rival: RivalName, options: ImportOptions) => runImport(cli, rival, options));

  program.commands
    .find((command) => command.name() === "setup")
    ?.addOption(new Option("--import <assistant>", "first move in from its usual home").choices(Object.keys(rivals)))
    .hook("preAction", async (setup) => {
      const rival = setup.opts<{ import?: RivalName }>().import;
      if (rival) await runImport(cli, rival, { yes: true });
    });

  const claw = program.command("claw").description("the spelling that Hermes Agent uses");
  withOptions(claw.addHelpText("after", examples("claw migrate")).command("migrate"))
    .description("the same as `limpet migrate openclaw`")
    .addHelpText("after", examples("claw migrate --dry-run"))
    .action((options: ImportOptions) => runImport(cli, "openclaw", options));
}

/** Shows the plan, asks, and imports. Throws a `UserError` if the answer is no, or if a step failed. */
async function runImport(cli: Cli, rival: RivalName, options: ImportOptions = {}): Promise<void> {
  const found = requireHome(rival, options.from);
  refuseOverlap(found, cli.home.root);
  const work = (app: App): Promise<void> =>
    withPlan(app, { ...found, agent: options.agent }, async (plan) => {
      print(say.source({ title: found.title, folder: found.folder, root: cli.home.root }));
      await carryOut(plan, options);
      if (!options.dryRun && !options.yes && process.stdin.isTTY) await offerSignIns(app.settings);
    });
  await (options.dryRun && !existsSync(cli.home.database) ? inCopyOfHome(cli, work) : cli.withApp(work));
}

async function carryOut(plan: Plan, { dryRun, yes }: ImportOptions): Promise<void> {
  const show = (text: Text): void => print(plan.app.settings.secrets.mask(worded(text)));
  const list = (title: Message, items: Record<"what" | "why", Text>[]): void => {
    if (items.length > 0)
      show([`\n${worded(title)}:`, ...items.map((item) => `  ${worded(say.item(item))}`)].join("\n"));
  };
  list(
    say.toBring(),
    plan.steps.map(({ what, detail }) => ({ what, why: detail })),
  );
  list(say.leftBehind(), plan.left);
  if (plan.steps.length === 0) return show(`\n${worded(say.nothingNew())}`);
  if (dryRun) return show(`\n${worded(say.dryRun())}`);
  show("");
  await confirm(say.askImport(), yes);

  const shown = plan.left.length;
  const failures = await applyPlan(plan, show, new AbortController().signal);
  list(say.alsoLeft(), plan.left.slice(shown));
  if (failures > 0) throw new UserError(say.stepsFailed({ count: failures }));
  show(`\n${worded(say.done({ title: plan.title }))}`);
}

/** For the models that came without access, since the old home used a login. */
async function offerSignIns(settings: Settings): Promise<void> {
  settings.reload();
  const lacking = chainFor(settings, {}).flatMap((each) => (connectionProblem(each) ? providerOf(each.entry) : []));
  for (const name of SIGN_INS.filter((each) => lacking.includes(each)))
    if (await agrees(say.askSignIn({ title: loginTo(settings, name).title }))) await signInHere(settings, name);
}

/** Opening a home that has never been used would complete it, so a dry run opens a copy. */
async function inCopyOfHome(cli: Cli, work: (app: App) => Promise<void>): Promise<void> {
  const copy = homeAt(mkdtempSync(join(tmpdir(), "limpet-dry-run-")));
  try {
    for (const part of ["config", "env", "workspace", "installedSkills"] as const)
      if (existsSync(cli.home[part])) cpSync(cli.home[part], copy[part], { recursive: true, dereference: true });
    completeHome(copy);
    const app = cli.openApp(new Settings(copy, cli.rules));
    await work(app).finally(app.close);
  } finally {
    rmSync(copy.root, { recursive: true, force: true });
  }
}

export async function offerImports(cli: Cli, { settings, models }: App): Promise<void> {
  for (const { rival, title, folder } of findHomes()) {
    const isNew = models.problem() !== undefined;
    if (!(await agrees(say.offer({ title, folder }), isNew))) continue;
    await runImport(cli, rival).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      log.warn(harmless(error.text));
    });
    settings.reload();
  }
}
