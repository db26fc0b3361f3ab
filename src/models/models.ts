import type { Logger } from "pino";
import { UserError } from "../base/errors.ts";
import { joined, type Message } from "../base/messages.ts";
import { isAhead } from "../base/time.ts";
import type { Settings } from "../config/settings.ts";
import type { Image } from "../store/transcript.ts";
import { Catalog } from "./catalog.ts";
import { objectionTo } from "./choices.ts";
import { withEffort } from "./effort.ts";
import { chainFor, type Endpoint, identityOf, mainEndpoint, problemOf } from "./endpoint.ts";
import { embed, generateImage, type MediaFile, speak, transcribe } from "./media.ts";
import { say } from "./messages.ts";
import { priced } from "./price.ts";
import { askModel } from "./retry.ts";
import { type Notebook, Templates } from "./think.ts";
import {
  type AuxiliaryTask,
  type CallOptions,
  type Choice,
  ModelError,
  type ModelFailure,
  type ModelInfo,
  type ModelRequest,
  type Reply,
  type Usage,
} from "./types.ts";

/** How long a model that is down goes to the back of the line. */
const REST_MS = 60_000;
/** Failures of the model itself. The others belong to one request, and the next may do well. */
const DOWN: ModelFailure[] = ["auth", "credit", "unknown-model", "unavailable"];
export const DESCRIBE_IMAGE =
  "Describe this image in detail for someone who cannot see it, and write out any text in it.";

interface Outage {
  error: ModelError;
  restsUntilMs: number;
  announced: boolean;
}

/** Every configured model behind one interface. Settings are read at each use. */
export class Models {
  private readonly catalog: Catalog;
  private readonly outages = new Map<string, Outage>();
  /** By file. Undefined for an image that the vision model refused. */
  private readonly descriptions = new Map<string, string | undefined>();

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
    notebook: Notebook,
  ) {
    this.catalog = new Catalog(new Templates(notebook));
    settings.onChange(() => {
      this.catalog.forget();
      this.outages.clear();
      this.descriptions.clear();
    });
  }

  /** Asks the chosen model, then those behind it. Throws a `ModelError`, or the signal's reason. */
  async respond(request: ModelRequest, options: CallOptions): Promise<Reply> {
    const { settings, log, catalog } = this;
    const chain = chainFor(settings, options.choice);
    const [chosen] = chain;
    const rests = (endpoint: Endpoint): number => Number(isAhead(this.outageOf(endpoint)?.restsUntilMs ?? 0, REST_MS));
    const line = chain.toSorted((a, b) => rests(a) - rests(b));
    const errors = new Map<Endpoint, ModelError>();
    const describe =
      options.choice.task === "vision" ? undefined : (image: Image) => this.describeImage(image, options);

    for (const endpoint of line) {
      const isFallback = endpoint !== chosen;
      if (isFallback && !problemOf(endpoint)) this.announce(chosen, endpoint, options);
      const hasFallback = line.slice(errors.size + 1).some((next) => !problemOf(next));
      const asked = isFallback || options.choice.task ? endpoint : withEffort(endpoint, options.choice.effort);
      const asking = { settings, log, catalog, endpoint: asked, isFallback, hasFallback, describe };
      const outcome = await askModel(request, options, asking);
      if (!(outcome instanceof ModelError)) {
        this.outages.delete(identityOf(endpoint));
        return outcome;
      }
      // The caller can compact for the chosen model. A refusal is the model's answer, not its failure.
      if (outcome.failure === "refused" || (outcome.failure === "too-long" && !isFallback))
        throw new ModelError(outcome.failure, outcome.text);
      errors.set(endpoint, outcome);
      this.outages.set(identityOf(endpoint), {
        error: outcome,
        restsUntilMs: DOWN.includes(outcome.failure) ? Date.now() + REST_MS : 0,
        announced: this.outageOf(endpoint)?.announced ?? false,
      });
    }
    const failures = chain.flatMap((endpoint) => errors.get(endpoint) ?? []);
    const [first, ...others] = new Map(failures.map(({ message, text }) => [message, text])).values();
    const text = joined([first, ...others.map((problem) => say.fallbackFailed({ problem }))]);
    throw new ModelError(errors.get(chosen)?.failure ?? "unavailable", (others.length === 0 && first) || text);
  }

  async describe(choice: Choice, signal: AbortSignal): Promise<ModelInfo> {
    const [chosen] = chainFor(this.settings, choice);
    const problem = problemOf(chosen);
    if (problem?.failure === "unset") throw problem;
    // A missing key is left to `respond`, where a fallback may still answer.
    return this.catalog.describe(chosen, signal);
  }

  /** `provider:id`, or "none". */
  nameOf(choice: Choice): string {
    const [chosen] = chainFor(this.settings, choice);
    return chosen.id ? chosen.name : "none";
  }

  /** What a request is taken to have cost when nothing is known of its reply. */
  estimateUnanswered(model: string, inputTokens: number): Usage {
    const [endpoint] = chainFor(this.settings, { model });
    return { ...priced({}, { input: () => inputTokens, output: () => 0 }, endpoint), isEstimate: true };
  }

  hasOwn(task: AuxiliaryTask): boolean {
    return this.settings.config.auxiliary[task] !== undefined;
  }

  /** What to set before the main model can be asked. */
  problem(): Message | undefined {
    return problemOf(mainEndpoint(this.settings))?.text;
  }

  /** Why the main model did not answer when it was last asked, if that was its own failure. */
  outage(): Message | undefined {
    const { error } = this.outageOf(mainEndpoint(this.settings)) ?? {};
    return error && DOWN.includes(error.failure) ? error.text : undefined;
  }

  /** Throws, saying why, if a job should not be given this model. */
  async requireKnown(model: string | undefined, signal: AbortSignal): Promise<void> {
    const objection = model && (await objectionTo(this.settings, model, signal));
    if (objection) throw new UserError(objection);
  }

  transcribe(audio: MediaFile, signal: AbortSignal, onUsage?: CallOptions["onUsage"]): Promise<string> {
    return transcribe(this.settings, audio, signal, onUsage);
  }

  speak(text: string, signal: AbortSignal, onUsage?: CallOptions["onUsage"]): Promise<MediaFile> {
    return speak(this.settings, text, signal, onUsage);
  }

  generateImage(prompt: string, signal: AbortSignal, onUsage?: CallOptions["onUsage"]): Promise<MediaFile> {
    return generateImage(this.settings, prompt, signal, onUsage);
  }

  embed(texts: string[], signal: AbortSignal, onUsage?: CallOptions["onUsage"]): Promise<number[][]> {
    return embed(this.settings, texts, signal, onUsage);
  }

  /** Asks `auxiliary.vision`, if it is set, on the account of the call that needs the answer. */
  private async describeImage(image: Image, options: CallOptions): Promise<string | undefined> {
    const { settings, log, catalog, descriptions } = this;
    if (!this.hasOwn("vision") || descriptions.has(image.file)) return descriptions.get(image.file);
    const [endpoint] = chainFor(settings, { task: "vision" });
    const outcome = await askModel(
      { system: "", tools: [], messages: [{ role: "user", text: DESCRIBE_IMAGE, images: [image] }] },
      { ...options, onEvent: undefined },
      { settings, log, catalog, endpoint, isFallback: false, hasFallback: true, mustSee: true },
    );
    if (!(outcome instanceof ModelError)) descriptions.set(image.file, settings.secrets.mask(outcome.text));
    else if (!DOWN.includes(outcome.failure)) descriptions.set(image.file, undefined);
    return descriptions.get(image.file);
  }

  private outageOf(endpoint: Endpoint): Outage | undefined {
    return this.outages.get(identityOf(endpoint));
  }

  /** Once per outage, in the first call that someone is listening to. */
  private announce(chosen: Endpoint, fallback: Endpoint, { onEvent }: CallOptions): void {
    const outage = this.outageOf(chosen);
    if (!onEvent || !outage || outage.announced) return;
    outage.announced = true;
    const { failure, text } = outage.error;
    // The fix for an outage is a fallback, which there is.
    const cause = (failure === "unavailable" && text.halves?.[0]) || text;
    onEvent({ kind: "fallback", notice: say.usingFallback({ name: fallback.name, cause }) });
  }
}
