import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { listOf, section } from "../../config/schema/values.ts";

const REFERENCES = 4;
const COMBINE =
  "Several models answered the question below. Some may be wrong. Weigh their answers critically, and write the one best answer, without mentioning them.";

export const mixtureSettings = {
  mixture: section({ reference_models: listOf(z.string()), aggregator: z.string().optional() }),
};

export function mixtureOfAgentsTool({ settings, agent }: App) {
  /** With none set, the main model and its fallbacks take turns. */
  function referenceModels(): (string | undefined)[] {
    const { mixture, fallback_models } = settings.config;
    if (mixture.reference_models.length > 0) return mixture.reference_models;
    const known = [
      undefined,
      ...fallback_models.map(({ provider, model }) => (provider ? `${provider}:${model}` : model)),
    ];
    return Array.from({ length: REFERENCES }, (_, index) => known[index % known.length]);
  }

  return defineTool({
    name: "mixture_of_agents",
    summary: "ask several models a hard question",
    description:
      "Ask four models and have a fifth combine their answers. It costs five calls, so keep it for hard questions.",
    input: z.object({ question: z.string().min(1).describe("With all that is needed to answer it") }),
    runs: ["chat", "job"],
    async run({ question }, run) {
      const results = await Promise.allSettled(
        referenceModels().map((model) => agent.askWithin(run, question, { model, only: true })),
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
      return failures.length > 0
        ? `${combined}\n\n[${failures.length} of ${results.length} models failed: ${failures[0]}]`
        : combined;
    },
  });
}

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof mixtureSettings> {}
}
