import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const feishu = defineChannel({
  title: "Feishu or Lark",
  setupSteps: [say.setupInstall(), say.setupApp(), say.setupPermissions(), say.setupKeys(), say.setupEvents()],
  credentials: [
    { key: "app_id", variable: "FEISHU_APP_ID", label: say.appIdLabel(), secret: false },
    { key: "app_secret", variable: "FEISHU_APP_SECRET", label: say.appSecretLabel(), secret: true },
  ],
  settings: { app_id: z.string(), app_secret: z.string(), domain: z.enum(["feishu", "lark"]).default("feishu") },
  address: { pattern: /^o[uc]_\w+(:om_\w+)?$/, example: "feishu:oc_a0553eda9014c201e6969b478895c230" },
  hasButtons: true,
  scan: async ({ api_url }, { show }, signal) => (await import("./register.ts")).registerApp(api_url, show, signal),
  open: async (settings, host) => (await import("./channel.ts")).openFeishu(settings, host),
});
