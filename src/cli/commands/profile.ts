import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { findHome } from "../../config/home.ts";
import { createProfile, deleteProfile, listProfiles } from "../../config/profiles.ts";
import { confirm } from "../../console/confirm.ts";
import { examples, print, printList } from "../../console/output.ts";
import { mainEndpoint } from "../../models/endpoint.ts";
import { say } from "../messages.ts";

const isRunning = async (name: string): Promise<boolean> => (await askGateway(findHome(name), "status")) !== undefined;

export function register(program: Command, cli: Cli): void {
  const profile = program
    .command("profile")
    .description("keep separate assistants, each with a whole home of its own")
    .addHelpText("after", examples("profile create work --copy-model", "--profile work setup", "profile delete work"));

  profile
    .command("create <name>")
    .description("make a profile")
    .option("--copy-model", "start with this profile's model and its key")
    .action((name: string, { copyModel }: { copyModel?: boolean }) => {
      const settings = copyModel ? cli.settings() : undefined;
      const { root } = createProfile(name, cli.rules, {
        modelFrom: settings && { settings, key: mainEndpoint(settings).key },
      });
      print(say.profileMade({ root, name }));
    });

  profile
    .command("list", { isDefault: true })
    .description("list the profiles")
    .option("--json", "print JSON")
    .action(async (options: { json?: boolean }) => {
      const rows = await Promise.all(
        listProfiles().map(async (name) => ({ name, home: findHome(name).root, running: await isRunning(name) })),
      );
      printList(rows, options, "", {
        name: (row) => row.name,
        running: (row) => (row.running ? "yes" : "no"),
        home: (row) => row.home,
      });
    });

  profile
    .command("delete <name>")
    .description("remove a profile with all its memory, history and secrets")
    .option("-y, --yes", "do not ask")
    .action(async (name: string, { yes }: { yes?: boolean }) => {
      if (name !== "default" && listProfiles().includes(name)) {
        if (await isRunning(name)) throw new UserError(say.profileRunning({ name }));
        await confirm(say.askDeleteProfile({ root: findHome(name).root }), yes);
      }
      deleteProfile(name);
      print(say.profileDeleted({ name }));
    });
}
