import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("wecom", {
  connected: "Limpet is connected as the WeCom bot {botId}.",
  accepted: "WeCom accepts the bot {botId}.",
  cannotWriteFirst: "{problem} A bot can write only to a chat in which someone has written to it.",
  fileGone: "it could not be fetched while WeCom offered it. Send it again.",
  fileTooLarge: "it is over 100 MB",
  wrongKey: "its key does not fit",
  fileSize: "{name} has {bytes} bytes, and WeCom carries from {least} bytes to {megabytes} MB.",
  notStored: "A message waits in memory, since it could not be stored: {cause}",
  dropped:
    "From {start} {zone}, messages were lost, since {most} were already waiting to be stored. If something got no answer, send it again.",
  inUse: [
    "Another program connected as this WeCom bot.",
    "A bot serves one program: stop the other, or make a second bot.",
  ],
  badKeys: [
    "WeCom does not accept the Bot ID and Secret.",
    "Copy both from the bot's long connection settings into WECOM_BOT_ID and WECOM_SECRET.",
  ],
  noAnswer: "WeCom did not answer in time.",
  closed: "The connection to WeCom was closed.",
  setupBot: "In WeCom, open Workspace (工作台), Smart Bot (智能机器人), and create a bot in API mode (API 模式).",
  setupKeys: "Choose the long connection (长连接), and copy the Bot ID and the Secret.",
  setupPeople: "Save the bot, and make it visible to the people who will use it.",
  botIdLabel: "WeCom Bot ID",
  secretLabel: "WeCom bot Secret",
  stillWorking: "Still working on it…",
});
