import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("wechat", {
  setupOneBot: "A WeChat account has one bot. Limpet takes the place of any other, such as OpenClaw.",
  setupScan: "Scan the code with WeChat on your phone, and confirm. Whoever scans it becomes the owner.",
  setupWriteFirst: "With Limpet running, write to the new chat. The bot cannot write first.",
  tokenLabel: "Bot token",
  askNumber: "The number that WeChat shows on your phone",
  askNumberAgain: "That did not match. The number that WeChat shows on your phone",
  noLogin: "WeChat did not connect: {reason}.",
  expired: "the code was not scanned in time",
  blocked: "the number was wrong too often, so try again later",
  bound: "it says that this bot is connected already",
  staleLogin: ["WeChat no longer accepts the login.", "Run `limpet setup`, choose WeChat and scan again."],
  loggedIn: "WeChat accepts the login.",
  held: "WeChat takes ten messages, within a day, after each of the person's. This one goes out when they write.",
  waits:
    "Messages to {to} wait until they write to the bot: WeChat takes only ten, within a day, after each of theirs.",
  heldCount: "Messages held for {chat}: {waiting}.",
  heldFix: "They go out when the person writes. A job can also deliver to another channel.",
  writeForMore: "(WeChat limits what I send. Write anything, and I can go on.)",
  fileTooLarge: "{name} is over the 100 MB that Limpet sends to WeChat.",
  badKey: "WeChat's key does not open the file.",
});
