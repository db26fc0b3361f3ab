import { at, entriesAt, listAt, numberAt, textAt, textOf } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldModel } from "../old-home.ts";
import { keyVariableOf, limpetName } from "../plan/models.ts";
import { effortOf, isLogin } from "../shared.ts";
import type { Hermes } from "./config.ts";

const APIS: Record<string, string> = {
  chat_completions: "chat",
  openai_chat: "chat",
  codex_responses: "responses",
  anthropic_messages: "anthropic",
};
/** Hermes's variables that go by other names in Limpet. */
const RENAMED = {
  GOOGLE_API_KEY: "GEMINI_API_KEY",
  KIMI_API_KEY: "MOONSHOT_API_KEY",
  LM_API_KEY: "LM_API_TOKEN",
  GLM_API_KEY: "ZAI_API_KEY",
  Z_AI_API_KEY: "ZAI_API_KEY",
  AZURE_FOUNDRY_API_KEY: "AZURE_OPENAI_API_KEY",
};
/** Whose key `provider: auto` looks for, in order. */
const AUTOMATIC = ["openrouter", "gemini", "zai", "kimi-coding", "minimax", "anthropic", "alibaba", "deepseek", "xai"];

/** Adds the keys of `auth.json` to the variables, where `toModel` finds them. */
export function readKeys({ source, variables }: Hermes): void {
  for (const [theirs, ours] of Object.entries(RENAMED)) if (variables[theirs]) variables[ours] ??= variables[theirs];
  const auth = source.json("auth.json");
  for (const [provider] of entriesAt(auth, "providers"))
    source.leave(say.login({ name: provider }), say.unsharedLogin());
  for (const [provider, pool] of entriesAt(auth, "credential_pool"))
    for (const row of [pool].flat().sort((a, b) => (numberAt(a, "priority") ?? 0) - (numberAt(b, "priority") ?? 0))) {
      const [key, variable] = [textAt(row, "access_token"), keyVariableOf(provider.replace(/^custom:/, ""))];
      if (at(row, "auth_type") === "oauth") source.leave(say.login({ name: provider }), say.unsharedLogin());
      else if (!key || !textAt(row, "source")?.startsWith("manual")) continue;
      else if (!variables[variable]) variables[variable] = key;
      else if (variables[variable] !== key) source.leave(say.furtherKeys({ provider }), say.oneKey());
    }
}

const serversIn = (config: unknown): (readonly [name: string, server: unknown])[] => [
  ...entriesAt(config, "providers"),
  ...listAt(config, "custom_providers").map((server) => [textAt(server, "name") ?? "", server] as const),
];
const urlOf = (server: unknown): string | undefined => textAt(server, "base_url", "api", "url");

/** The protocol that Hermes infers from an address. */
function apiAt(address: string | undefined): string | undefined {
  const { hostname = "", pathname = "" } = URL.parse(address?.toLowerCase() ?? "") ?? {};
  if (["api.openai.com", "api.x.ai"].includes(hostname)) return "responses";
  const isKimiCode = hostname === "api.kimi.com" && pathname.includes("/coding");
  return hostname === "api.anthropic.com" || isKimiCode || /\/anthropic(\/v1)?\/*$/.test(pathname)
    ? "anthropic"
    : undefined;
}

/** `entry` is `model`, a fallback, or a job. */
export function toModel({ source, config, variables }: Hermes, entry: unknown, written: string): OldModel {
  const url = textAt(entry, "base_url");
  const named = textAt(entry, "provider")
    ?.toLowerCase()
    .replace(/^auto$/, "")
    .replace(/^custom:/, "");
  const byUrl = url && (URL.parse(url)?.host === "openrouter.ai" ? "openrouter" : "custom");
  const byPrefix = /^(openrouter)\/.+\//.exec(written)?.[1];
  const provider =
    named || byUrl || byPrefix || (AUTOMATIC.find((each) => variables[keyVariableOf(each)]) ?? "openrouter");

  const [, server] =
    serversIn(config).find(
      ([name, each]) =>
        name.toLowerCase().replaceAll(" ", "-") === provider || (provider === "custom" && url && urlOf(each) === url),
    ) ?? [];
  const keyIn = (data: unknown) => textAt(data, "api_key") ?? variables[textAt(data, "key_env", "api_key_env") ?? ""];
  // Older homes keep their own server's address and key in OpenAI's variables.
  const isInVariables = provider === "custom" && (!url || url === variables.OPENAI_BASE_URL) && !server;
  const key = keyIn(entry) ?? keyIn(server) ?? variables[isInVariables ? "OPENAI_API_KEY" : keyVariableOf(provider)];
  const api = textAt(entry, "api_mode") ?? textAt(server, "api_mode", "transport");
  // Changing the provider leaves the first one's address in the file.
  const ownUrl = byUrl === "openrouter" && !["openrouter", "custom"].includes(provider) ? undefined : url;

  const [prefix = "", ...rest] = written.split("/");
  const isPrefixed =
    provider === "openrouter"
      ? !!byPrefix
      : rest.length > 0 && provider !== "custom" && limpetName(prefix) === limpetName(provider);
  const id = isPrefixed ? rest.join("/") : written;
  const baseUrl = ownUrl ?? urlOf(server) ?? (isInVariables ? variables.OPENAI_BASE_URL : undefined);
  return {
    provider,
    // Hermes takes OpenRouter's spelling of a Claude model, and turns its dots into hyphens.
    id: provider === "anthropic" ? id.replaceAll(".", "-") : id,
    baseUrl,
    api: api ? (APIS[api] ?? api) : apiAt(baseUrl),
    key: key && isLogin(key) ? source.leave(say.login({ name: provider }), say.unsharedLogin()) : key,
    contextLength: numberAt(entry, "context_length"),
  };
}

export function readModels(hermes: Hermes): OldModel[] {
  const models = listAt(hermes.config, "model", "fallback_providers", "fallback_model").flatMap((entry) => {
    const id = textOf(entry) ?? textAt(entry, "default", "model");
    return id ? toModel(hermes, entry, id) : [];
  });
  if (models[0]) models[0].effort = effortOf(at(hermes.config, "agent.reasoning_effort"));
  for (const [name, server] of serversIn(hermes.config))
    if (!models.some(({ baseUrl }) => baseUrl === urlOf(server)))
      hermes.source.leave(say.provider({ name }), say.unusedProvider());
  return models;
}
