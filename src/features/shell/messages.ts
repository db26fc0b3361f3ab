import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("shell", {
  exhausted: [
    "No process can be started: this machine, or Limpet's share of it, has run out of processes, memory or open files ({cause}).",
    "End what is running, or raise the limit.",
  ],
});
