import { defineMessages } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";
import { keySetting, loginTo, toEndpoint, withConnection } from "../models/endpoint.ts";
import { signIn } from "../models/login/flows.ts";
import { print, warn } from "./output.ts";

const say = defineMessages("signIn", {
  openPage:
    "Open this page, on any machine:\n\n{page}\n\nIf the browser ends on a page that does not load, paste its address here.",
  signedIn: "Signed in to {title}.",
  keyWins: "{key} is set, and is used in place of this sign-in until you remove it.",
});

/** Signs in to a model provider, in this terminal. */
export async function signInHere(settings: Settings, provider: string, isAnotherAccount = false): Promise<void> {
  const login = loginTo(settings, provider);
  const show = (page: URL): void => print(say.openPage({ page: page.href }));
  await signIn(login, { show, warn, input: process.stdin }, isAnotherAccount);
  print(say.signedIn({ title: login.title }));
  const endpoint = toEndpoint(settings, withConnection({ provider }, settings.config.model), "model");
  if (endpoint.key) warn(say.keyWins({ key: keySetting(endpoint) }));
}
