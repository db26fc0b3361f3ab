import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const telegram = defineChannel({
  title: "Telegram",
  setupSteps: [
    "Open https://t.me/BotFather and send /newbot.",
    "Give the bot a name, then a username that ends in bot.",
    "Copy the token from BotFather's answer.",
  ],
  credentials: [{ key: "token", variable: "TELEGRAM_BOT_TOKEN", label: "Bot token", secret: true }],
  settings: { token: z.string() },
  address: { pattern: /^(-?\d+|@\w+)(:\d+)?$/, example: "telegram:1001" },
  hasButtons: true,
  open: async (settings, host) => (await import("./channel.ts")).openTelegram(settings, host),
});
