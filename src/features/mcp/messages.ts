import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("mcp", {
  askToUse:
    "I would like to use `{server}` in a way that may change or send something. {why} A yes holds for `{server}` in this conversation.",

  noSuchServer: 'There is no MCP server "{name}". See: limpet mcp list',
  badName: 'A server\'s name comes first, and has up to 32 letters, digits, "-" and "_".',
  exists: 'There is already an MCP server "{name}". To replace it, first: limpet mcp remove {name}',
  transportNeedsUrl: "Only a server with an address takes --transport.",
  stored: "Stored {variable} in {file}.",
  added: "Added {name}. Try it with: limpet mcp test {name}",
  noServers: "No MCP servers. See: limpet mcp add --help",
  noTools: "{name} answers, but offers no tools.",
  noLogin: "{name} is a command. Only a server with a url has a login.",
  openPage: "Open this page:\n\n{page}\n\nIf the browser ends on a page that does not load, paste its address here.",
  loggedIn: "Logged in to {name}.",
  deleted: "Deleted {variable} from {file}.",
  removed: "Removed {name}.",

  urlTakesHeaders: "A server with an address takes --header, not arguments or --env.",
  passwordInUrl: "Give the password with --header, not in the address.",
  badHeader: 'Write a header as --header "Name: value".',
  commandTakesEnv: "A server with a command takes --env, not --header.",
  badVariable: "Write a variable as --env NAME=value.",

  answers: "{name} answers, with {tools} tools.",
  checkServer: "Check mcp_servers.{name} in config.yaml, then run `limpet mcp test {name}`.",

  loginFailed: "Could not log in to {name}: {code}{error}",

  failed: "MCP server {name}: {problem}",

  // Each of these is a `problem` above.
  cannotStart: '"{command}" cannot be started in {folder} ({cause})',
  exited: "it ended with status {status}.{output}",
  killed: "it ended with {signal}.{output}",
  hugeMessage: "it sent a message of more than 10 MB",
  openingOverdue: "it did not answer in time when connecting",
  overdue: "no answer within {timeout}. It may still have acted",
  closed: "the connection closed",
  silent: "it stopped answering",
  forgot: "it forgot the session",
  stopped: "it has been stopped",
  otherRevision: "it speaks only revision {revisions} of MCP, which this version of Limpet does not",
  refused: "it refused access (401). Check its headers, or run: limpet mcp login {name}",
  badStatus: "status {status}. {cause}",
  unreachable: "it cannot be reached ({cause})",

  // What is wrong with a value. Each follows its key's name.
  mustBeText: "must be text",
  needsCommandOrUrl: "needs either a command or a url, and not both",
});
