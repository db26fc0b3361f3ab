import { joined, Message } from "../../../base/messages.ts";
import type { ModelEntry } from "../../../config/schema/models.ts";
import type { Change } from "../../../config/sources.ts";
import { loginTo } from "../../../models/endpoint.ts";
import { providerNamed, type providers } from "../../../models/providers.ts";
import { say } from "../messages.ts";
import type { OldModel } from "../old-home.ts";
import type { Plan } from "./plan.ts";

const ALIASES: Record<string, keyof typeof providers> = {
  google: "gemini",
  "openai-api": "openai",
  "openai-codex": "chatgpt",
  alibaba: "qwen",
  dashscope: "qwen",
  "x-ai": "xai",
  "kimi-coding": "moonshot",
  "llama-cpp": "llama.cpp",
  "z-ai": "zai",
  "z.ai": "zai",
  glm: "zai",
  "azure-foundry": "azure",
  "azure-openai": "azure",
  "azure-openai-responses": "azure",
  "amazon-bedrock": "bedrock",
  "amazon-bedrock-mantle": "bedrock",
};
const APIS = ["chat", "responses", "anthropic"] as const;
/** Limpet reaches these by their OpenAI-compatible routes. */
const NATIVE_APIS = ["ollama", "google-generative-ai", "azure-openai-responses", "mistral-conversations"];

export const limpetName = (provider: string): string =>
  Object.hasOwn(ALIASES, provider) ? String(ALIASES[provider]) : provider;

/** The variable in which Limpet looks for a provider's key. */
export const keyVariableOf = (provider: string): string =>
  providerNamed(limpetName(provider))?.keyVariable ?? `${provider.toUpperCase().replace(/\W+/g, "_")}_API_KEY`;

/** The rivals use Bedrock's older API, whose ids have a region before them and a version after. */
function bedrockEntryOf({ id, baseUrl, contextLength, effort }: OldModel): ModelEntry {
  const region = /\/\/bedrock[\w-]*\.([a-z\d-]+)\./.exec(baseUrl ?? "")?.[1];
  return {
    provider: "bedrock",
    model: id.replace(/^(us|eu|apac|au|jp|global)\./, "").replace(/(-\d{8})?(-v\d+(:\d+)?|-\d+:\d+)$/, ""),
    base_url: region ? `https://bedrock-mantle.${region}.api.aws/v1` : baseUrl,
    context_length: contextLength,
    reasoning_effort: effort,
  };
}

/** Without its key. A message is the reason why Limpet cannot reach it. */
export function entryOf(old: OldModel): ModelEntry | Message {
  const name = limpetName(old.provider);
  const known = name === "custom" ? undefined : providerNamed(name);
  // The rivals reach a ChatGPT plan at Codex's own address, which is not for other apps.
  if (known?.plan) return { provider: name, model: old.id, reasoning_effort: old.effort };
  const api = APIS.find((each) => each === old.api);
  if (name === "bedrock") return bedrockEntryOf(old);
  if (name === "azure" && !old.baseUrl) return say.noAzureAddress();
  if (old.api && !api && !(known && NATIVE_APIS.includes(old.api))) return say.unknownApi({ api: old.api });
  if (!known && !old.baseUrl) return say.unknownProvider({ name: old.provider });
  let url = old.baseUrl?.replace(/\/+$/, "");
  if (name === "azure" && /^https:\/\/[^/]+(\/openai)?$/.test(url ?? ""))
    url = url?.replace(/(\/openai)?$/, "/openai/v1");
  // The rivals' clients for these two add the version themselves.
  if (url && (api === "anthropic" || name === "ollama") && !url.endsWith("/v1")) url += "/v1";
  if (url && known?.baseUrl && [known.baseUrl, `${known.baseUrl}/v1`].some((usual) => usual.startsWith(url ?? "")))
    url = undefined;
  return {
    provider: known ? name : "custom",
    // Every id at OpenRouter has a slash, its own `openrouter/auto` too.
    model: name === "openrouter" && !old.id.includes("/") ? `openrouter/${old.id}` : old.id,
    base_url: url,
    // Only through its own API can Ollama be told a context length.
    api: name === "ollama" || api === (known?.api ?? "chat") ? undefined : api,
    context_length: old.contextLength,
    reasoning_effort: old.effort,
  };
}

export function planModels(plan: Plan, models: OldModel[]): void {
  const keys: Record<string, string> = {};
  const entries = models.flatMap((old): ModelEntry[] => {
    const entry = entryOf(old);
    if (entry instanceof Message) return plan.leave(say.modelNamed({ name: `${old.provider}/${old.id}` }), entry) ?? [];
    if (entry.provider === "chatgpt") {
      if (!loginTo(plan.app.settings, "chatgpt").url)
        plan.leave(say.accessTo({ name: "chatgpt" }), say.runLogin({ name: "chatgpt" }));
      return [entry];
    }
    if (!old.key) {
      const variable = keyVariableOf(old.provider);
      const needsKey = !entry.base_url && !providerNamed(entry.provider ?? "")?.local;
      const noKey = entry.provider === "openrouter" ? say.noKeyOrLogin : say.noKey;
      if (needsKey && !plan.app.settings.variable(variable))
        plan.leave(say.accessTo({ name: String(entry.provider) }), noKey({ variable }));
      return [entry];
    }
    let name = keyVariableOf(old.provider);
    // Two servers may go by one name, and a key must never reach the other's address.
    while (entry.base_url && (keys[name] ?? plan.variables[name] ?? old.key) !== old.key) name = `OTHER_${name}`;
    keys[name] ??= old.key;
    return [{ ...entry, api_key: `\${${name}}` }];
  });
  for (const [name, key] of Object.entries(keys)) plan.set(say.key({ name }), say.toEnv(), [], { [name]: key });

  const [main, ...fallbacks] = entries;
  if (!main) return;
  const describe = ({ provider, model, base_url }: ModelEntry): Message =>
    say.modelFrom({ model: String(model), place: String(base_url ? URL.parse(base_url)?.host : provider) });
  const { model, ...connection } = main;
  const changes = Object.entries({ ...connection, default: model }).map(
    ([key, value]): Change => [["model", key], value],
  );
  if (plan.set(say.model(), describe(main), changes))
    plan.set(say.fallbacks(), joined(fallbacks.map(describe), ", "), [[["fallback_models"], fallbacks]]);
  else if (fallbacks.length > 0) plan.leave(say.fallbacks(), say.withModel());
}
