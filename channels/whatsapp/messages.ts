import { defineMessages } from "../../src/base/messages.ts";

export const say = defineMessages("whatsapp", {
  subscribeFix: "The gateway subscribes it when it starts, if the token has whatsapp_business_management.",
  number: "The WhatsApp number is {number} ({name}).",
  notCalled: "Meta has not called the webhook yet.",
  notCalledFix:
    "Point a public HTTPS address at {host}:{port}, enter it under WhatsApp, Configuration, and subscribe to messages.",
  noMessageYet: "Meta has verified the webhook, but has sent it no message yet.",
  noMessageYetFix:
    "If you have written to the number, subscribe the webhook to messages, and switch the app to Live mode.",
  notSubscribed: "The app is not subscribed to the business account, so no message can arrive.",
  subscriptionUnknown: "It is unknown whether the app is subscribed to the business account. {problem}",
  held: "Messages held for {chats}: {count}.",
  heldFix: "They go out when the person writes. With channels.whatsapp.template, short ones need not wait.",
  couldNotSubscribe: "Could not subscribe the app to the business account. {problem}",
  fileTooLarge: "{name} is over the 100 MB that WhatsApp carries.",
  replyForRest: "{start}… (reply to get the rest)",
  windowClosed: "WhatsApp's 24-hour window is closed.",
  heldUntilTheyWrite: "WhatsApp's 24-hour window is closed. It goes out when they write.",
  templateFailed: "The template {template} failed, so a message to {to} waits until they write. {cause}",
  waits: "A message to {to} waits until they write: {cause}",
  badToken: [
    "WhatsApp does not accept the access token.",
    "Set WHATSAPP_TOKEN to a system user's token, which does not expire.",
  ],
  unknownNumber: [
    "WhatsApp does not show this phone number ID to this token.",
    "Set WHATSAPP_PHONE_NUMBER_ID to the ID under API Setup, not the number, and give the token's user access to it.",
  ],
  setupWarning:
    "Warning: Meta's terms of 15 January 2026 bar providers of general-purpose AI assistants from this API. Read the current terms first: the number could be banned.",
  setupApp:
    "At https://developers.facebook.com/apps, create a business app with WhatsApp and add a number. Copy its phone number ID, and the app secret.",
  setupToken:
    "In Business Settings, make a system user's token with whatsapp_business_messaging and whatsapp_business_management.",
  setupAddress:
    "Point a public HTTPS address, by reverse proxy or tunnel, at http://127.0.0.1:7422, and make up a long verify token.",
  setupWebhook:
    "With Limpet running, enter that address and the verify token under WhatsApp, Configuration, and subscribe to messages. Then switch the app to Live mode.",
  verifyTokenLabel: "Verify token, of your own making",
  wrongSignature: ["A webhook call had a wrong signature.", "If messages go unanswered, check WHATSAPP_APP_SECRET."],
  cannotListen: [
    "The WhatsApp webhook cannot listen on {host}:{port} ({code}).",
    "Set channels.whatsapp.port and host to an address that is free.",
  ],
  tokenLabel: "Access token",
  phoneNumberIdLabel: "Phone number ID",
  appSecretLabel: "App secret",
  reason: "{words} ({code})",
  refused: "WhatsApp refused: {reason}",

  // What is wrong with a value. Each follows its key's name.
  mustBePort: "must be a port from 1 to 65535",
});
