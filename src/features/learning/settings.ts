import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { countFromZero, duration, flag, section } from "../../config/schema/values.ts";

export const learningSettings = {
  skills: section({
    learn: guard(flag.default(true)),
    creation_nudge_interval: countFromZero.default(15),
    reviews_per_hour: guard(countFromZero.default(6)),
    curate_every: duration.default("7d"),
    archive_after: duration.default("90d"),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof learningSettings> {}
}
