import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import {
  amount,
  count,
  duration,
  flag,
  HOST,
  hostName,
  listOf,
  section,
  text,
  url,
} from "../../config/schema/values.ts";
import { say } from "./messages.ts";

const host = z.union([z.string().regex(HOST), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: toStored(say.mustBeHost()),
});

export const webSettings = {
  web: section({
    search: z.enum(["searxng", "brave", "tavily", "provider", "keyless", "off"]).optional(),
    keyless: guard(flag.optional()),
    searxng_url: url.optional(),
    brave_api_key: text.optional(),
    brave_url: url.default("https://api.search.brave.com"),
    tavily_api_key: text.optional(),
    tavily_url: url.default("https://api.tavily.com"),
    parallel_url: url.default("https://search.parallel.ai/mcp"),
    exa_url: url.default("https://mcp.exa.ai/mcp"),
    allow_private: guard(listOf(host)),
    trusted_hosts: guard(listOf(hostName)),
    timeout: duration.default("30s"),
    page_mb: amount.default(10),
    page_chars: count.default(12_000),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof webSettings> {}
}
