import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { flag, listOf, port, section } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

const hostName = z
  .string()
  .regex(/^[\w.-]+$/, toStored(say.mustBeHostName()))
  .toLowerCase();

export const dashboardSettings = {
  dashboard: section({
    enabled: guard(flag.default(true)),
    port: port.default(7421),
    host: guard(z.string().min(1, toStored(say.mustBeAddress())).default("127.0.0.1")),
    allowed_hosts: guard(listOf(hostName)),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof dashboardSettings> {}
}
