import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("audit", {
  none: "No tool was used in that time.",
  noHosts: "No host was reached in that time.",
  notATime:
    '"{text}" is not a time. Write how long ago, such as 2h or 7d, or a date, such as 2030-03-14 or 2030-03-14T09:30.',
});
