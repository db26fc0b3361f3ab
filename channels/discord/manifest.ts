import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const discord = defineChannel({
  title: "Discord",
  setupSteps: [
    "Open https://discord.com/developers/applications and choose New Application.",
    "Under Bot, turn on Message Content Intent, then choose Reset Token and copy the token.",
    "Add the bot to a server of yours with the invite link that `limpet doctor` prints.",
  ],
  credentials: [{ key: "token", variable: "DISCORD_BOT_TOKEN", label: "Discord bot token", secret: true }],
  settings: { token: z.string() },
  address: { pattern: /^\d+(:\d+)?$/, example: "discord:123456789012345678" },
  hasButtons: true,
  open: async (settings, host) => new (await import("./channel.ts")).DiscordChannel(settings, host),
});
