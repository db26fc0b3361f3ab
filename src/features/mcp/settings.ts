import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { duration, flag, listOf, mapping, port, section, text, url } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

/** YAML reads `DEBUG: true` as a flag, though a variable or a header is text. */
const textByName = z
  .record(z.string(), z.union([text, z.boolean().transform(String)], toStored(say.mustBeText())))
  .default({});

const server = mapping({
  command: guard(z.string().optional()),
  args: guard(listOf(text)),
  env: textByName,
  cwd: z.string().optional(),
  url: guard(url.optional()),
  headers: textByName,
  transport: z.enum(["http", "sse"]).default("http"),
  oauth: section({
    client_id: text.optional(),
    client_secret: text.optional(),
    scope: z.string().optional(),
    port: port.default(0),
  }),
  enabled: guard(flag.default(true)),
  trusted: guard(flag.default(false)),
  approval: guard(z.enum(["auto", "never"]).default("auto")),
  always_offered: flag.default(false),
  timeout: duration.default("60s"),
  tools: guard(section({ include: listOf(z.string()).default(["*"]), exclude: listOf(z.string()) })),
}).refine(({ command, url }) => !command !== !url, toStored(say.needsCommandOrUrl()));

export const mcpSettings = { mcp_servers: z.record(z.string(), server).default({}) };
export type McpServerSettings = z.output<typeof server>;

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof mcpSettings> {}
}
