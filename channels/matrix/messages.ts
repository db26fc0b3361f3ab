import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("matrix", {
  setupAccount: "Register an account for the assistant alone, on any homeserver.",
  setupToken: "Log in as it to get an access token. docs/channels/matrix.md has the command.",
  setupPairing: "To pair, start a chat with that account. It invites you to a room of its own: send the code there.",
  homeserverLabel: "Homeserver, such as https://matrix.example.org",
  tokenLabel: "Access token",
  badToken: [
    "The homeserver does not accept the access token.",
    "Log in as the bot again, then run `limpet config set MATRIX_TOKEN` with the new token.",
  ],
  badHomeserver: [
    "The Matrix homeserver is not a full address.",
    "Run `limpet config set MATRIX_HOMESERVER` with one such as https://matrix.example.org.",
  ],
  homeserverFix:
    "Check the network and MATRIX_HOMESERVER. It is the address of the client API, which may not be the name in your id.",
  bot: "The Matrix bot is {id}",
  ownAccount: "The token is that of {id}, who is an owner or a guest. Limpet ignores what its own account writes.",
  ownAccountFix: "Register an account for the assistant alone, and use its token.",
  encrypted:
    "I cannot read this room, because it is encrypted. Write to me in {link}, which is not, or invite me to a room with encryption off.",
  alwaysEncrypted: "The homeserver encrypts every new room, and Limpet can read none. Give the bot another homeserver.",
  sendCode: "Send your pairing code here.",
  notJoined: "Could not accept an invitation from {person}. {problem}",
  lostPlace: "The homeserver no longer knows where Limpet stopped reading. If something got no answer, send it again.",
  noLongerDirect: "Someone else can now read this room.",
  deleted: "The message was deleted.",
});
