import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const telegram = defineChannel({
  title: "Telegram",
  setupSteps: [say.setupBot(), say.setupName(), say.setupToken()],
  credentials: [{ key: "token", variable: "TELEGRAM_BOT_TOKEN", label: say.tokenLabel(), secret: true }],
  settings: { token: z.string() },
  address: { pattern: /^(-?\d+|@\w+)(:\d+)?$/, example: "telegram:1001" },
  idPattern: /^-?\d+(:\d+)?$/,
  hasButtons: true,
  open: async (settings, host) => (await import("./channel.ts")).openTelegram(settings, host),
});
