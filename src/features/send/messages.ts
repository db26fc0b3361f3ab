import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("send", {
  askToWrite: "This session has read outside text, and now wants to write to another chat.",
});
