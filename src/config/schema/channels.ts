import * as z from "zod";
import { manifests } from "../../../channels/table.ts";
import { guard } from "../guards.ts";
import { flag, listOf, mapping, section, text, url } from "./values.ts";

const chatSettings = mapping({
  require_mention: guard(flag.optional()),
  model: z.string().optional(),
  persona: z.string().optional(),
});

const shared = {
  owners: guard(listOf(text)),
  guests: guard(listOf(text)),
  trusted_chats: guard(listOf(text)),
  chats: z.record(z.string(), chatSettings).default({}),
  streaming: flag.default(true),
  // Channels add paths to it. A socket's address is used whole.
  api_url: url.overwrite((address) => (/^http/i.test(address) ? address.replace(/\/+$/, "") : address)).optional(),
};

export type ChatSettings = z.output<typeof chatSettings>;
export type ChannelSettings = z.output<z.ZodObject<typeof shared>> & Record<string, unknown>;

const sections = Object.entries(manifests).map(([name, { settings, credentials }]) => {
  // A channel without its credentials is off, which is no mistake.
  const optional = Object.fromEntries(credentials.map(({ key }) => [key, text.optional()]));
  return [name, section({ ...settings, ...optional, ...shared })];
});

export const channelSettings = section(Object.fromEntries(sections)) as z.ZodType<Record<string, ChannelSettings>>;
