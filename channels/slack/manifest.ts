import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const slack = defineChannel({
  title: "Slack",
  setupSteps: [
    "Open https://api.slack.com/apps, choose Create New App, From a manifest, and paste docs/channels/slack-manifest.yaml.",
    "Under Install App, install it to your workspace and copy the Bot User OAuth Token (xoxb-).",
    "Under Basic Information, generate an App-Level Token (xapp-) with the scope connections:write.",
  ],
  credentials: [
    { key: "token", variable: "SLACK_BOT_TOKEN", label: "Slack bot token (xoxb-)", secret: true },
    { key: "app_token", variable: "SLACK_APP_TOKEN", label: "Slack app-level token (xapp-)", secret: true },
  ],
  settings: { token: z.string(), app_token: z.string() },
  address: { pattern: /^[A-Z][A-Z0-9]+(:\d+\.\d+)?$/, example: "slack:C0123456789" },
  hasButtons: true,
  open: async (settings, host) => new (await import("./channel.ts")).SlackChannel(settings, host),
});
