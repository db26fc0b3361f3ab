import { withDeadline } from "../base/abort.ts";
import type { Settings } from "../config/settings.ts";
import { listed } from "./catalog.ts";
import { localAddress, toEndpoint } from "./endpoint.ts";
import { silence } from "./faults.ts";
import { isLocalAgent } from "./local.ts";
import { type Provider, providers } from "./providers.ts";

const PROBE_MS = 2000;
/** Builds of llama.cpp before the move to its present port. */
const OLDER_LLAMA_URL = "http://localhost:8080/v1";

/** A `model:` section. */
export interface Detected {
  provider: string;
  default: string;
  base_url?: string;
}

/** A provider whose key is in the environment or `.env`, else a local server that has a model. */
export async function detectModel(settings: Settings, signal: AbortSignal): Promise<Detected | undefined> {
  for (const [provider, { keyVariable, defaultModel }] of Object.entries<Provider>(providers))
    if (keyVariable && defaultModel && settings.variable(keyVariable)) return { provider, default: defaultModel };

  const llamaUrl = localAddress(settings, "llama.cpp");
  const llamaUrls = llamaUrl ? [llamaUrl] : [providers["llama.cpp"].baseUrl, OLDER_LLAMA_URL];
  const found = await Promise.all([
    probe(settings, "ollama", localAddress(settings, "ollama") ?? providers.ollama.baseUrl, signal),
    ...llamaUrls.map((url) => probe(settings, "llama.cpp", url, signal)),
  ]);
  signal.throwIfAborted();
  return found.find(Boolean);
}

async function probe(settings: Settings, provider: string, base_url: string, signal: AbortSignal) {
  const endpoint = toEndpoint(settings, { provider, base_url }, "model");
  const overdue = () => silence(endpoint, PROBE_MS);
  const models = await withDeadline(signal, PROBE_MS, overdue, (limited) => listed(endpoint, limited)).catch(() => []);
  const ids = models.map(({ id }) => id).filter((id) => id && !/embed|minilm|bge-/i.test(id));
  const suits = (id: string) => provider === "ollama" && isLocalAgent({ ...endpoint, id }).catch(() => false);
  const suited = await Promise.all(ids.map(suits));
  const id = ids[suited.indexOf(true)] ?? ids[0];
  return id ? { provider, default: id, base_url } : undefined;
}
