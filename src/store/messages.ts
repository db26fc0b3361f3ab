import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("store", {
  diskFull: ["The disk is full, so nothing new can be stored.", "Free some space. ({cause})"],
  damaged: [
    "The database is damaged.",
    "Stop Limpet and `limpet restore` a file from the home's copies/; see docs/data.md. ({cause})",
  ],
  unwritable: ["The database cannot be written.", "Check free disk space and permissions. ({cause})"],
  busy: ["Another program holds the database.", "Close it. ({cause})"],
  inFile: "{path}: {problem}",
  newerFormat: [
    "{name} was written by a newer Limpet (format {version}; this one reads up to {newest}).",
    "It was left untouched. Upgrade Limpet.",
  ],
  olderGateway: [
    "An older Limpet is still running on {path}, so it was not migrated.",
    "Stop that one first, as with `limpet service stop`.",
  ],
  undoneElsewhere: 'Change {id} is taken back by the {kind} tool, or by "limpet undo {id}".',
  noChange: 'There is no change {id}. "limpet journey" lists them.',
  wrongStatus: "Change {id} is {status}, not {wanted}.",
  changedSince:
    "{path} has been {isRemoved, select, true {removed} other {changed in the same place}} since. Nothing was changed. Undo the later change first, or edit it by hand.",
});
