import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("shell", {
  processLostRights: "Process {id} was stopped, because a right that it began with has been taken away.",
});
