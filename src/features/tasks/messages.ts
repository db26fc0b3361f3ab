import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("tasks", {
  label: "Task {id}",
  heading: "{label}: `{title}`",
  running: "{label}, running for {time}: `{title}`",
  elsewhere: "{task}, in `{chat}`",
  asks: "{label} asks. {reason}",

  stopped: "It was stopped.",
  failed: "It failed: {problem}",
  overdue: "It was ended at its time limit of {time}.",
  outOfMoney: "It has used up its budget of {dollars}.",
  outOfTokens: "It has used up its budget of {tokens, number} tokens.",
  restarted: "It was cut off when Limpet stopped, and has not been run again. Part of it may have been done.",
  restored: "It was under way when the backup was made, and has not been taken up again.",
  crashed: "It was given up, because Limpet crashed {times} times while it ran. Part of it may have been done.",
  lostRights: "{label} was stopped, because a right that it began with has been taken away.",
  tooMany: "{most} tasks of this kind are running already. Stop one first.",
  chainLimit:
    "I have reached the limit of {most, plural, one {# task} other {# tasks}} started without a word from you (`tasks.max_chain`). Tell me to go on if you want more.",

  command: "List background tasks; stop ID ends one",
  none: "No tasks are running.",
  howToStop: "`/tasks stop ID` ends one.",
  usage: "Say `/tasks` or `/tasks stop ID`.",
  notRunning: "There is no running task {id}.",
  notAnId: "{id} is not the number of a task. `limpet tasks` lists them.",
  noneYet: "No tasks yet. Ask for long work in any chat.",
  stoppedOne: "Stopped task {id}.",
});
