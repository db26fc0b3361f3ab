// The tasks, on the model that the command line names.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject, test } from "vitest";
import { parse } from "yaml";
import { providerNamed } from "../../src/models/providers.ts";
import { attempt, inLanes } from "./attempt.ts";
import { HEADING, rowOf, summaryOf } from "./report.ts";
import { chooseTasks } from "./tasks/index.ts";

const options = inject("options");

function namedModel({ provider, model, baseUrl }) {
  const known = providerNamed(provider);
  const url = baseUrl ?? known?.baseUrl;
  if (!url) throw new Error(`The provider ${provider} has no address. Name another, or give --base-url.`);
  const key = process.env[known?.keyVariable ?? "EVAL_API_KEY"];
  const settings = { provider, default: model, base_url: baseUrl, api_key: key && "${EVAL_API_KEY}" };
  return { url, settings, env: key && { EVAL_API_KEY: key }, close() {} };
}

test("the evaluation ran to its end", async () => {
  const tasks = chooseTasks(options.names);
  if (options.list) return console.log(tasks.map(({ area, name }) => area.padEnd(12) + name).join("\n"));
  const model = namedModel(options);
  const config = options.config ? parse(readFileSync(options.config, "utf8")) : {};
  // Each lane has its share of the caps, and gives what is left of it to its next home as the daily limit.
  const lanes = Math.min(options.parallel, tasks.length);
  const purses = Array.from({ length: lanes }, () => ({ usd: options.usd / lanes, tokens: options.tokens / lanes }));
  console.log(HEADING);
  const results = await inLanes(tasks, lanes, async (task, lane) => {
    const result = await attempt(task, { ...options, model, config, purse: purses[lane] });
    console.log(rowOf(result));
    return result;
  });
  console.log(`${summaryOf(results)}\nTranscripts are in ${options.out}.`);
  writeFileSync(join(options.out, "results.json"), JSON.stringify({ options, results }, null, 2));
});
