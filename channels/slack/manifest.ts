import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const slack = defineChannel({
  title: "Slack",
  setupSteps: [say.setupApp(), say.setupBotToken(), say.setupAppToken()],
  credentials: [
    { key: "token", variable: "SLACK_BOT_TOKEN", label: say.botTokenLabel(), secret: true },
    { key: "app_token", variable: "SLACK_APP_TOKEN", label: say.appTokenLabel(), secret: true },
  ],
  settings: { token: z.string(), app_token: z.string() },
  address: { pattern: /^[A-Z][A-Z0-9]+(:\d+\.\d+)?$/, example: "slack:C0123456789" },
  hasButtons: true,
  open: async (settings, host) => (await import("./channel.ts")).openSlack(settings, host),
});
