import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("dingtalk", {
  quotaFix: "The organisation's monthly quota is used up: see the developer console.",
  permissionFix: "Under Permissions (权限管理), grant the app qyapi_robot_sendmsg.",
  badKeys: [
    "DingTalk does not accept the Client ID and Client Secret.",
    "Copy both from the app's Credentials page into DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET.",
  ],
  robotFix: "Add the Robot capability to the app, and publish it.",
  withheld: "DingTalk withheld a message. {fix}",
  slowDown: "DingTalk asked to slow down.",
  undeliverable: ["DingTalk does not deliver to {chat}.", "Check the user id, and that the app is visible to them."],
  fileTooLarge: "{name} is over the {megabytes} MB that DingTalk carries.",
  accepted: "DingTalk accepts the app {clientId} and offers it a Stream connection.",
  cannotWriteFirst: "The DingTalk robot may not write first, so reminders, reports and files cannot be sent.",
  networkFix: "Check the network, and that the app has a published robot in Stream mode.",
  setupApp: "Open https://open-dev.dingtalk.com and create an internal app (企业内部应用).",
  setupRobot: "Add the Robot (机器人) capability, choose Stream mode, and publish a version of the app.",
  setupPermission:
    "Under Permissions (权限管理), grant qyapi_robot_sendmsg (企业内机器人发送消息权限), which reminders and files need.",
  setupKeys: "Under Credentials (凭证与基础信息), copy the Client ID and the Client Secret.",
  reconnect: "DingTalk asked for a new connection.",
  clientIdLabel: "DingTalk Client ID",
  clientSecretLabel: "DingTalk Client Secret",
});
