import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";
import { settings } from "./settings.ts";

export const signal = defineChannel({
  title: "Signal",
  setupSteps: [say.setupInstall(), say.setupDaemon(), say.setupSocket()],
  credentials: [
    { key: "account", variable: "SIGNAL_ACCOUNT", label: say.accountLabel(), secret: false },
    { key: "socket", variable: "SIGNAL_SOCKET", label: say.socketLabel(), secret: false },
  ],
  settings,
  address: {
    pattern: /^(\+?\d{5,15}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[A-Za-z\d+/]{43}=)$/,
    example: "signal:+15550100",
  },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openSignal(settings, host),
});
