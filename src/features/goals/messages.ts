import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("goals", {
  command: "Keep working until a goal is reached; stop ends it",
  label: "Goal {id}",
  heading: "Goal {id}: {title}",
  progress:
    "{phase, select, working {Working.} waiting {Waiting for its tasks.} capped {Waiting for tomorrow, since the daily limit is reached.} other {Ended.}} {turns, plural, one {# turn} other {# turns}} and {tokens, number} tokens in {time}.",
  latest: "Latest: {note}",
  howToSteer: "Write to steer it, or end it with `/goal stop`.",

  done: "It is done. {text}",
  blocked: "It is blocked. {text}",
  stalled: "It was ended, since {turns} turns in a row got nothing done.",
  stopped: "It was stopped.",
  howToResume: "`/goal resume` goes on from its notes, with a new budget.",

  none: "This chat has no goal. Set one with `/goal TEXT`.",
  oneAtATime: "This chat is working on goal {id}. End it first with `/goal stop`.",
  tooLong: "A goal may have {most, number} characters. Put the details in a file, and name that.",
  askToKeepOn: "I would like to keep working on this by myself. {why}",
});
