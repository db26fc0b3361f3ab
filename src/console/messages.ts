import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("console", {
  noTerminal: "{question} There is no terminal to ask in: add --yes to agree.",
  nothingChanged: "Nothing was changed.",
  stopped: "Stopped. Finished steps are saved, and `limpet setup` goes on from them.",
  valueNeeded: "Type a value, or press Ctrl-C to stop.",
  keepsLast: "{label} (Enter keeps the last one)",
  whatNow: "What now?",
  typeAgain: "Type it again",
  saveAnyway: "Save it as it is",
  leaveOut: "Leave it out",
  noAnswer: "There was no answer within {time}.",
  notWholeNumber: '"{text}" is not a whole number, such as 20.',
  tooFew: '"{text}" is too few. Give 1 or more.',
  audienceOption: "whose: private, or one that `limpet memory audiences` lists",
  passed: "ok",
  failed: "FAIL",
  tip: "Tip: {fix}",
  fix: "Fix: {fix}",
  warning: "Warning: {text}",
  yes: "Yes",
  no: "No",
});
