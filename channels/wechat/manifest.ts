import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const wechat = defineChannel({
  title: "WeChat",
  setupSteps: [say.setupOneBot(), say.setupScan(), say.setupWriteFirst()],
  credentials: [{ key: "token", variable: "WECHAT_TOKEN", label: say.tokenLabel(), secret: true }],
  settings: { token: z.string(), cdn_url: z.url().default("https://novac2c.cdn.weixin.qq.com/c2c") },
  address: { pattern: /^[\w-]+@im\.wechat$/, example: "wechat:o9cq80abc@im.wechat" },
  hasButtons: false,
  isScanOnly: true,
  scan: async ({ api_url }, scanning, signal) => (await import("./login.ts")).logIn(api_url, scanning, signal),
  open: async (settings, host) => (await import("./channel.ts")).openWeChat(settings, host),
});
