// For the tasks' solutions. A step that is a function gets the text of the last message.
import { call } from "../../../test/support/limpet.ts";

export const use = (name, args) => call("tool_call", { name, arguments: args });
export const sh = (command) => call("terminal", { command });
export const read = (path) => call("read_file", { path });
export const remember = (content) => call("memory", { action: "add", target: "user", content });
/** Answers with the last result, which shows that the fact can be reached. */
export const quote = (text) => `\`\`\`\n${text}\n\`\`\``;
