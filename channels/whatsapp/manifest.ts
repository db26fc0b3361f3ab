import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";
import { settings } from "./settings.ts";

export const whatsapp = defineChannel({
  title: "WhatsApp",
  setupSteps: [say.setupWarning(), say.setupApp(), say.setupToken(), say.setupAddress(), say.setupWebhook()],
  credentials: [
    { key: "token", variable: "WHATSAPP_TOKEN", label: say.tokenLabel(), secret: true },
    { key: "phone_number_id", variable: "WHATSAPP_PHONE_NUMBER_ID", label: say.phoneNumberIdLabel(), secret: false },
    { key: "app_secret", variable: "WHATSAPP_APP_SECRET", label: say.appSecretLabel(), secret: true },
    { key: "verify_token", variable: "WHATSAPP_VERIFY_TOKEN", label: say.verifyTokenLabel(), secret: true },
  ],
  settings,
  address: { pattern: /^(\+?\d{5,15}|[A-Z]{2}\.[\w.]+)$/, example: "whatsapp:15550100" },
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openWhatsApp(settings, host),
});
