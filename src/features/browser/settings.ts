import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { duration, listOf, section, text } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

const site = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:]+\])$/i, toStored(say.mustBeSite()))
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
