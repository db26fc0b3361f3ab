import * as z from "zod";
import type { SettingsOf } from "../contract.ts";

export const settings = {
  address: z.string(),
  password: z.string(),
  imap: z.string(),
  smtp: z.string(),
  auth_server: z.string(),
  user: z.string().optional(),
};

export type EmailSettings = SettingsOf<typeof settings>;
