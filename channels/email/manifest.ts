import { defineChannel } from "../contract.ts";
import { settings } from "./settings.ts";

export const email = defineChannel({
  title: "Email",
  setupSteps: [
    "Make a mailbox for the assistant alone, and an app password for it.",
    "Look up the provider's IMAP and SMTP servers, such as imap.gmail.com and smtp.gmail.com.",
    "Send the mailbox a mail from another provider and open its source. The topmost Authentication-Results line starts with the name of the server that checks senders, such as mx.google.com.",
    "If there is no such line, use another provider: anyone could pass for you.",
  ],
  credentials: [
    { key: "address", variable: "EMAIL_ADDRESS", label: "The assistant's mail address", secret: false },
    { key: "password", variable: "EMAIL_PASSWORD", label: "Its app password", secret: true },
    { key: "imap", variable: "EMAIL_IMAP", label: "IMAP server (host or host:port)", secret: false },
    { key: "smtp", variable: "EMAIL_SMTP", label: "SMTP server (host or host:port)", secret: false },
    { key: "auth_server", variable: "EMAIL_AUTH_SERVER", label: "Name in Authentication-Results", secret: false },
  ],
  settings,
  address: { pattern: /^[^\s@:,;<>()"]+@[^\s@:,;<>()"]+(:[\da-f]{16})?$/, example: "email:ann@example.com" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openEmail(settings, host),
});
