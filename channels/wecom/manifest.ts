import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const wecom = defineChannel({
  title: "WeCom",
  setupSteps: [
    "In WeCom, open Workspace (工作台), Smart Bot (智能机器人), and create a bot in API mode (API 模式).",
    "Choose the long connection (长连接), and copy the Bot ID and the Secret.",
    "Save the bot, and make it visible to the people who will use it.",
  ],
  credentials: [
    { key: "bot_id", variable: "WECOM_BOT_ID", label: "WeCom Bot ID", secret: false },
    { key: "secret", variable: "WECOM_SECRET", label: "WeCom bot Secret", secret: true },
  ],
  settings: { bot_id: z.string(), secret: z.string() },
  address: { pattern: /^[\w.@-]+$/, example: "wecom:ZhangSan" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openWeCom(settings, host),
});
