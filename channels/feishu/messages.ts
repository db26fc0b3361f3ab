import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("feishu", {
  botFix: "Add the Bot capability to the app, and publish a version.",
  groupFix: "Add the bot to the group.",
  personFix: "Make the app available to this person, and publish a version.",
  quotaFix: "The organisation's monthly quota of calls is used up.",
  permissionFix: "Add it under Permissions, and publish a version.",
  badKeys: [
    "Feishu does not accept the App ID and App Secret.",
    "Copy both from the app's Credentials page into FEISHU_APP_ID and FEISHU_APP_SECRET, and for Lark set channels.feishu.domain to lark.",
  ],
  fileSize: "{name} has {bytes} bytes, and Feishu carries from 1 byte to {megabytes} MB.",
  noBot: "The Feishu app has no published bot.",
  bot: "The Feishu bot is {name}.",
  lacksPermissions: "The Feishu app lacks permissions: {names}.",
  permissionsFix: "Add them under Permissions, and publish a version.",
  noSdk: "Nothing can be received without Feishu's SDK.",
  historyFix: "Reading a group's history takes the permission im:message.group_msg.",
  botUnnamed: "Feishu did not name the app's bot.",
  setupInstall: "Run `limpet install feishu`. For Lark, also run `limpet config set channels.feishu.domain lark`.",
  setupApp:
    "At https://open.feishu.cn/app or https://open.larksuite.com/app, create a custom app and add the Bot capability.",
  setupPermissions:
    "Under Permissions, add im:message, im:message.p2p_msg:readonly, im:message.group_at_msg:readonly and im:resource.",
  setupKeys: "Publish a version. Under Credentials, copy the App ID and the App Secret.",
  setupEvents:
    "Once Limpet runs, choose the long connection under Events and Callbacks, add the event im.message.receive_v1 and the callback card.action.trigger, and publish again.",
  lost: "The connection to Feishu was lost.",
  connectionRefused: "Feishu refused the long connection: {reason} ({code}).",
  noApp: "Feishu made no app: {reason}.",
  codeExpired: "the code expired",
  appIdLabel: "Feishu App ID (cli_)",
  appSecretLabel: "Feishu App Secret",
});
