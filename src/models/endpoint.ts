import type { Config } from "../config/schema/index.ts";
import type { ModelEntry } from "../config/schema/models.ts";
import type { Settings } from "../config/settings.ts";
import { Login } from "./login/login.ts";
import { say as sayOfLogin } from "./login/messages.ts";
import { say } from "./messages.ts";
import { type Api, forModel, type Provider, providerNamed, providers, SIGN_INS } from "./providers.ts";
import { type Choice, ModelError } from "./types.ts";

export type Entry = Partial<ModelEntry>;

/** One model at one provider, with every default filled in. */
export interface Endpoint {
  /** `provider:id` */
  name: string;
  /** Empty when none is set. */
  id: string;
  provider: Provider;
  baseUrl: string;
  api: Api;
  key?: string;
  /** In place of a key. */
  login?: Login;
  entry: Entry;
  /** Where config.yaml describes it, such as `auxiliary.vision`. */
  setting: string;
  /** Its server has said that it passes this model's calls on to a cloud. */
  isRemote?: boolean;
}

export const providerOf = (entry: Entry): string | undefined => entry.provider ?? (entry.base_url && "custom");

/** An entry that names no other server shares the main model's connection. A key never follows to another address. */
export function withConnection(entry: Entry, main: Config["model"]): Entry {
  const provider = providerOf(entry) ?? providerOf(main);
  if (provider !== providerOf(main) || (entry.base_url && entry.base_url !== main.base_url))
    return { ...entry, provider };
  const { base_url, api, api_key } = main;
  return { base_url, api, api_key, ...entry, provider };
}

export function toEndpoint(settings: Settings, entry: Entry, setting: string): Endpoint {
  const providerName = providerOf(entry) ?? "custom";
  const provider: Provider = providerNamed(isOllamaByAnotherName(entry) ? "ollama" : providerName) ?? providers.custom;
  const id = entry.model ?? provider.defaultModel ?? "";
  const api = entry.api ?? forModel(provider, id).api ?? "chat";
  const key = (entry.api_key || settings.variable(provider.keyVariable ?? ""))?.trim();
  const login = !key && SIGN_INS.includes(providerName) ? loginTo(settings, providerName) : undefined;
  const loginUrl = login?.url;
  const given = entry.base_url ?? loginUrl ?? localAddress(settings, providerName) ?? provider.baseUrl ?? "";
  const address = given.replace(/\/+$/, "");
  return {
    name: `${providerName}:${id}`,
    id,
    provider: forModel(provider, id),
    // Ollama's address is given in three ways. Its list of models and its embeddings are asked for under /v1.
    baseUrl: api === "ollama" ? address.replace(/(\/v1|\/api)?$/, "/v1") : address,
    api,
    key,
    login: address === loginUrl ? login : undefined,
    entry,
    setting,
  };
}

export const loginTo = (settings: Settings, provider: string): Login =>
  new Login(settings, provider, providerNamed(provider)?.label ?? provider);

/** A login that is never renewed lapses, as a fallback's would. A failure is told when the login is next needed. */
export const keepLoginsAlive = (settings: Settings, signal: AbortSignal): Promise<unknown> =>
  Promise.allSettled(SIGN_INS.map((provider) => loginTo(settings, provider).token(signal)));

/** Taken for just any compatible server, Ollama would drop most of a long conversation. */
const isOllamaByAnotherName = (entry: Entry): boolean =>
  providerOf(entry) === "custom" && (entry.api === "ollama" || /:11434(\/|$)/.test(entry.base_url ?? ""));

export const runsInOllamaCloud = ({ provider, id, baseUrl, isRemote }: Endpoint): boolean =>
  provider.contextSource === "ollama" &&
  (isRemote || /:(.*-)?cloud$/i.test(id) || URL.parse(baseUrl)?.hostname === "ollama.com");

export const endpointAt = (settings: Settings, entry: Entry, setting: string): Endpoint =>
  toEndpoint(settings, withConnection(entry, settings.config.model), setting);

export const mainEndpoint = (settings: Settings): Endpoint =>
  toEndpoint(settings, { ...settings.config.model, model: settings.config.model.default }, "model");

const HOST_VARIABLES: Record<string, string> = { ollama: "OLLAMA_HOST", "llama.cpp": "LLAMA_HOST" };

/** From the provider's host variable, which holds `host`, `host:port` or a URL. */
export function localAddress(settings: Settings, providerName: string): string | undefined {
  const host = settings.variable(HOST_VARIABLES[providerName] ?? "")?.replace(/(\/v1)?\/*$/, "");
  if (!host) return undefined;
  if (host.includes("://")) return `${host}/v1`;
  const usualPort = new URL(providerNamed(providerName)?.baseUrl ?? "").port;
  return /:\d+$/.test(host) ? `http://${host}/v1` : `http://${host}:${usualPort}/v1`;
}

/** The models to ask, in order. */
export function chainFor(settings: Settings, choice: Choice): [Endpoint, ...Endpoint[]] {
  const { fallback_models, auxiliary } = settings.config;
  const main = mainEndpoint(settings);
  const standing = [main, ...fallback_models.map((each, at) => endpointAt(settings, each, `fallback_models.${at}`))];
  const own = choice.task && auxiliary[choice.task];
  let first = main;
  if (own) first = endpointAt(settings, own, `auxiliary.${choice.task}`);
  else if (choice.model) first = named(settings, choice.model, standing);
  return choice.only ? [first] : [first, ...standing.filter((each) => identityOf(each) !== identityOf(first))];
}

function named(settings: Settings, name: string, standing: Endpoint[]): Endpoint {
  const configured = standing.find((each) => name === each.name || name === each.id);
  if (configured) return configured;
  // Ids have colons of their own, as in `llama3.2:3b`.
  const [provider = "", ...rest] = name.split(":");
  if (rest.length === 0 || !providerNamed(provider)) return endpointAt(settings, { model: name }, "model");
  const sibling = standing.find((each) => providerOf(each.entry) === provider);
  const { base_url, api, api_key } = sibling?.entry ?? {};
  return toEndpoint(settings, { provider, base_url, api, api_key, model: rest.join(":") }, sibling?.setting ?? "model");
}

/** Two entries may name one model at different addresses, or with different keys. */
export const identityOf = ({ name, baseUrl, api, key }: Endpoint): string => [name, baseUrl, api, key].join(" ");

export const modelSetting = ({ setting }: Pick<Endpoint, "setting">): string =>
  setting === "model" ? "model.default" : `${setting}.model`;

export const keySetting = ({ entry, provider, setting }: Omit<Endpoint, "name">): string =>
  (!entry.api_key && provider.keyVariable) || `${setting}.api_key`;

/** What must be set before the provider can be asked anything. */
export function connectionProblem(endpoint: Endpoint): ModelError | undefined {
  const { entry, provider, baseUrl, key, setting } = endpoint;
  if (!providerOf(entry)) return new ModelError("unset", say.noModel());
  if (!baseUrl) return new ModelError("unset", say.noAddress({ name: endpoint.name, setting }));
  if (endpoint.login) return undefined;
  if (provider.plan && !key && !entry.base_url)
    return new ModelError("auth", sayOfLogin.signedOut({ name: "chatgpt", title: provider.label }));
  // A proxy at an address of the owner's may add the key itself.
  if (!key && !provider.local && !entry.base_url)
    return new ModelError("auth", say.noKey({ provider: provider.label, key: keySetting(endpoint) }));
  if (key && /[^ -~]/.test(key)) return new ModelError("auth", say.oddKey({ key: keySetting(endpoint) }));
  return undefined;
}

export function problemOf(endpoint: Endpoint): ModelError | undefined {
  const problem = connectionProblem(endpoint);
  if (problem || endpoint.id) return problem;
  return new ModelError("unset", say.noneChosen({ setting: modelSetting(endpoint) }));
}
