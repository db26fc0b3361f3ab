import * as z from "zod";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { amount, section, text, url } from "../../config/schema/values.ts";

export const VIDEO_PROVIDERS = ["qwen", "qwen-cn"] as const;

export const videoSettings = {
  video: guard(
    section({
      provider: z.enum(VIDEO_PROVIDERS).optional(),
      model: text.optional(),
      base_url: url.optional(),
      api_key: text.optional(),
      usd_per_second: amount.optional(),
    }),
  ),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof videoSettings> {}
}
