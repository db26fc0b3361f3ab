import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("discord", {
  badToken: [
    "Discord refused the bot token.",
    "Reset it under Bot in the developer portal, then run `limpet config set DISCORD_BOT_TOKEN TOKEN`.",
  ],
  channelFix: "Check the channel id.",
  accessFix: "Add the bot to the server and let it view the channel.",
  permissionsFix: "Give the bot Send Messages, Send Messages in Threads and Attach Files there.",
  directFix: "The person must share a server with the bot and allow direct messages.",
  serverFix: "The person must share a server with the bot.",
  sizeFix: "Discord takes files of up to 10 MiB.",
  slowDown: "Discord asked to slow down.",
  noAnswer: "Discord did not answer: {cause}",
  noIntent: "Discord hides the text of server messages that do not mention the bot.",
  intentFix: "Turn on Message Content Intent under Bot in the developer portal, then restart Limpet.",
  noHistory: [
    "Limpet cannot read what was said in {channels} while it was not connected.",
    "Give the bot Read Message History there. If something got no answer, send it again.",
  ],
  accepted: "Discord accepts the token of {name}. Invite link: {link}",
  noServer: "The bot is in no server, so nobody can write to it.",
  noServerFix: "Open {link}",
  setupApp: "Open https://discord.com/developers/applications and choose New Application.",
  setupToken: "Under Bot, turn on Message Content Intent, then choose Reset Token and copy the token.",
  setupServer: "Add the bot to a server of yours with the invite link that `limpet doctor` prints.",
  fewLogins: [
    "Discord allows this bot {remaining} more logins today, so Limpet waits {seconds} s.",
    "Look in `limpet logs` for what keeps restarting it.",
  ],
  lost: "The connection to Discord was lost.",
  sessionEnded: "Discord ended the session.",
  closed: "Discord closed the connection for good: {reason} ({code}).",
  tokenLabel: "Discord bot token",
  notHere: "Other people can read this chat. Use the command in a direct chat with the bot, or in a server.",
  commandText: "What follows the command",
});
