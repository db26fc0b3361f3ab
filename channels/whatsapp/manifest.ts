import { defineChannel } from "../contract.ts";
import { settings } from "./settings.ts";

export const whatsapp = defineChannel({
  title: "WhatsApp",
  setupSteps: [
    "Warning: Meta's terms of 15 January 2026 bar providers of general-purpose AI assistants from this API. Read the current terms first: the number could be banned.",
    "At https://developers.facebook.com/apps, create a business app with WhatsApp and add a number. Copy its phone number ID, and the app secret.",
    "In Business Settings, make a system user's token with whatsapp_business_messaging and whatsapp_business_management.",
    "Point a public HTTPS address, by reverse proxy or tunnel, at http://127.0.0.1:7422, and make up a long verify token.",
    "With Limpet running, enter that address and the verify token under WhatsApp, Configuration, and subscribe to messages. Then switch the app to Live mode.",
  ],
  credentials: [
    { key: "token", variable: "WHATSAPP_TOKEN", label: "Access token", secret: true },
    { key: "phone_number_id", variable: "WHATSAPP_PHONE_NUMBER_ID", label: "Phone number ID", secret: false },
    { key: "app_secret", variable: "WHATSAPP_APP_SECRET", label: "App secret", secret: true },
    { key: "verify_token", variable: "WHATSAPP_VERIFY_TOKEN", label: "Verify token, of your own making", secret: true },
  ],
  settings,
  address: { pattern: /^(\+?\d{5,15}|[A-Z]{2}\.[\w.]+)$/, example: "whatsapp:15550100" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openWhatsApp(settings, host),
});
