import { defineChannel } from "../contract.ts";
import { settings } from "./settings.ts";

export const signal = defineChannel({
  title: "Signal",
  setupSteps: [
    "Install signal-cli (https://github.com/AsamK/signal-cli), and register a phone number for the assistant alone.",
    "Keep this running: signal-cli -a +NUMBER daemon --socket --receive-mode=manual",
    "Its socket is $XDG_RUNTIME_DIR/signal-cli/socket. Do not use --tcp or --http, which have no authentication.",
  ],
  credentials: [
    { key: "account", variable: "SIGNAL_ACCOUNT", label: "The assistant's number, such as +15550100", secret: false },
    { key: "socket", variable: "SIGNAL_SOCKET", label: "Full path of signal-cli's socket", secret: false },
  ],
  settings,
  address: {
    pattern: /^(\+?\d{5,15}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[A-Za-z\d+/]{43}=)$/,
    example: "signal:+15550100",
  },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openSignal(settings, host),
});
