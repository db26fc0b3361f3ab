import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("send", {
  askToSend: "I would like to send this to another chat. {why}",
  holdsSecret: "{path} holds a secret, so it cannot be sent.",

  command: "send a message to a chat, with no model; the text - reads standard input",
  fileOption: "attach a file; may be repeated",
  nothingToSend: "Give some text, or --file.",
  tooLong: "A message may have {most, number} characters. Send more with --file.",
  tooManyFiles: "A message takes {most} files at most.",
  noFile: "{path} is not a file.",
  tooLarge: "{path} is larger than {most} MB (limits.attachment_mb).",
  queued: "Queued for {to}. The owner is told if it cannot be delivered.",
  sent: "Sent to {to}.",
  failed: "It could not be delivered to {to}: {cause}",
  waits: "It has not reached {to} yet, and goes out when a gateway runs.",

  // In the question before sending.
  lineTo: "To: {address}",
  lineFile: "File: {path}",
});
