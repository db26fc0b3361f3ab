import * as z from "zod";
import { defineChannel } from "../contract.ts";

export const dingtalk = defineChannel({
  title: "DingTalk",
  setupSteps: [
    "Open https://open-dev.dingtalk.com and create an internal app (企业内部应用).",
    "Add the Robot (机器人) capability, choose Stream mode, and publish a version of the app.",
    "Under Permissions (权限管理), grant qyapi_robot_sendmsg (企业内机器人发送消息权限), which reminders and files need.",
    "Under Credentials (凭证与基础信息), copy the Client ID and the Client Secret.",
  ],
  credentials: [
    { key: "client_id", variable: "DINGTALK_CLIENT_ID", label: "DingTalk Client ID", secret: false },
    { key: "client_secret", variable: "DINGTALK_CLIENT_SECRET", label: "DingTalk Client Secret", secret: true },
  ],
  settings: { client_id: z.string(), client_secret: z.string() },
  address: { pattern: /^[^\s:]+$/, example: "dingtalk:manager1234" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openDingTalk(settings, host),
});
