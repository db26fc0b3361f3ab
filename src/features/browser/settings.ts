import * as z from "zod";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { duration, listOf, section, text } from "../../config/schema/values.ts";

const site = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:]+\])$/i, "must be a site with no scheme or port, such as example.com")
  .toLowerCase();

export const browserSettings = {
  browser: section({
    program: guard(text.optional()),
    idle: duration.default("10m"),
    trusted_sites: guard(listOf(site)),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof browserSettings> {}
}
