import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("migrate", {
  source: "From {title} at {folder}, into {root}:",
  toBring: "To bring over",
  leftBehind: "Left behind",
  askImport: "Bring these over?",
  nothingNew: "There is nothing new to bring over.",
  dryRun: "This was a dry run, and nothing was changed.",
  stepsFailed: "{count, plural, one {# step} other {# steps}} failed. Running this again tries only those.",
  done: "Done. Stop {title} before you start Limpet, since a bot's token serves one program at a time.",
  alsoLeft: "Also left behind",
  offer: "Import from {title} at {folder}? You see the plan first.",

  noHome: "There is no {title} home at {folder}. Name the folder that holds {marker} with --from.",
  homeInside: "Limpet's home lies in {folder}, which is never written to. Set LIMPET_HOME elsewhere.",
});
