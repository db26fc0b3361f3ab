import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { amount, count, countFromZero, section } from "../../config/schema/values.ts";

export const taskSettings = {
  tasks: guard(
    section({
      max_chain: countFromZero.default(10),
      max_usd: amount.default(2),
      max_tokens: count.default(4_000_000),
    }),
  ),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof taskSettings> {}
}
