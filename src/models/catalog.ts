// What providers tell about their models.
import { unlessAborted } from "../base/abort.ts";
import { type Endpoint, identityOf, problemOf } from "./endpoint.ts";
import { ask, urlOf } from "./http.ts";
import { listingOf } from "./listings.ts";
import { llamaCppFacts, lmStudioFacts, ollamaFacts } from "./local.ts";
import type { Verdicts } from "./omissions.ts";
import { tokensIn } from "./price.ts";
import type { Provider } from "./providers.ts";
import type { Templates } from "./think.ts";
import type { Facts, ModelInfo } from "./types.ts";

const LOOKUP_MS = 3000;
/** A local server may come back with another context size, and one that did not answer may have come up. */
const ASK_AGAIN_MS = { local: 60_000, remote: 6 * 3_600_000 };
/** A smaller figure is no context length, and would leave no room for any turn. */
const LEAST_CONTEXT = 256;

export interface Listed {
  id: string;
  context_length?: number;
  context_window?: number;
  max_model_len?: number;
  max_input_tokens?: number;
  meta?: { n_ctx?: number };
  architecture?: { input_modalities?: string[]; output_modalities?: string[] };
  /** OpenRouter's, in USD per token. */
  pricing?: { prompt?: unknown; completion?: unknown };
}

/** As a ChatGPT plan lists its models. */
type OfPlan = Omit<Listed, "id"> & { slug: string; visibility?: string };

export async function listed(endpoint: Endpoint, signal: AbortSignal, query = ""): Promise<Listed[]> {
  const url = urlOf(endpoint, endpoint.api === "anthropic" ? "/models?limit=1000" : `/models${query}`);
  const body = await ask<{ data?: Listed[] | null; models?: OfPlan[] } | Listed[]>(endpoint, url, signal);
  const ofPlan = (models: OfPlan[] = []): Listed[] =>
    models.flatMap((model) => (model.visibility === "list" ? { ...model, id: model.slug } : []));
  return (Array.isArray(body) ? body : (body.data ?? ofPlan(body.models))).filter(
    (model) => typeof model?.id === "string",
  );
}

type Source = (endpoint: Endpoint, earlier: Facts) => Promise<Facts>;

const sources: Record<NonNullable<Provider["contextSource"]>, Source> = {
  async models(endpoint) {
    const models = await listed(endpoint, AbortSignal.timeout(LOOKUP_MS));
    const named = (id: string) => models.find((model) => model.id === id);
    // OpenRouter's variants, such as `:nitro`, are not all listed.
    const model = named(endpoint.id) ?? named(endpoint.id.replace(/:\w+$/, ""));
    const { context_length, context_window, max_model_len, max_input_tokens, meta } = model ?? {};
    return {
      contextLength: context_length ?? context_window ?? max_model_len ?? max_input_tokens ?? meta?.n_ctx,
      seesImages: model?.architecture?.input_modalities?.includes("image"),
    };
  },
  ollama: ollamaFacts,
  "llama.cpp": llamaCppFacts,
  lmstudio: lmStudioFacts,
};

function lengthIn(value: unknown): number | undefined {
  const tokens = tokensIn(value) ?? 0;
  return tokens >= LEAST_CONTEXT ? tokens : undefined;
}

interface Known {
  told: Facts;
  /** From the provider's refusals. */
  learned: Facts;
  verdicts: Verdicts;
  asking?: Promise<void>;
  askAgainAtMs: number;
}

export class Catalog {
  private readonly known = new Map<string, Known>();

  constructor(readonly templates: Templates) {}

  /** Never fails for the provider's sake: what cannot be found out is assumed. */
  async describe(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo> {
    signal.throwIfAborted();
    const known = this.about(endpoint);
    const { contextSource, contextLength: assumed, local } = endpoint.provider;
    const { context_length: set } = endpoint.entry;
    if (contextSource && (local || !set) && Date.now() >= known.askAgainAtMs && !problemOf(endpoint)) {
      known.asking ??= this.refresh(known, endpoint, sources[contextSource]);
      // A local server may have been restarted with another size. Any other is waited for only the first time.
      if (local || known.askAgainAtMs === 0) await unlessAborted(known.asking, signal);
    }
    const stated = set ?? known.told.contextLength;
    const learned = lengthIn(known.learned.contextLength);
    // A plan may allow less than the model has.
    const inSnapshot = endpoint.provider.plan ? undefined : listingOf(endpoint)?.context;
    const contextLength = Math.min(
      stated ?? learned ?? inSnapshot ?? assumed,
      learned ?? Infinity,
      known.told.mostContext ?? Infinity,
    );
    return { name: endpoint.name, contextLength, seesImages: this.seesImages(endpoint) };
  }

  seesImages(endpoint: Endpoint): boolean {
    const { told, learned } = this.about(endpoint);
    const assumed = listingOf(endpoint)?.sees ?? endpoint.provider.seesImages ?? true;
    return learned.seesImages ?? endpoint.entry.vision ?? told.seesImages ?? assumed;
  }

  toldOf(endpoint: Endpoint): Facts {
    return this.about(endpoint).told;
  }

  learn(endpoint: Endpoint, facts: Facts): void {
    Object.assign(this.about(endpoint).learned, facts);
  }

  verdictsOf(endpoint: Endpoint): Verdicts {
    return this.about(endpoint).verdicts;
  }

  forget(): void {
    this.known.clear();
  }

  private async refresh(known: Known, endpoint: Endpoint, source: Source) {
    const told = await source(endpoint, known.told).catch((): Facts => ({}));
    const facts = { ...told, contextLength: lengthIn(told.contextLength), mostContext: lengthIn(told.mostContext) };
    const answered = facts.contextLength !== undefined || facts.isRemote;
    if (answered && facts.contextLength !== known.told.contextLength) known.learned.contextLength = undefined;
    if (answered) known.told = facts;
    known.askAgainAtMs = Date.now() + ASK_AGAIN_MS[answered && !endpoint.provider.local ? "remote" : "local"];
    known.asking = undefined;
  }

  private about(endpoint: Endpoint): Known {
    const known = this.known.get(identityOf(endpoint)) ?? {
      told: {},
      learned: {},
      verdicts: { taken: new Set(), refused: new Set() },
      askAgainAtMs: 0,
    };
    this.known.set(identityOf(endpoint), known);
    return known;
  }
}
