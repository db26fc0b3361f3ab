import { defineMessages } from "../base/messages.ts";

export const say = defineMessages("models", {
  ollamaCloud: ["{name} runs in Ollama's cloud.", "Run `ollama signin` where Ollama is installed."],
  oldOllama: [
    "{name} is on an Ollama older than 0.12.6, which silently drops the start of a long conversation.",
    "Update Ollama, and try again in a minute.",
  ],
  noModel: [
    "No model is set.",
    "Run `limpet setup`, or set model.provider and model.default in config.yaml and a key such as OPENROUTER_API_KEY in .env.",
  ],
  noneChosen: ["No model is chosen.", "Run `limpet setup`, or set {setting}."],
  noAddress: ["{name} has no address.", "Set {setting}.base_url."],
  noKey: ["{provider} needs a key.", "Set {key} in .env."],
  oddKey: ["{key} holds a character that no key has.", "Copy the key again."],
  noTaskModel: [
    "No {task} model is set, and the main provider has no default for it.",
    "Set auxiliary.{task} in config.yaml.",
  ],
  unknownProvider: "is not a known provider. Did you mean {nearest}? The providers are {names}",
  azureNeedsAddress: "is azure, which needs base_url, such as https://NAME.openai.azure.com/openai/v1",
  customNeedsAddress: "is custom, which needs base_url, such as http://host:8000/v1",
  refused: ["{name} declined to answer that.", "Put it another way, or take it back with /undo."],
  silent: [
    "{name} timed out: it was silent for {time}.",
    "Try again, or raise limits.model_silence if the model is just slow.",
  ],
  endless: [
    "{name} did not end its reply, so it was cut off at about {tokens, number} tokens, near its context length or a spending limit.",
    "Ask for less, or choose another model with /model.",
  ],
  unreadable: [
    "{name} sent a reply that could not be read.",
    "Try again, or check {setting}.api and {setting}.base_url.",
  ],
  unreachable: [
    "The connection to {name} at {host} failed ({reason}).",
    "Check the network, that the server is running, and {setting}.base_url.",
  ],
  denied: ["{name} denied access ({said}).", "Check that {key} may use this model."],
  badKey: ["{name} did not accept the API key.", "Set a valid one in {key}."],
  noCredit: [
    "The account for {name} is out of credit.",
    "Add some at the provider, or choose another model with /model.",
  ],
  notFound: [
    "The model {name} was not found ({said}).",
    "Check {model} and {setting}.base_url, or choose another with /model.",
  ],
  noList: ["No list of models was found at {name} ({said}).", "Check {setting}.base_url."],
  tooLong: ["This is too long for the context of {name}.", "Send less, or use /compact or /new."],
  rateLimited: ["{name} is rate-limited ({said}).", "Try again shortly, or add fallback_models."],
  unavailable: ["{name} is unavailable ({said}).", "Try again shortly, or add fallback_models."],
  moved: ["{name} has moved ({status}).", "Set {setting}.base_url to its new address."],
  rejected: [
    "{name} rejected the request ({said}).",
    "If this goes on, use /new, or choose another model with /model.",
  ],
  outOfOutput: ["{name} used up its output before it answered.", "Raise {setting}.max_output_tokens, or ask for less."],
  empty: ["{name} sent an empty reply.", "Try again, or choose another model with /model."],
  noMedia: ["{name} sent no {task}.", "Check auxiliary.{task}."],
  notListed: "The server has no model {name}. The nearest that it lists is {nearest}.",
  doesNotChat: "{name} is not a chat model.",
  retires: "{name} {isPast, select, true {was retired} other {retires}} on {date}. Choose another model.",
  retiresFor: "{name} {isPast, select, true {was retired} other {retires}} on {date}. Its successor is {successor}.",
  fallbackFailed: "Fallback: {problem}",
  usingFallback: "Using the fallback model {name} for now. {cause}",

  // Parts of the sentences above.
  theServer: "the model server",
  sentPage: "it sent a web page",
  noEnd: "its reply had no end",
  notStreamed: "it did not stream its reply",
  brokeOffFor: "it broke off its reply: {reason}",
  brokeOff: "the reply broke off",
});
