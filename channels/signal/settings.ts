import * as z from "zod";
import type { SettingsOf } from "../contract.ts";

export const settings = { account: z.string(), socket: z.string() };

export type SignalSettings = SettingsOf<typeof settings>;
