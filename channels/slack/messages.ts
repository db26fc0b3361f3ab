import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("slack", {
  badBotToken: [
    "Slack refused the bot token.",
    "Copy the xoxb- token from the app's Install App page, then run `limpet config set SLACK_BOT_TOKEN TOKEN`.",
  ],
  badAppToken: [
    "Slack refused the app-level token.",
    "Under Basic Information, generate an xapp- token with connections:write, then run `limpet config set SLACK_APP_TOKEN TOKEN`.",
  ],
  scopeFix: "Add them under OAuth & Permissions, then reinstall the app.",
  inviteFix: "Invite the bot to the channel with /invite.",
  channelFix: "Check the channel id, and invite the bot if the channel is private.",
  messagesTabFix: "Turn on the Messages Tab under App Home.",
  slowDown: "Slack asked to slow down.",
  httpRefused: "Slack refused the request (HTTP {status}).",
  closed: "the connection closed",
  noAnswer: "Slack did not answer: {cause}",
  foreignFile: "{name} is not kept by Slack, so it cannot be read.",
  lacksScopes: "The Slack app lacks scopes: {scopes}.",
  botAccepted: "Slack accepts the bot token of {user} in {team}.",
  appAccepted: "Slack accepts the app-level token.",
  noHistory:
    "Limpet could not read all that was said while it was not connected. {problem} If something got no answer, send it again.",
  noChannels: "Slack listed no channels.",
  setupApp:
    "Open https://api.slack.com/apps, choose Create New App, From a manifest, and paste docs/channels/slack-manifest.yaml.",
  setupBotToken: "Under Install App, install it to your workspace and copy the Bot User OAuth Token (xoxb-).",
  setupAppToken: "Under Basic Information, generate an App-Level Token (xapp-) with the scope connections:write.",
  botTokenLabel: "Slack bot token (xoxb-)",
  appTokenLabel: "Slack app-level token (xapp-)",
  answerRefused: "Slack refused the answer to a command (HTTP {status}).",
  lost: "The connection to Slack was lost.",
  refused: "Slack refused: {code}.",
});
