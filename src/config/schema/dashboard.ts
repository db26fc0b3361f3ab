import * as z from "zod";
import { flag, listOf, port, section } from "./values.ts";

const hostName = z
  .string()
  .regex(/^[\w.-]+$/, "must be a host name with no scheme or port, such as limpet.example.com")
  .toLowerCase();

export const dashboardSettings = section({
  enabled: flag.default(true),
  port: port.default(7421),
  host: z.string().min(1, "must be an address, such as 127.0.0.1").default("127.0.0.1"),
  allowed_hosts: listOf(hostName),
});
