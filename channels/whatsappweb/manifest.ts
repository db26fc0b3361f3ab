import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const whatsappweb = defineChannel({
  title: "WhatsApp on your phone",
  setupSteps: [say.setupWarning(), say.setupInstall(), say.setupScan()],
  credentials: [{ key: "session", variable: "WHATSAPPWEB_SESSION", label: say.sessionLabel(), secret: false }],
  settings: { session: z.string() },
  address: { pattern: /^(\d{5,15}|\d+@lid|[\d-]+@g\.us)$/, example: "whatsappweb:15550100" },
  hasButtons: false,
  isScanOnly: true,
  scan: async ({ api_url }, scanning, signal) => (await import("./link.ts")).link(api_url, scanning, signal),
  open: async (settings, host) => (await import("./channel.ts")).openWhatsAppWeb(settings, host),
});
