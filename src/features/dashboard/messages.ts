import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("dashboard", {
  fileGone: "That file is no longer kept.",

  emptyMessage: "Write a message, or attach a file.",

  filesTooLarge: "That is too large. The files of one message may have {megabytes} MB together (limits.attachment_mb).",
  badMessageId: "A message's id has up to 40 letters, digits and hyphens.",
  deliveredMeanwhile: "That message has been delivered meanwhile.",

  noGateway:
    "No gateway is running, and the gateway serves the dashboard. Start it with `limpet gateway`, then run this again.",

  unlistedHost: "To use the name {hostname}, list it in dashboard.allowed_hosts.",
  otherSite: "{origin} is another site, and is not in dashboard.allowed_hosts.",
  needsToken: 'This needs "Authorization: Bearer TOKEN". `{command}` prints the token.',
  tooLarge: "That is too large. The limit is {megabytes} MB.",

  chatOnly: "Only a terminal's chat is running, which serves no dashboard. End it, and run `limpet gateway`.",

  systemPrompt: "System prompt",
  tools: "Tools ({count})",
  reply: "Reply",
  resultOf: "Result of {name}",
  user: "User",
  assistant: "Assistant",

  off: "The dashboard is off. Run `limpet config set dashboard.enabled true`, and restart Limpet.",
  notLoaded: "The dashboard could not be loaded. Restart Limpet.",
  portTaken: "port {port} is taken by another program",
  cannotListen:
    "The dashboard is off: {cause}. Change dashboard.port (0 takes a free one) or dashboard.host, and restart Limpet.",

  noSuchJob: 'There is no job "{job}".',
  noSuchRoute: "There is no such route.",
  unreadableBody: "The request's body cannot be read as {format, select, form {a form} other {JSON}}.",

  shortToken: "{name} needs at least {least} characters. Remove it, and Limpet makes one.",

  jobExists: 'There is a job "{name}" already. Edit it, or choose another name.',
  maskInJob: "Saving would put {mask} in place of the secret. Edit this job with `limpet cron`.",

  secretSaved: "Saved {name}.",
  secretOverridden: "Saved {name}, but the environment that Limpet runs in sets it too, and that value wins.",

  taskGone: "There is no task {id}. One that has ended is kept for a week.",

  leadsOut: "{path} leads out of the working folder, and is not followed.",
  notAFile: "{path} is not a regular file.",
  noSuchFile: "There is no file or folder {path}.",
  cannotOpen: "{path} cannot be opened ({code}).",

  maskInSetting: "Saving would put {mask} in place of the secret. Write the variable that holds it instead.",
  settingsMoved: "The settings have changed since that diff, so nothing was saved. Check the change again.",
  savedSetting: "Saved, and in force now.",
  savedForRestart: "Saved. It takes effect at the next restart.",

  fromDashboard: "From the dashboard.",

  notAStep: "Entry {entryId} is not a model's step in this session.",

  // What is wrong with a value. Each follows its key's name.
  mustBeHostName: "must be a host name with no scheme or port, such as limpet.example.com",
  mustBeAddress: "must be an address, such as 127.0.0.1",
  mustBeVariable: "must be a variable's name, such as GH_TOKEN",
  mustBeWebAddress: "must be an http:// or https:// address",
});
