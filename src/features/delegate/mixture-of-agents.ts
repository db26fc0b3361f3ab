import * as z from "zod";
import { ActiveRun } from "../../agent/run.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { listOf, section } from "../../config/schema/values.ts";
import { chainFor, problemOf } from "../../models/endpoint.ts";

const REFERENCES = 4;
const COMBINE =
  "Several models answered the question below. Some may be wrong. Weigh their answers critically, and write the one best answer, without mentioning them.";

export const mixtureSettings = {
  mixture: section({ reference_models: listOf(z.string()), aggregator: z.string().optional() }),
};

export function mixtureOfAgentsTool({ settings, agent, models }: App) {
  /** With none set, the run's model, the main one and its fallbacks take turns. */
  function referenceModels(run: Run): string[] {
    const { reference_models } = settings.config.mixture;
    if (reference_models.length > 0) return reference_models;
    const chain = chainFor(settings, { model: run instanceof ActiveRun ? run.choice.model : undefined });
    const names = [...new Set(chain.filter((each) => !problemOf(each)).map(({ name }) => name))];
    return Array.from({ length: REFERENCES }, (_, index) => names[index % names.length] ?? chain[0].name);
  }

  return defineTool({
    name: "mixture_of_agents",
    summary: "{question} ask several models, if it is hard",
    description:
      "Get four answers, from different models if several are set up, and have them combined. It costs five calls, so keep it for hard questions.",
    input: z.object({ question: z.string().min(1).describe("With all that is needed to answer it") }),
    runs: ["chat", "job"],
    grantable: true,
    async run({ question }, run) {
      const asked = referenceModels(run);
      const results = await Promise.allSettled(
        asked.map((model) => agent.askWithin(run, question, { model, only: true })),
      );
      run.signal.throwIfAborted();
      const answers = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
      const failures = results.flatMap((result) => (result.status === "rejected" ? [messageOf(result.reason)] : []));
      if (answers.length === 0) throw new Error(`No model answered. ${[...new Set(failures)].join(" ")}`);
      const prompt = [
        COMBINE,
        `Question:\n${question}`,
        ...answers.map((answer, index) => `Answer ${index + 1}:\n${answer}`),
      ];
      const combined = await agent.askWithin(run, prompt.join("\n\n"), { model: settings.config.mixture.aggregator });
      const heard = asked.filter((_, index) => results[index]?.status === "fulfilled");
      const [only, ...others] = new Set(heard.map((model) => models.nameOf({ model })));
      const notes = [
        failures.length > 0 && `[${failures.length} of ${results.length} models failed: ${failures[0]}]`,
        others.length === 0 &&
          `[Only one model, ${only}, answered, so this is no second opinion: say so. mixture.reference_models can name several.]`,
      ];
      return [combined, ...notes].filter(Boolean).join("\n\n");
    },
  });
}

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof mixtureSettings> {}
}
