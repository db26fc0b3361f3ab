import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { UserError } from "../../base/errors.ts";
import { packageRoot } from "../../base/files.ts";
import { tryLock } from "../../base/lock.ts";
import { findHome, type Home } from "../../config/home.ts";
import { listProfiles } from "../../config/profiles.ts";
import { examples, print, warn } from "../../console/output.ts";
import { backUp } from "../../store/backup.ts";
import { copiesOf } from "../../store/copies.ts";
import { failureText } from "../../store/database.ts";
import { Clone, type Plan } from "./clone.ts";
import { say } from "./messages.ts";

/** A migration of a large database comes first. */
const BACK_WITHIN_MS = 300_000;
const LOOK_EVERY_MS = 250;

export function register(program: Command, cli: Cli): void {
  program
    .command("update")
    .description("build the latest version, try it on a copy of the home, and then switch to it")
    .option("--check", "only say whether there is one")
    // Every older version calls the new one so.
    .addOption(new Option("--prove <backup>").hideHelp())
    .addHelpText("after", examples("update", "update --check"))
    .action(async ({ check, prove }: { check?: boolean; prove?: string }) => {
      if (prove) return (await import("./proof.ts")).proveOn(prove, cli);
      if (!existsSync(join(packageRoot, ".git")))
        return print(process.env.LIMPET_IN_IMAGE ? say.inImage() : say.fromPackage());
      const clone = new Clone(packageRoot);
      const plan = await clone.plan();
      if (plan.from === plan.to) return print(say.upToDate());
      const [subject] = plan.news;
      print(subject ? say.found({ commits: plan.news.length, subject }) : say.unbuilt());
      if (check) print(say.howToUpdate());
      else await install(clone, plan);
    });
}

/** For all profiles, since they share the program. */
async function install(clone: Clone, plan: Plan): Promise<void> {
  mkdirSync(clone.work, { recursive: true });
  const unlock = tryLock(join(clone.work, "lock"));
  if (!unlock) throw new UserError(say.alreadyUpdating());
  try {
    await prepare(clone, plan).catch((error: unknown) => {
      throw new UserError(say.abandoned({ problem: failureText(error) }));
    });
    await clone.takeBuild();
    print(say.switched({ commit: plan.to.slice(0, 7) }));
    await Promise.all(listProfiles().map((name) => restart(findHome(name), plan)));
  } finally {
    clone.clear();
    unlock();
  }
}

/** The backup comes after the build, so that it is as fresh as it can be. */
async function prepare(clone: Clone, plan: Plan): Promise<void> {
  print(say.building());
  await clone.build(plan);
  const home = findHome();
  if (existsSync(home.config)) {
    const file = join(copiesOf(home.database), "before-update.tar.gz");
    mkdirSync(copiesOf(home.database), { recursive: true, mode: 0o700 });
    await backUp(home, file);
    print(say.backedUp({ file }));
    print(say.proving());
    await clone.runNext("update", "--prove", file);
  }
  await clone.takeSource(plan);
}

/** Resolves once a new process answers. A gateway that was not running is left so. */
async function restart(home: Home, { from }: Plan): Promise<void> {
  const status = (): Promise<Status | undefined> => askGateway<Status>(home, "status");
  const before = await status();
  if (!before || before.chatOnly) return;
  if (!(await askGateway(home, "restart").catch(() => false))) return warn(say.restartYourself({ home: home.root }));
  for (let waitedMs = 0; waitedMs < BACK_WITHIN_MS; waitedMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS);
    const now = await status().catch(() => undefined);
    if (now && now.pid !== before.pid) return print(say.running({ home: home.root }));
  }
  throw new UserError(say.notBack({ home: home.root, commit: from.slice(0, 7) }));
}
