import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const dingtalk = defineChannel({
  title: "DingTalk",
  setupSteps: [say.setupApp(), say.setupRobot(), say.setupPermission(), say.setupKeys()],
  credentials: [
    { key: "client_id", variable: "DINGTALK_CLIENT_ID", label: say.clientIdLabel(), secret: false },
    { key: "client_secret", variable: "DINGTALK_CLIENT_SECRET", label: say.clientSecretLabel(), secret: true },
  ],
  settings: { client_id: z.string(), client_secret: z.string() },
  address: { pattern: /^[^\s:]+$/, example: "dingtalk:manager1234" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openDingTalk(settings, host),
});
