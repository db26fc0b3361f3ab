import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("jobs", {
  cannotStart: "Jobs cannot be started. {problem}",
  stalled: ["The scheduler has stalled: a job is {late} overdue.", "Restart Limpet."],
  command: "List jobs, or run, pause, resume, remove or show the history of one",
  usage: "Use /cron, or /cron run, pause, resume, remove or history with a job's name. To make a job, just ask for it.",
  noJobs: "There are no jobs. Ask me for one in your own words.",
  noJobsInShell: "There are no jobs. `limpet cron create` makes one.",
  moreJobs: 'And {count} more, which "limpet cron list" shows.',
  noRuns: "Nothing has run yet.",
  noGateway: "No gateway is running, and jobs wait for one. `limpet gateway` starts it.",
  started: 'Started job "{name}". Its report comes as a message of its own.',
  paused: 'Paused job "{name}".',
  resumed: 'Resumed job "{name}": {next}.',
  removed: 'Removed job "{name}".',
  changed:
    '{verb, select, create {Created} remove {Removed} pause {Paused} resume {Resumed} other {Updated}} job "{name}"',
  changedSince: 'Job "{name}" has been changed since. Nothing was changed. Undo the later change first.',

  // A job or a run, described
  saved:
    '{isNew, select, true {Created} other {Updated}} job "{name}". {kind, select, reminder {It sends its text as it is, without a model.} script {It sends its script\'s output, without a model.} gated {It runs its script, and the model only when the output is new.} other {It runs its prompt.}}',
  schedule: "Schedule: {schedule}, time zone {timezone}",
  once: "Once",
  every: "Every {interval}",
  usualCron: "At {time}{days, select, all {} working {, Monday through Friday} other {, only on {day}}}",
  cron: "{words}{restarts, select, hour {, counting anew each hour} day {, counting anew each day} other {}} ({expression})",
  pausedUntilResumed: "It is paused ({reason}) until it is resumed.",
  nextRuns: "Next: {times}",
  noNextRun: "Next: none",
  deliversTo: "Delivers to: {addresses}",
  mayRun: "May run without asking: {commands}",
  secrets: "Secrets: {names}",
  privateAudience: "Its audience is the owners, so it may use their private memory.",
  sharedAudience:
    "Others can read its reports, so it runs without private memory and history. /trust in a group lifts that there.",
  statePaused: "paused ({reason})",
  stateDone: "done",
  stateNext: "next {time} {timezone}",
  lineTo: "to {addresses}",
  lineLastRun: "last run {status}",
  lineDelivery: "delivery to {to} {status}",

  // Why a job is paused
  onRequest: "on request",
  failedInARow: "failed {count} times in a row",
  lostRole: "{person}, who made it, is no longer {role, select, owner {an owner} other {a guest}}",

  // Why a job needs a yes
  askForCommands:
    "I would like to schedule this job. I am asking because it will run these commands each time, without asking again.",
  askForSecrets:
    "I would like to schedule this job. I am asking because it will use these secrets, such as passwords or keys, without asking again.",
  askForJob: "I would like to schedule this job, which will act on its own. {why}",
  askForReminder: "I would like to set this reminder, which goes to another chat. {why}",

  // Mistakes in a request
  removedMeanwhile: 'The job "{name}" has been removed meanwhile, so nothing was saved.',
  changedMeanwhile: 'The job "{name}" has changed or finished meanwhile, so nothing was saved.',
  nothingToPause: 'The job "{name}" has finished, so there is nothing to pause.',
  noSuchJob: 'There is no job "{name}".',
  didYouMean: 'Did you mean "{name}"?',
  needsName: "Give the job's name.",
  thereAre: "There are: {names}.",
  nameTaken: 'The name "{name}" is taken. Choose another.',
  namesakeStays: 'Job "{name}" was there already, and stays. If this one replaces it, remove it.',
  nameOfHeartbeat: 'The name "heartbeat" is taken by the job that reads HEARTBEAT.md. Choose another.',
  heartbeatOff: "The heartbeat is off, since heartbeat.every is 0s.",
  heartbeatStays: "The heartbeat cannot be removed. Pause it, or empty HEARTBEAT.md.",
  secretUnset: "The secret {name} is not set. Add it to {file}.",
  payloadTooLong: "A job's payload may have {most} characters.",
  queueFull: 'Job "{name}" already has {most} runs waiting. Try again later.',
  badJob: "The job {problem}.",
  badField: "The job's {key} {problem}.",
  tooMany: "There are {most} jobs already, the most that jobs.max allows. Remove one first.",
  tooOften: "A job made in chat may run at most every {interval} (jobs.min_interval).",
  guestTooMany: "A guest may have {most} reminders. Remove one first.",
  guestElsewhere: "A guest's reminder can only go to this chat. Leave out deliver.",
  guestRemindersOnly: "Guests can only set plain reminders.",
  needsText: "Give the reminder its text after its schedule.",
  needsTask: "Give the job a prompt after its schedule, or --script.",
  noSuchZone: 'There is no time zone "{zone}". Use a name such as Europe/Berlin or UTC.',
  keepOldZone: "The time zone is now {to}. These jobs still go by the clock in {from}: {names}",
  howToMove:
    "To have them keep their time of day in the new zone, send `/cron move {from}`, or run `limpet cron move {from}`.",
  moveButton: "Move them",
  movedZone: "These jobs now go by the clock in {to}: {names}",
  noneToMove: "No repeating job is left behind in {from}.",
  moveUsage: "An owner can send `/cron move OLD_ZONE` in a private chat.",

  // Mistakes in a schedule
  forms: 'Write cron ("0 9 * * 1-5"), "every 2h", "in 20m" or a time such as 2030-03-14T09:30.',
  notASchedule: '"{text}" is not a schedule. {forms}',
  notCron: '"{text}" is not a cron expression: {reason}. {forms}',
  cronFields: "it has {count} fields, and needs minute, hour, day, month and weekday",
  ambiguous: '"{text}" is ambiguous. Write "in {span}" for once, or "every {span}".',
  tooFar: '"{text}" is more than 100 years.',
  noInterval: '"{text}" leaves no time between runs.',
  noTimeOfDay: '"{text}" has no time of day. Write {day}T09:00, say.',
  noSuchTime: "There is no such time as {time}.",
  neverFires: '"{text}" can never fire: there is no such day.',
  inThePast: "{text} is in the past. It is now {now} in {timezone}.",
  needsModel: 'Reading "{words}" takes a model. {cause}\n{forms}',
  noScheduleInWords: '"{words}" gave no schedule. The model said: {answer}',

  // jobs.yaml
  noFile: "There is no file {file}. `limpet cron export` writes one.",
  fileTooLong: "{file} is too long: it may have {most} characters.",
  nameTwice: "An earlier job has that name.",
  applied:
    "{name}: {change, select, created {created} updated {updated} removed {removed} past {left out, since its time has passed} spared {kept, since it is a reminder made in chat} other {unchanged}}",
  appliedFile: "Applied {file} to {count, plural, one {# job} other {# jobs}}",
  cutByYaml: 'would lose "{lost}", which YAML does not read as text. Put quotes around the whole text.',
  dryRun: "This was a dry run, and nothing was changed.",

  // What went wrong in a run
  requeued: "Limpet stopped before the run had done anything, so it was queued again.",
  interrupted: "Limpet stopped in the middle of the run. It was not repeated, since part of it may have been done.",
  skipped: "It was due {time}, and is set to skip what it misses.",
  noChecks: "HEARTBEAT.md lists nothing to check.",
  pausedFor: "{reason}, so the job is paused.",
  cannotDeliver: "It cannot deliver to {to}: {cause}",
  scriptTimedOut: "Its script was stopped after {duration}.",
  scriptBlocked: "A hook blocked its script: {reason}",
  scriptFailed: "Its script ended with status {status}.",
  replyCutOff: "The model's reply was cut off.",
  callsFailed: "{count} of {total} tool calls failed: {calls}",
  callsDenied:
    "Denied: {calls}. A job cannot ask for approval or make jobs. To allow a command, add it to the job's commands.",
  caveat:
    "⚠ {count} of {total} tool calls failed{anyRefused, select, true { or were refused} other {}}, so this report may be incomplete.",
  late: "(Late: this was due {time}.)",

  // Alerts to the owner
  alertCutOff: 'Job "{name}" was cut off. {problem} To run it again: /cron run {name}',
  alertMissed: 'Job "{name}" was missed. {problem}',
  alertFailed: 'Job "{name}" failed. {problem}',
  alertPaused: 'Job "{name}" failed {count} times in a row and is paused. {problem} To go on: /cron resume {name}',
  alertRefused: 'Job "{name}" was refused. {problem}',
  alertIncomplete: 'Job "{name}" had nothing to report, but {problem}',
  alertUndelivered: 'Job "{name}" cannot deliver to {to}: {cause}',

  // limpet cron run
  notEnded: "The run has not ended. `limpet cron history` tells what becomes of it.",
  notDelivered: "The report was not delivered to {to}: {cause}",
  awaitsGateway: "The report for {to} waits for a gateway.",
  runEnded: 'Job "{name}": {status}.',
  nothingToSend: 'Job "{name}" had nothing to send.',
  lineTask: "{kind}: {task}",
  lineRun: "{time} {job}: {status}{isLate, select, true {, late} other {}}{cause, select, slot {} other {, {cause}}}",
  stopping: "Limpet is stopping.",
  changedWhileRunning: "The job was changed or removed.",
  leftOut: "[… The output is too long, and its middle is left out. …]",
  noOutput: "(no output)",

  // What is wrong with a value. Each follows its key's name.
  mustBeHours: 'must be two times, such as "08:00-22:00"',
  mustBeThere: "is missing",
  mustBeFilled: "is empty",
  mustBeShorter: "may have {most} characters",
  mustBeMovedOut: "may have {most} characters; put the rest in a skill or a file",
  mustBeAddress: "must be an address, such as telegram:1001 or slack:C0123",
  mustBeFewer: "may list {most} {what}",
  mustBeOneLine: "must be one line of 1 to 120 characters",
  mustBeLonger: "must be longer than 0s",
  mustBeOneKind: "needs either a reminder alone (leave out prompt and script), or a prompt, a script or both",
});
