import { defineMessages } from "../../base/messages.ts";

/** Why something was learned, as the journey shows it. */
export const say = defineMessages("learning", {
  askedToRemember: "The user asked to remember it",
  corrected: "The user made a correction",
  afterFailures: "The task succeeded after {count} failed steps",
  longTask: "The task took {count} tool calls",
  repeated: "The same procedure came up twice",
  unreviewedCalls: "{count} tool calls since the last review",
  ratedPoorly: "The user rated the session {score} of 5",
  nowInSkill: "The skill {name} now holds this",
  ownWords: "The user said so, in a conversation that also held words from elsewhere, such as a web page",
  consolidated: "Memory was consolidated",
  weekly: "The weekly look at recent work",
  curator: "The curator",
  unused: "Unused for {duration}",
  untitled: "Attachments",
});
