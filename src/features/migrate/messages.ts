import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("migrate", {
  source: "From {title} at {folder}, into {root}:",
  toBring: "To bring over",
  leftBehind: "Left behind",
  askSignIn: "Sign in to {title} now?",
  askImport: "Bring these over?",
  nothingNew: "There is nothing new to bring over.",
  dryRun: "This was a dry run, and nothing was changed.",
  stepsFailed: "{count, plural, one {# step} other {# steps}} failed. Running this again tries only those.",
  done: "Done. Stop {title} before you start Limpet, since a bot's token serves one program at a time.",
  alsoLeft: "Also left behind",
  offer: "Import from {title} at {folder}? You see the plan first.",

  forOwners: "only owners and trusted groups see it",
  forAll: "it is a published one, which guests see too",
  givenToCommands:
    "commands get it, for the skill {skill}; a guest's or an untrusted group's do not. To let them use it unseen, name its hosts: limpet config set terminal.credentials.{variable} HOST",
  notGivenToCommands:
    "Name the hosts where commands may use a key unseen: limpet config set terminal.credentials.{variable} HOST. What is not sent in an HTTP header goes in terminal.env.",
  importedSkill: "Imported the skill {name} from {title}",
  channelOff: "It stays off until you add {names} to .env. `limpet setup` says where to find what is missing.",
  unseenPaths:
    "It names {paths}, itself or in a skill, and commands see only workspace/files and terminal.mounts. The job's own text now has the new path of what was copied. Try it with `limpet cron run`.",
  oldPaths: "Commands cannot see {paths}. In its SKILL.md, write {folder} for the skill's own folder.",
  unshared:
    "It uses {names}, which only owners and trusted groups see, and reports to {addresses}. Trust that chat or choose another, and check the job's skills.",
  cannotAsk: "Commands now need a yes, which a job cannot ask for. List those that it runs under its `commands`.",
  banAsked: "Limpet has no such list. With `terminal.approval: always`, every command asks instead.",
  mayBeBanned: "It may cover a command that was banned.",

  alreadyImporting: "Another `limpet migrate` is running on this home. Let it finish first.",
  noHome: "There is no {title} home at {folder}. Name the folder that holds {marker} with --from.",
  homeInside: "Limpet's home lies in {folder}, which is never written to. Set LIMPET_HOME elsewhere.",
});
