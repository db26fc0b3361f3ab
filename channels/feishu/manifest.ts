import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const feishu = defineChannel({
  title: "Feishu or Lark",
  setupSteps: [
    "Run `limpet install feishu`. For Lark, also run `limpet config set channels.feishu.domain lark`.",
    "At https://open.feishu.cn/app or https://open.larksuite.com/app, create a custom app and add the Bot capability.",
    "Under Permissions, add im:message, im:message.p2p_msg:readonly, im:message.group_at_msg:readonly and im:resource.",
    "Publish a version. Under Credentials, copy the App ID and the App Secret.",
    "Once Limpet runs, choose the long connection under Events and Callbacks, add the event im.message.receive_v1 and the callback card.action.trigger, and publish again.",
  ],
  credentials: [
    { key: "app_id", variable: "FEISHU_APP_ID", label: "Feishu App ID (cli_)", secret: false },
    { key: "app_secret", variable: "FEISHU_APP_SECRET", label: "Feishu App Secret", secret: true },
  ],
  settings: { app_id: z.string(), app_secret: z.string(), domain: z.enum(["feishu", "lark"]).default("feishu") },
  address: { pattern: /^o[uc]_\w+(:om_\w+)?$/, example: "feishu:oc_a0553eda9014c201e6969b478895c230" },
  hasButtons: true,
  scan: async ({ api_url }, show, signal) => (await import("./register.ts")).registerApp(api_url, show, signal),
  open: async (settings, host) => (await import("./channel.ts")).openFeishu(settings, host),
});
