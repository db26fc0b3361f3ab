import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("signal", {
  openPort:
    "signal-cli's TCP port has no authentication: any program that reaches it, commands included, can use the account.",
  answers: "signal-cli answers at {socket}.",
  fileSize: "{name} is empty or over the 14 MB that Limpet sends through Signal.",
  setupInstall:
    "Install signal-cli (https://github.com/AsamK/signal-cli), and register a phone number for the assistant alone.",
  setupDaemon: "Keep this running: signal-cli -a +NUMBER daemon --socket --receive-mode=manual",
  setupSocket:
    "Its socket is $XDG_RUNTIME_DIR/signal-cli/socket. Do not use --tcp or --http, which have no authentication.",
  accountLabel: "The assistant's number, such as +15550100",
  socketLabel: "Full path of signal-cli's socket",
  losesMessages: ["signal-cli loses messages while Limpet is stopped.", "Start it with --receive-mode=manual."],
  unreadable: "signal-cli could not read a message: {cause}",
  daemonFix: "Run `signal-cli -a +NUMBER daemon --socket --receive-mode=manual`, and set SIGNAL_SOCKET to its socket.",
  notTaken: "Signal did not take the message: {type}.",
  unknownAccount: [
    "signal-cli does not have this account.",
    "Set SIGNAL_ACCOUNT to a number that `signal-cli listAccounts` shows.",
  ],
  refused: "signal-cli refused: {reason}",
  closed: "it closed the connection",
  noAnswer: "no answer in time",
  notJsonRpc: "its answer is not signal-cli's JSON-RPC",
  unreachable: "Could not reach signal-cli at {socket}: {cause}.",
  identityFix: "The safety number changed: see `signal-cli trust`.",
});
