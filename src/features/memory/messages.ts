import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("memory", {
  waits:
    "This conversation has read outside text, so a change to memory waits for you.\n{change}\n`/memory confirm {id}` or `/memory undo {id}`",
  toSave: "Save: {entry}",
  toRemove: "Remove: {old}",
  toReplace: "Replace “{old}” with: {entry}",
  waiting: "**Waiting for** `/memory confirm NUMBER`",
  waitingChange: "{id}: {change}",
  confirmed: "Confirmed change {id}.",
  ownersConfirm: "Only an owner can confirm a change to memory.",
});
