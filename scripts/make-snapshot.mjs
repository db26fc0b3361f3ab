// Writes src/models/snapshot.ts from an unpacked wheel of litellm. docs/models.md has the commands.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { providers } from "../src/models/providers.ts";

const NOTICE_MS = 90 * 86_400_000;
const TASKS = {
  chat: undefined,
  responses: undefined,
  embedding: "embedding",
  audio_transcription: "transcription",
  audio_speech: "speech",
  image_generation: "image",
};

const [folder, target = "src/models/snapshot.ts"] = process.argv.slice(2);
if (!folder) fail("Usage: npm run snapshot -- UNPACKED_WHEEL [FILE]");
const about = readdirSync(folder).find((name) => name.endsWith(".dist-info"));
const licence = readFileSync(join(folder, about, "licenses/LICENSE"), "utf8");
const source = JSON.parse(readFileSync(join(folder, "litellm/model_prices_and_context_window_backup.json"), "utf8"));

function fail(text) {
  console.error(text);
  process.exit(1);
}

const perMillion = (usd) => (usd === undefined ? undefined : Number((usd * 1e6).toPrecision(6)));

function tierOf(costs, above = 0, suffix = "") {
  const output = perMillion(costs[`output_cost_per_token${suffix}`] ?? costs.output_cost_per_image_token);
  const reasoning = perMillion(costs[`output_cost_per_reasoning_token${suffix}`]);
  return {
    above: above || undefined,
    input: perMillion(costs[`input_cost_per_token${suffix}`]),
    output: output ?? 0,
    cached_input: perMillion(costs[`cache_read_input_token_cost${suffix}`]),
    reasoning: reasoning > output ? reasoning : undefined,
  };
}

function tiersOf(model) {
  if (model.mode.startsWith("audio")) return undefined;
  if (model.mode === "image_generation")
    return model.output_cost_per_image_token && [tierOf({ ...model, output_cost_per_token: undefined })];
  const steps = Object.keys(model).flatMap((key) => /^input_cost_per_token_above_(\d+)k_tokens$/.exec(key)?.[1] ?? []);
  const tiers = model.tiered_pricing?.map((tier) => tierOf(tier, tier.range[0])) ?? [
    tierOf(model),
    ...steps.map((step) => tierOf(model, step * 1000, `_above_${step}k_tokens`)),
  ];
  return tiers[0].input === undefined ? undefined : tiers.sort((a, b) => (a.above ?? 0) - (b.above ?? 0));
}

const eachOf = (model) =>
  ({
    audio_transcription: model.input_cost_per_second,
    audio_speech: model.input_cost_per_character,
    image_generation: model.output_cost_per_image ?? (tiersOf(model) ? undefined : model.input_cost_per_image),
  })[model.mode];

function effortsOf(model, id, provider) {
  if (!model.supports_reasoning) return undefined;
  const hasSwitch = provider.thinkingSwitch || provider.api === "anthropic" || id.includes("claude");
  const canStop = model.supports_none_reasoning_effort ?? (hasSwitch && !model.thinking_always_on);
  const higher = ["xhigh", "max"].filter((level) => model[`supports_${level}_reasoning_effort`]);
  return (model.reasoning_effort_levels ?? [...(canStop ? ["none"] : []), "low", "medium", "high", ...higher]).join(
    " ",
  );
}

const listings = new Map();
for (const [key, model] of Object.entries(source)) {
  const provider = Object.values(providers).find(({ listedAs }) => listedAs && listedAs === model.litellm_provider);
  if (!provider || !(model.mode in TASKS)) continue;
  const idOf = (name) => name.replace(`${provider.listedAs}/`, "");
  const id = idOf(key);
  // Elsewhere a slash marks a region, a size or a quality, and no model's id.
  if (!/^[\w./:-]+$/.test(id) || (id.includes("/") && provider.listedAs !== "groq")) continue;
  const task = TASKS[model.mode];
  const hasSuccessor = source[model.successor_model]?.mode === model.mode;
  listings.set(`${provider.listedAs} ${id}`, {
    task,
    tiers: tiersOf(model),
    each: eachOf(model),
    ...(!task && {
      context: model.max_input_tokens,
      sees: model.supports_vision,
      efforts: effortsOf(model, id, provider),
      adaptive: model.supports_adaptive_thinking,
    }),
    retires: model.deprecation_date,
    successor: hasSuccessor ? idOf(model.successor_model) : undefined,
  });
}

const problems = Object.entries(providers).flatMap(([name, { listedAs, defaultModel, media = {} }]) =>
  [defaultModel, ...Object.values(media)].flatMap((id) => {
    const { retires, successor } = listings.get(`${listedAs} ${id}`) ?? {};
    if (!successor || !(Date.parse(retires) < Date.now() + NOTICE_MS)) return [];
    return `The default ${name}:${id} retires on ${retires}. Put ${successor} in src/models/providers.ts.`;
  }),
);
if (problems.length > 0) fail(problems.join("\n"));

const lines = [...listings].map(([name, listing]) => `${name} ${JSON.stringify(listing).replace(/[`$\\]/g, "")}`);
writeFileSync(
  target,
  `/*! Made by scripts/make-snapshot.mjs from the price file of ${about.replace(".dist-info", "")}.

${licence.slice(licence.indexOf("MIT License")).trim()}
*/

/** A line for each model: its provider, its id and a \`Listing\`. As text, it costs nothing to load. */
export const SNAPSHOT: string = \`
${lines.sort().join("\n")}
\`;
`,
);
console.log(`Wrote ${lines.length} models.`);
