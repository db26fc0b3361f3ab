import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("mcp", {
  mayWrite:
    "This session has read outside text, and now wants to use a tool of `{server}` that may change or send something. A yes holds for that server in this session.",
});
