import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("outbox", {
  nothingToReport: "Nothing to report.",
  approveButton: "Approve",
  denyButton: "Deny",
  undelivered:
    "A {kind, select, reply {reply} report {report} notice {notice} approval {question} other {message}} could not be delivered to {address}: {cause}",
  filesNotSent: "Files not sent: {names}",
  channelRemoved: "The {channel} channel is no longer set up.",
  noFiles: "{channel} cannot carry files such as {name}.",
  slowDown: "{channel} asked to slow down.",
  overdue: "{channel} did not answer in time.",
});
