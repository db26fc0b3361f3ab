import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("login", {
  signedOut: ["Limpet is not signed in to {title}.", "Run `limpet login {name}`."],
  revoked: [
    "The sign-in to {title} has expired or was revoked.",
    "Run `limpet login {name}` where Limpet is installed.",
  ],
  renewalCutOff: "the renewal was cut off",
  notRenewed: ["The sign-in to {title} could not be renewed ({reason}).", "Try again shortly."],
  denied: ["{title} denied access ({said}).", "Check that this account and its plan may use the model."],
  planSpent: [
    "The ChatGPT plan, or Limpet's share of it, is used up.",
    "See when it resets at https://chatgpt.com/settings/usage, or choose another model with /model.",
  ],
  planSpentFor: [
    "The ChatGPT plan, or Limpet's share of it, is used up for the next {time}.",
    "See https://chatgpt.com/settings/usage, or choose another model with /model.",
  ],
  failed: "Could not sign in to {title}: {reason}",
  incomplete: "its answer was incomplete, or for another sign-in",
  noPlan: "the use of your plan was not granted. It takes ChatGPT Plus or Pro, and a yes on the consent page",
});
