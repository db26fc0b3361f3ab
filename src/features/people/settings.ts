import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { countFromZero, section } from "../../config/schema/values.ts";

export const peopleSettings = { strangers: section({ questions_per_day: guard(countFromZero.default(5)) }) };

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof peopleSettings> {}
}
