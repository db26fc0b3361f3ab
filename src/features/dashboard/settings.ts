import * as z from "zod";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { flag, listOf, port, section } from "../../config/schema/values.ts";

const hostName = z
  .string()
  .regex(/^[\w.-]+$/, "must be a host name with no scheme or port, such as limpet.example.com")
  .toLowerCase();

export const dashboardSettings = {
  dashboard: section({
    enabled: guard(flag.default(true)),
    port: port.default(7421),
    host: guard(z.string().min(1, "must be an address, such as 127.0.0.1").default("127.0.0.1")),
    allowed_hosts: guard(listOf(hostName)),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof dashboardSettings> {}
}
