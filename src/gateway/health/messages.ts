import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("health", {
  diskFull: [
    "The disk is full, and Limpet has room for only a few more messages.",
    "Free some space, or tell it which file to remove.",
  ],
  cannotStore: "Messages cannot be stored. {problem}",
  channelDown: "The {channel} channel is not connected. {problem}",
  cannotSend: "Messages cannot be sent on {channel}. {problem}",
  noOwner: ["Nobody is an owner, so no chat is answered.", "Run `limpet pair`, and send the code to the bot."],
  turnsFail: "The last {turns} messages could not be answered. {problem}",
});
