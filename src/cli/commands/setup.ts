import { type Command, Option } from "commander";
import { manifests } from "../../../channels/table.ts";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UsageError } from "../../base/errors.ts";
import { isWebAddress } from "../../console/options.ts";
import { examples, print, speak } from "../../console/output.ts";
import { providers } from "../../models/providers.ts";
import { hasTerminal } from "../first-run.ts";
import { say } from "../messages.ts";
import type { Flags } from "../setup/scripted.ts";
import { talk } from "./chat.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("setup")
    .description("choose a model, connect chat apps and pair with them; with any flag, it asks nothing")
    .addOption(new Option("--provider <name>", "who provides the model").choices(Object.keys(providers)))
    .option("--model <id>", "the model (default: the provider's usual one)")
    .option("--base-url <url>", "the model server's address", webAddress)
    .option("--key-env <name>", "the variable that holds the key (default: the provider's usual one)")
    .addOption(
      new Option("--channel <names...>", "fail unless these have their variables set").choices(Object.keys(manifests)),
    )
    .option("--owner <accounts...>", "owners as CHANNEL:ID, in place of pairing")
    .option("--timezone <zone>", "such as Asia/Tokyo")
    .option("--language <name>", "such as ja or zh (default: each reader's own)")
    .option("--service", "install the service and start it")
    .option("--no-check", "save without calling the model or the chat apps")
    .option("-y, --yes", "ask nothing: use the settings and the environment")
    .addHelpText(
      "after",
      examples(
        "setup",
        "setup --provider openai --model gpt-5.4-mini --owner telegram:1001",
        "setup --base-url http://localhost:8000/v1 --model qwen3 --key-env MY_KEY",
      ),
    )
    .action(async (flags: Flags, command: Command) => {
      const hasFlags = Object.keys(flags).some((name) => command.getOptionValueSource(name) === "cli");
      if (hasTerminal() && !hasFlags) return converse(cli);
      const { setUpFromFlags } = await import("../setup/scripted.ts");
      await cli.withApp((app) => setUpFromFlags(cli, app, flags));
      print(say.setUpIn({ root: cli.home.root }));
    });
}

function webAddress(text: string): string {
  if (isWebAddress(text)) return text;
  throw new UsageError(say.badAddress({ text }));
}

async function converse(cli: Cli): Promise<void> {
  const [{ setUp }, { agrees }] = await Promise.all([import("../setup/wizard.ts"), import("../../console/dialog.ts")]);
  // For what is wrong with the settings, which comes before their `language` is known.
  speak(undefined);
  await cli.withApp((app) => setUp(cli, app));
  if (await askGateway(cli.home, "status")) print(say.sayHello());
  else if (await agrees(say.askStart())) await talk(cli, { chatOnly: false });
  else print(say.howToStart());
}
