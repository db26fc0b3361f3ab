// The evaluation's command line. It runs under Vitest, since it shares the tests' servers.
import { Command, InvalidArgumentError } from "commander";
import { startVitest } from "vitest/node";

function positive(text) {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}

const command = new Command("npm run eval --")
  .argument("[names...]", "tasks or areas; by default all")
  .option("--provider <name>", "a provider, whose key is read from its usual variable", "custom")
  .option("--model <id>", "the model")
  .option("--base-url <url>", "its address; a custom provider's key is read from EVAL_API_KEY")
  .option("--config <file>", "YAML to merge over each home's settings")
  .option("--usd <cap>", "the most that the run may spend", positive, 5)
  .option("--tokens <cap>", "the same in tokens, for a model with no price", positive, 5_000_000)
  .option("--parallel <count>", "tasks at once", (text) => Math.ceil(positive(text)), 1)
  .option("--minutes <limit>", "for one task, and so for one answer of the model", positive, 15)
  .option("--out <folder>", "for transcripts and results.json", "eval-results")
  .option("--list", "print the tasks")
  .option("--check", "test the graders, with no real model")
  .option("--only <half>", "of --check: solved or idle")
  .parse();
const options = { ...command.opts(), names: command.args };
if (!options.model && !options.list && !options.check) command.error("Name a model with --model. See --help.");

const vitest = await startVitest("test", [], {
  include: [`bench/eval/${options.check ? "graders" : "model"}.check.ts`],
  provide: { options },
  testNamePattern: options.only,
  watch: false,
  reporters: ["dot"],
  disableConsoleIntercept: true,
  testTimeout: 0,
  expect: { poll: { timeout: 300_000, interval: 100 } },
});
await vitest.close();
