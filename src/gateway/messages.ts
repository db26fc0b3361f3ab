import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("gateway", {
  paired:
    "Paired. You are now {role, select, owner {an owner} other {a guest}} of this assistant. Say hello, or try /help.",
  invitationUsed: "`{name}` (`{account}`) has used your invitation, and is now a guest. /people lists everyone.",
  pairLater:
    "The code is right, but my settings have a mistake, so I cannot add you yet. Send it again once they are fixed.",
  tooLong: "That message is too long: the limit is {most, number} characters. Send it as a file.",
  queueFull: "{most} messages are already waiting in this chat, so this one was not taken. Send it again later.",
  guestLimit: "You have reached the limit of {most} messages an hour. Further ones are ignored until the hour is over.",
  rightsChanged: "Who may see what in this chat has changed, so this message was not answered.",
  crashed:
    "Limpet crashed {times} times while working on this message, so it gave up on it. `limpet logs` may show why.",
  stopped: "Stopped.",
  shuttingDown: "Limpet is shutting down.",
  compacting: "Summarising the conversation so far…",
  waitingForYou: "Waiting for your answer…",
  waitingForModel: "{cause} Trying again after {time}…",
  working: "Working, step {step}: `{call}`",

  attachmentRefused: "Could not take {name}: {problem}",
  attachmentTooLarge: "it is too large. The limit is {megabytes} MB (limits.attachment_mb).",
  noAttachments: "this channel cannot carry files.",

  approvalNeeded: "**Approval needed.** {reason}",
  howToReply: "Reply yes or no, or use `/approve {id}` or `/deny {id}`.",
  howToReplyAlways:
    "Reply yes or no, or use `/approve {id}` or `/deny {id}`. With `/approve {id} always` I will not ask this again.",
  notSpoken: "This could not be spoken. {problem}",
  onceButton: "Approve once",
  alwaysButton: "Always",
  denyButton: "Deny",
  approved: "Approved.",
  approvedAlways: "Approved, now and from now on.",
  denied: "Denied.",
  lapsed: "Not answered, so not done.",
  notWaiting: "Request {id} is not waiting for an answer.",

  channelOff: "The {channel} channel is off: {problem}",
  channelWarning: "The {channel} channel: {problem}",
  connectionEnded: "The connection ended.",
  botInUse:
    "is in use by another running profile. Each profile needs a bot token of its own: make a second bot, or stop the other profile.",
  nobodyThere: "Nobody has the {channel} chat open.",
});
