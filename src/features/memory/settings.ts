import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { amount, count, duration, flag, section, text, url } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

export const memorySettings = {
  memory: section({
    memory_char_limit: count.default(2200),
    user_char_limit: count.default(1375),
    /** Left out, it is `embedded` if `auxiliary.embedding` is set, and else `off`. */
    recall: z.enum(["off", "embedded", "mem0", "honcho"]).optional(),
    recall_timeout: duration.default("1s"),
    min_similarity: amount.refine((value) => value <= 1, toStored(say.mustBeFraction())).default(0.3),
    mem0: section({
      url: url.default("https://api.mem0.ai"),
      api_key: text.optional(),
      self_hosted: flag.default(false),
    }),
    honcho: section({
      url: url.default("https://api.honcho.dev"),
      api_key: text.optional(),
      workspace: z
        .string()
        .regex(/^[\w-]+$/, toStored(say.mustBeName()))
        .default("limpet"),
    }),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof memorySettings> {}
}
