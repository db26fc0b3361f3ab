import * as z from "zod";
import { toStored } from "../../src/base/messages.ts";
import type { SettingsOf } from "../contract.ts";
import { say } from "./messages.ts";

const PORT_HINT = toStored(say.mustBePort());

export const settings = {
  token: z.string(),
  phone_number_id: z.string(),
  app_secret: z.string(),
  verify_token: z.string(),
  host: z.string().default("127.0.0.1"),
  port: z.coerce.number(PORT_HINT).int(PORT_HINT).min(1, PORT_HINT).max(65_535, PORT_HINT).default(7422),
  template: z.string().optional(),
  template_language: z.string().default("en_US"),
};

export type WhatsAppSettings = SettingsOf<typeof settings>;
