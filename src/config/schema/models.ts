import * as z from "zod";
import { guard } from "../guards.ts";
import { amount, count, flag, listOf, mapping, section, text, url } from "./values.ts";

const connection = {
  provider: z.string().optional(),
  base_url: url.optional(),
  api: z.enum(["chat", "responses", "anthropic", "ollama"]).optional(),
  api_key: text.optional(),
  context_length: count.optional(),
  max_output_tokens: count.optional(),
  reasoning_effort: z.string().optional(),
  extra_body: z.record(z.string(), z.unknown()).optional(),
  vision: flag.optional(),
  price: guard(mapping({ input: amount, output: amount, cached_input: amount.optional() }).optional()),
};

export const modelEntry = mapping({ ...connection, model: text });
export type ModelEntry = z.output<typeof modelEntry>;

const task = modelEntry.optional();

export const modelSettings = {
  model: section({ ...connection, default: text.optional() }),
  fallback_models: listOf(modelEntry),
  auxiliary: section({
    vision: task,
    compression: task,
    session_search: task,
    web_extract: task,
    flush_memory: task,
    review: task,
    transcription: task,
    speech: task,
    image: task,
    embedding: task,
  }),
};
