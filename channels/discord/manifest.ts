import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const discord = defineChannel({
  title: "Discord",
  setupSteps: [say.setupApp(), say.setupToken(), say.setupServer()],
  credentials: [{ key: "token", variable: "DISCORD_BOT_TOKEN", label: say.tokenLabel(), secret: true }],
  settings: { token: z.string() },
  address: { pattern: /^\d+(:\d+)?$/, example: "discord:123456789012345678" },
  hasButtons: true,
  open: async (settings, host) => (await import("./channel.ts")).openDiscord(settings, host),
});
