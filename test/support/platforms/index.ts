import { startDiscord } from "./discord.ts";
import { startSlack } from "./slack.ts";
import { startTelegram } from "./telegram.ts";

/** For `describe.each`. */
export const THREE = [
  ["Telegram", startTelegram],
  ["Discord", startDiscord],
  ["Slack", startSlack],
];
