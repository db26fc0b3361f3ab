import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const wecom = defineChannel({
  title: "WeCom",
  setupSteps: [say.setupBot(), say.setupKeys(), say.setupPeople()],
  credentials: [
    { key: "bot_id", variable: "WECOM_BOT_ID", label: say.botIdLabel(), secret: false },
    { key: "secret", variable: "WECOM_SECRET", label: say.secretLabel(), secret: true },
  ],
  settings: { bot_id: z.string(), secret: z.string() },
  address: { pattern: /^[\w.@-]+$/, example: "wecom:ZhangSan" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openWeCom(settings, host),
});
