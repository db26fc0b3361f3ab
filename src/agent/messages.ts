import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("agent", {
  stopped: "Stopped.",
  timeLimit: "Stopped at the time limit of {time} (limits.turn_time).",
  ownTimeLimit: "Stopped at the time limit of {time}.",
  stepLimit: "Stopped at the limit of {steps} steps without finishing (limits.steps_per_turn).",
  lastCalls: "The last things that were tried:",
  pastCall: "{end, select, done {Done} failed {Failed} other {Cut off}}: `{call}`",
  howToGoOn: "Ask me to go on if you want more.",
  repeating: "Stopped, because the model kept repeating the same {tool} call with the same result.",
  callsAsText: [
    "{model} keeps writing its tool calls as text, so they did not run.",
    "Turn on tool calling in its server, or choose another model with /model.",
  ],
  noText: ["{model} gave no text.", "Try again, or use another model."],
  cutOff: "The model ran out of room for its reply, so it is cut off. Ask me to go on.",
  cutOffMark: "⚠ The model ran out of room for its reply, so this is cut off.",
  compacted: "The earlier part of this conversation is now a summary. All of it can still be searched.",

  tokens: "{count, number} tokens",
  dailyCap: "Today's limit of {cap} is reached, so no model is called until tomorrow. The owner can raise {setting}.",
  dailyCapNear: "Over 80% of today's limit of {cap} is used ({setting}).",
  dailyCapBriefly: "today's limit is reached",
  guestCap: "You have reached your daily limit of {cap}. It starts over tomorrow.",
  runBudget: "Stopped at this run's budget of {cap}.",

  notAttached: "(Not attached: {problem})",
  tooManyFiles: "A message takes {most} files at most.",
  fileBlocked: "A hook blocked it: {reason}",
  noWorkingFolder: "There is no working folder to save files in.",
});
