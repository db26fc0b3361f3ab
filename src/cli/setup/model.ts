import { autocomplete, log, select } from "@clack/prompts";
import type { App } from "../../app/feature.ts";
import type { Settings } from "../../config/settings.ts";
import { agrees, answerTo, choose, enter, Translating, tell, tellFailure } from "../../console/dialog.ts";
import { say as common } from "../../console/messages.ts";
import { isWebAddress } from "../../console/options.ts";
import { harmless, worded } from "../../console/output.ts";
import { signInHere } from "../../console/sign-in.ts";
import { detectModel } from "../../models/detect.ts";
import { type Entry, loginTo, mainEndpoint, providerOf, toEndpoint } from "../../models/endpoint.ts";
import { type Provider, providerNamed, providers } from "../../models/providers.ts";
import { listModels } from "../../models/query.ts";
import { ModelError } from "../../models/types.ts";
import { checkModel } from "../doctor/checks.ts";
import { say } from "../messages.ts";
import { connectionTo, saveModel } from "./save.ts";

const { signal } = new AbortController();
/** Before a provider's name, among the choices. */
const SIGN_IN = "sign-in:";

/** Ends with a model that has answered, unless the person settles for one that has not. */
export async function chooseModel(app: App): Promise<void> {
  const { settings, models } = app;
  let keeps = !models.problem() && (await agrees(say.askKeepModel({ model: models.nameOf({}) })));
  for (; ; keeps = false) {
    const entry = keeps ? { ...settings.config.model, model: settings.config.model.default } : await askModel(settings);
    if (!entry) continue;
    saveModel(settings, { ...entry, provider: providerOf(entry) });
    log.step(harmless(say.askingModel({ model: models.nameOf({}) })));
    if (tell(settings, await checkModel(app)) || !(await agrees(say.askChooseAgain()))) return;
  }
}

/** Undefined if the person wants another provider after all. */
async function askModel(settings: Settings): Promise<Entry | undefined> {
  const chosen = await askProvider(settings);
  const name = chosen.replace(SIGN_IN, "");
  const { local, baseUrl } = providerNamed(name) as Provider;
  if (name !== chosen && !(await signInIfNeeded(settings, name))) return undefined;
  let entry = connectionTo(settings, name);
  for (;;) {
    if (local || !baseUrl || entry.base_url) {
      const current = toEndpoint(settings, entry, "model").baseUrl;
      const problemOf = (url: string) => (isWebAddress(url) ? undefined : say.addressExample());
      entry = connectionTo(settings, name, await enter(say.serverAddress(), { current, problemOf }));
    }
    const ids = await listWithKey(settings, entry);
    const next = ids.length
      ? "list"
      : await choose(common.whatNow(), { again: say.tryAgain(), other: say.anotherProvider(), type: say.typeModel() });
    if (next === "other") return undefined;
    if (next === "type") return { ...entry, model: await enter(say.modelId()) };
    if (next === "list") return { ...entry, model: await pickModel(settings, entry, ids) };
  }
}

async function askProvider(settings: Settings): Promise<string> {
  const current = providerOf(settings.config.model) ?? (await detectModel(settings, signal))?.provider;
  const { provider, login } = mainEndpoint(settings);
  const initialValue = provider.plan || login ? SIGN_IN + current : current;
  const signIns = [
    { value: `${SIGN_IN}chatgpt`, label: worded(say.withChatGpt()) },
    { value: `${SIGN_IN}openrouter`, label: worded(say.withOpenRouter()) },
  ];
  const withKeys = Object.entries<Provider>(providers).filter(([, { plan }]) => !plan);
  const options = withKeys.map(([value, { label, keyVariable = "", local }]) => {
    const note = settings.variable(keyVariable)
      ? say.keyIsSet({ variable: keyVariable })
      : local && say.localProvider();
    const title = worded(say.titled({ id: value, title: label }));
    return { value, label: note ? `${title} (${worded(note)})` : title };
  });
  return answerTo(
    select({
      message: worded(say.askProvider()),
      options: [...signIns, ...options],
      initialValue,
      output: new Translating(),
    }),
  );
}

/** False if that failed, which has been said. */
async function signInIfNeeded(settings: Settings, name: string): Promise<boolean> {
  const works =
    loginTo(settings, name).url && (await listModels(settings, { provider: name }, signal).catch(() => false));
  try {
    if (!works) await signInHere(settings, name);
    return true;
  } catch (error) {
    tellFailure(settings, error);
    return false;
  }
}

/** Asks for a key, into `entry`, when the server wants one. Says why if there are no models. */
async function listWithKey(settings: Settings, entry: Entry): Promise<string[]> {
  for (let hasTyped = false; ; hasTyped = true) {
    const { key, provider } = toEndpoint(settings, entry, "model");
    settings.secrets.add("key", key ?? "");
    try {
      const ids = await listModels(settings, entry, signal);
      if (ids.length === 0) log.error(worded(say.noModelsListed()));
      return ids;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const wantsKey = error.failure === "auth" && !provider.plan;
      if (key || !wantsKey) tellFailure(settings, error);
      if (!wantsKey) return [];
      const label = entry.provider === "custom" ? say.serverKey() : say.providerKey({ provider: provider.label });
      const typed = await enter(hasTyped ? say.enterGoesBack({ label }) : label, {
        secret: true,
        problemOf: () => undefined,
      });
      if (!typed) return [];
      entry.api_key = typed;
    }
  }
}

async function pickModel(settings: Settings, entry: Entry, ids: string[]): Promise<string> {
  const { default: current } = settings.config.model;
  const { plan, defaultModel = plan ? ids[0] : undefined } = toEndpoint(settings, entry, "model").provider;
  const likely = [current, defaultModel].flatMap((id) => (id && ids.includes(id) ? id : []));
  const options = [...new Set([...likely, ...ids.toSorted()])].map((value) => ({
    value,
    label: harmless(value),
    hint: value === defaultModel ? worded(say.suggested()) : undefined,
  }));
  // What is typed is the last choice, since a server may have more than it lists.
  function withTyped(this: { userInput: string }): typeof options {
    const typed = this.userInput.trim();
    const isNew = /^\S+$/.test(typed) && !ids.includes(typed);
    return isNew ? [...options, { value: typed, label: harmless(typed), hint: worded(say.notListed()) }] : options;
  }
  const validate = (chosen: unknown): string | undefined => (chosen ? undefined : worded(say.noModelMatches()));
  return answerTo(
    autocomplete({
      message: worded(say.askModel()),
      options: withTyped,
      maxItems: 10,
      validate,
      output: new Translating(),
    }),
  );
}
