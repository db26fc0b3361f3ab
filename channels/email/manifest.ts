import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";
import { settings } from "./settings.ts";

export const email = defineChannel({
  title: "Email",
  setupSteps: [say.setupMailbox(), say.setupServers(), say.setupAuthServer(), say.setupWarning()],
  credentials: [
    { key: "address", variable: "EMAIL_ADDRESS", label: say.addressLabel(), secret: false },
    { key: "password", variable: "EMAIL_PASSWORD", label: say.passwordLabel(), secret: true },
    { key: "imap", variable: "EMAIL_IMAP", label: say.imapLabel(), secret: false },
    { key: "smtp", variable: "EMAIL_SMTP", label: say.smtpLabel(), secret: false },
    { key: "auth_server", variable: "EMAIL_AUTH_SERVER", label: say.authServerLabel(), secret: false },
  ],
  settings,
  address: { pattern: /^[^\s@:,;<>()"]+@[^\s@:,;<>()"]+(:[\da-f]{16})?$/, example: "email:ann@example.com" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openEmail(settings, host),
});
