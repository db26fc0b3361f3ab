import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("telegram", {
  refused: "Telegram refused {method}: {reason}",
  badToken: [
    "Telegram does not accept the bot token.",
    "Send /token to @BotFather, then run `limpet config set TELEGRAM_BOT_TOKEN` with the token that it gives you.",
  ],
  tooLargeToSend: "{name} is over the 50 MB that a Telegram bot may send.",
  tooLargeToDownload: "{name} is over the 20 MB that a Telegram bot may download.",
  bot: "The Telegram bot is @{username}: https://t.me/{username}",
  noGroups: "The bot cannot join groups.",
  noGroupsFix: "Send /setjoingroups to @BotFather.",
  privacyMode: "Privacy mode is on: in groups the bot gets commands and replies to it, but not @mentions.",
  privacyModeFix:
    "Make the bot a group admin, or send /setprivacy to @BotFather, choose Disable, and add the bot again.",
  setupBot: "Open https://t.me/BotFather and send /newbot.",
  setupName: "Give the bot a name, then a username that ends in bot.",
  setupToken: "Copy the token from BotFather's answer.",
  inUse: ["Another program is receiving this Telegram bot's messages.", "Stop it, or give Limpet a bot of its own."],
  webhookRemoved: "The Telegram bot had a webhook, which was removed. If another program needs it, use a second bot.",
  tokenLabel: "Bot token",
});
