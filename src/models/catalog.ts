// What providers tell about their models.
import { unlessAborted } from "../base/abort.ts";
import { type Endpoint, identityOf, problemOf } from "./endpoint.ts";
import { send, urlOf } from "./http.ts";
import type { Provider } from "./providers.ts";
import type { ModelInfo } from "./types.ts";

const LOOKUP_MS = 3000;
const OLLAMA_LOAD_MS = 60_000;
/** A local server may come back with another context size, and one that did not answer may have come up. */
const ASK_AGAIN_MS = { local: 60_000, remote: 6 * 3_600_000 };

interface Facts {
  contextLength?: number;
  seesImages?: boolean;
}

interface Listed {
  id: string;
  context_length?: number;
  context_window?: number;
  max_model_len?: number;
  meta?: { n_ctx?: number };
  architecture?: { input_modalities?: string[] };
}

/** GET, or POST when there is a body. */
async function ask<Body>(endpoint: Endpoint, url: string, signal: AbortSignal, body?: object): Promise<Body> {
  const init = body && { method: "POST", body: JSON.stringify(body) };
  return (await (await send(endpoint, url, { ...init, signal })).json()) as Body;
}

export async function listed(endpoint: Endpoint, signal: AbortSignal): Promise<Listed[]> {
  const url = urlOf(endpoint, endpoint.api === "anthropic" ? "/models?limit=1000" : "/models");
  const body = await ask<{ data?: Listed[] | null } | Listed[]>(endpoint, url, signal);
  return Array.isArray(body) ? body : (body.data ?? []);
}

const rootOf = ({ baseUrl }: Endpoint): string => baseUrl.replace(/\/v1$/, "");

const sources: Record<NonNullable<Provider["contextSource"]>, (endpoint: Endpoint) => Promise<Facts>> = {
  async models(endpoint) {
    const models = await listed(endpoint, AbortSignal.timeout(LOOKUP_MS));
    const model = models.find(({ id }) => id === endpoint.id);
    return {
      contextLength: model?.context_length ?? model?.context_window ?? model?.max_model_len ?? model?.meta?.n_ctx,
      seesImages: model?.architecture?.input_modalities?.includes("image"),
    };
  },

  /** Ollama cuts a long prompt without a word, and tells its limit only for a loaded model. No prompt means "load". */
  async ollama(endpoint) {
    type Running = { models: { name: string; context_length?: number }[] };
    const running = async (): Promise<Facts | undefined> => {
      const { models } = await ask<Running>(endpoint, `${rootOf(endpoint)}/api/ps`, AbortSignal.timeout(LOOKUP_MS));
      const model = models.find(({ name }) => name === endpoint.id || name === `${endpoint.id}:latest`);
      return model && { contextLength: model.context_length };
    };
    const load = () =>
      ask(endpoint, `${rootOf(endpoint)}/api/generate`, AbortSignal.timeout(OLLAMA_LOAD_MS), { model: endpoint.id });
    return (await running()) ?? (await load().then(running)) ?? {};
  },

  async "llama.cpp"(endpoint) {
    type Props = { default_generation_settings?: { n_ctx?: number }; modalities?: { vision?: boolean } };
    const url = `${rootOf(endpoint)}/props?model=${encodeURIComponent(endpoint.id)}`;
    const props = await ask<Props>(endpoint, url, AbortSignal.timeout(LOOKUP_MS));
    return { contextLength: props.default_generation_settings?.n_ctx, seesImages: props.modalities?.vision };
  },

  async lmstudio(endpoint) {
    type Instance = { id: string; config?: { context_length?: number } };
    type Library = { models: { loaded_instances?: Instance[] }[] };
    const { models } = await ask<Library>(
      endpoint,
      `${rootOf(endpoint)}/api/v1/models`,
      AbortSignal.timeout(LOOKUP_MS),
    );
    const instance = models.flatMap((model) => model.loaded_instances ?? []).find(({ id }) => id === endpoint.id);
    return { contextLength: instance?.config?.context_length };
  },
};

interface Known {
  told: Facts;
  /** From the provider's refusals. */
  learned: Facts;
  asking?: Promise<void>;
  askAgainAtMs: number;
}

export class Catalog {
  private readonly known = new Map<string, Known>();

  /** Never fails for the provider's sake: what cannot be found out is assumed. */
  async describe(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo> {
    signal.throwIfAborted();
    const known = this.about(endpoint);
    const { contextSource, contextLength: assumed } = endpoint.provider;
    const { context_length: set } = endpoint.entry;
    if (contextSource && !set && Date.now() >= known.askAgainAtMs && !problemOf(endpoint)) {
      known.asking ??= this.refresh(known, endpoint, sources[contextSource]);
      // A local server may have been restarted with another size. Any other is waited for only the first time.
      if (endpoint.provider.local || known.askAgainAtMs === 0) await unlessAborted(known.asking, signal);
    }
    const stated = set ?? known.told.contextLength;
    const { contextLength: learned } = known.learned;
    const contextLength = stated && learned ? Math.min(stated, learned) : (stated ?? learned ?? assumed);
    return { name: endpoint.name, contextLength, seesImages: this.seesImages(endpoint) };
  }

  seesImages(endpoint: Endpoint): boolean {
    const { told, learned } = this.about(endpoint);
    return learned.seesImages ?? endpoint.entry.vision ?? told.seesImages ?? true;
  }

  learn(endpoint: Endpoint, facts: Facts): void {
    Object.assign(this.about(endpoint).learned, facts);
  }

  forget(): void {
    this.known.clear();
  }

  private async refresh(known: Known, endpoint: Endpoint, source: (endpoint: Endpoint) => Promise<Facts>) {
    const facts = await source(endpoint).catch((): Facts => ({}));
    const answered = Number(facts.contextLength) > 0;
    if (answered && facts.contextLength !== known.told.contextLength) known.learned.contextLength = undefined;
    if (answered) known.told = facts;
    known.askAgainAtMs = Date.now() + ASK_AGAIN_MS[answered && !endpoint.provider.local ? "remote" : "local"];
    known.asking = undefined;
  }

  private about(endpoint: Endpoint): Known {
    const known = this.known.get(identityOf(endpoint)) ?? { told: {}, learned: {}, askAgainAtMs: 0 };
    this.known.set(identityOf(endpoint), known);
    return known;
  }
}
