// What model servers on the owner's machine tell about their models.
import { type Endpoint, runsInOllamaCloud } from "./endpoint.ts";
import { ask, rootOf } from "./http.ts";
import type { Facts } from "./types.ts";

const LOOKUP_MS = 5000;
const LOAD_MS = 120_000;
/** What Ollama loads a model with on most machines, unless a request names a length. */
const OLLAMA_OWN_CONTEXT = 4096;

const lookUp = <Body>(endpoint: Endpoint, path: string, body?: object, limitMs = LOOKUP_MS): Promise<Body> =>
  ask(endpoint, rootOf(endpoint) + path, AbortSignal.timeout(limitMs), body);

interface OllamaModel {
  capabilities?: string[];
  model_info?: Record<string, unknown> | null;
  /** The Modelfile's, a name and a value on each line. */
  parameters?: string;
  remote_host?: string;
}

const showOllamaModel = (endpoint: Endpoint): Promise<OllamaModel> =>
  lookUp(endpoint, "/api/show", { model: endpoint.id });

const runsInCloud = (endpoint: Endpoint, { remote_host }: OllamaModel): boolean =>
  Boolean(remote_host) || runsInOllamaCloud(endpoint);

/** 0.12.6 is the first that obeys `truncate: false`. A build from source calls itself 0.0.0. */
async function isOutdatedOllama(endpoint: Endpoint): Promise<boolean> {
  const { version } = await lookUp<{ version: string }>(endpoint, "/api/version");
  const [major, minor = 0, patch = 0] = version.split(/\D/).map(Number);
  return major === 0 && minor > 0 && (minor < 12 || (minor === 12 && patch < 6));
}

/** Whether one of Ollama's models can call tools, and keeps the conversation on this machine. */
export async function isLocalAgent(endpoint: Endpoint): Promise<boolean> {
  const model = await showOllamaModel(endpoint);
  return Boolean(model.capabilities?.includes("tools")) && !runsInCloud(endpoint, model);
}

export async function ollamaFacts(endpoint: Endpoint, earlier: Facts): Promise<Facts> {
  const mayBeOutdated = endpoint.api === "ollama" && earlier.isOutdated !== false;
  const isOutdated = mayBeOutdated && isOutdatedOllama(endpoint).catch(() => undefined);
  const model = await showOllamaModel(endpoint).catch((error): OllamaModel => {
    // A proxy in front of Ollama may pass on /v1 alone.
    if (endpoint.api === "ollama") throw error;
    return {};
  });
  const info = model.model_info ?? {};
  const trained = Number(info[`${info["general.architecture"]}.context_length`]) || undefined;
  const facts = { mostContext: trained, seesImages: model.capabilities?.includes("vision") };
  if (runsInCloud(endpoint, model)) return { ...facts, contextLength: trained, isRemote: true };
  if (endpoint.api === "ollama") {
    const chosen = Number(/^num_ctx +(\S+)/m.exec(model.parameters ?? "")?.[1]);
    return { ...facts, contextLength: chosen || endpoint.provider.contextLength, isOutdated: await isOutdated };
  }
  // The other protocols cannot name a length, and what exceeds the loaded one is dropped without a word.
  const loaded = await loadedByOllama(endpoint).catch(() => undefined);
  return { ...facts, contextLength: loaded ?? OLLAMA_OWN_CONTEXT, mostContext: loaded ?? trained };
}

async function loadedByOllama(endpoint: Endpoint): Promise<number | undefined> {
  type Running = { models: { name: string; context_length?: number }[] };
  // No prompt means "load".
  await lookUp(endpoint, "/api/generate", { model: endpoint.id }, LOAD_MS);
  const { models } = await lookUp<Running>(endpoint, "/api/ps");
  return models.find(({ name }) => name === endpoint.id || name === `${endpoint.id}:latest`)?.context_length;
}

export async function llamaCppFacts(endpoint: Endpoint): Promise<Facts> {
  type Props = { default_generation_settings?: { n_ctx?: number }; modalities?: { vision?: boolean } };
  const props = await lookUp<Props>(endpoint, `/props?model=${encodeURIComponent(endpoint.id)}`);
  return { contextLength: props.default_generation_settings?.n_ctx, seesImages: props.modalities?.vision };
}

interface LmStudioModel {
  key: string;
  capabilities?: { vision?: boolean };
  loaded_instances?: { id: string; config?: { context_length?: number } }[];
}

/** LM Studio tells the length only of a loaded model, and it may be far below the model's maximum. */
export async function lmStudioFacts(endpoint: Endpoint): Promise<Facts> {
  const loaded = async (): Promise<Facts | undefined> => {
    const { models } = await lookUp<{ models: LmStudioModel[] }>(endpoint, "/api/v1/models");
    const instances = models.flatMap((model) => (model.loaded_instances ?? []).map((each) => ({ ...model, ...each })));
    const instance = instances.find(({ id }) => id === endpoint.id) ?? instances.find(({ key }) => key === endpoint.id);
    const contextLength = instance?.config?.context_length;
    return instance && { contextLength, mostContext: contextLength, seesImages: instance.capabilities?.vision };
  };
  // A model that a request has loaded is unloaded when idle. One from /api/v1/models/load would stay in memory.
  const greeting = { model: endpoint.id, messages: [{ role: "user", content: "Hi" }], max_tokens: 1 };
  return (await loaded()) ?? (await lookUp(endpoint, "/v1/chat/completions", greeting, LOAD_MS).then(loaded)) ?? {};
}
