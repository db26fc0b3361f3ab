import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { amount, count, duration, section } from "../../config/schema/values.ts";

export const goalSettings = {
  goals: guard(
    section({
      max_usd: amount.default(5),
      max_tokens: count.default(10_000_000),
      max_time: duration.default("3d"),
    }),
  ),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof goalSettings> {}
}
