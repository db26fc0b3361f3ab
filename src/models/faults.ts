import { codeOf, ExplainedError, messageOf } from "../base/errors.ts";
import { asDuration, joined, type Message, type Text } from "../base/messages.ts";
import { retryAfterMs } from "../base/retry.ts";
import { type Endpoint, keySetting, modelSetting } from "./endpoint.ts";
import { ProviderError } from "./http.ts";
import { say as sayOfLogin } from "./login/messages.ts";
import { say } from "./messages.ts";
import { ModelError, type ModelFailure } from "./types.ts";

const OVERFLOW = anyOf(
  /context_length_exceeded|maximum context length|exceeds? the context window/, // OpenAI, OpenRouter, vLLM
  /prompt is too long|exceed context limit|request_too_large/, // Anthropic
  /input token count.*exceeds the maximum/, // Gemini
  /maximum prompt length|reduce the length of the messages/, // xAI, Groq
  /range of input length should be|exceeded model token limit/, // Qwen, Moonshot
  /exceed_context_size_error|exceeds the available context size/, // llama.cpp
  /((greater|longer) than|exceeds) the context length|prompt too long/, // LM Studio, Ollama
  /longer than the model'?s context length|maximum allowed input length/, // Together, OpenRouter
  /prompt exceeds max length|context.window.exceed|input is too long/, // z.ai, MiniMax, LiteLLM, Bedrock
  /token count of \d+ exceeds the limit|configured context size is/, // Copilot, DS4
);
const REVEALED_CONTEXT = anyOf(
  /"n_ctx": ?(\d+)|maximum (?:context|prompt) length is (\d+)|> (\d+) maximum/,
  /tokens allowed \(?(\d+)|length should be \[1, ?(\d+)|model token limit: (\d+)/,
  /context length \((\d+) tokens|allowed input length of (\d+) /,
);
// OpenRouter holds the balance against the longest reply that the model could give. Anthropic names a model's limit.
const REVEALED_OUTPUT = /can only afford (\d+)|max_tokens: \d+ > (\d+)/;
// Qwen reports its limit per minute as `insufficient_quota`, and Groq as 413.
const THROTTLED = /#token-limit|rate_limit_exceeded/;
/** No wait helps: the request alone exceeds a minute's tokens (Groq, OpenAI), or the day's are gone (Gemini). */
const BEYOND_PLAN = /request too large.{0,200}per min|"quotaId": ?"\w*PerDay/i;
// Gemini, then OpenAI and Groq.
const STATED_WAIT = /"retryDelay": ?"([\d.]+)s"|(?:try again|retry) in (?:(\d+)m)?([\d.]+) ?s/i;
// Gemini and xAI report a bad key as 400; OpenAI reports no credit as 429, and Anthropic and Qwen as 400.
const BAD_KEY = /api[_ ]key[_ ](not valid|invalid)|(incorrect|invalid|valid)[_ ]api[_ ]key|authentication_error/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance|arrearage|billing_error|any credits/i;
const PLAN_SPENT = /subscription_sharing_\w*usage_limit_exceeded/;
const NO_MODEL = /model_not_found|not a valid model|(unknown|invalid) model|model\b.{0,80}\bnot (be )?(found|exist)/i;
const FILTERED = /content_filter|content_policy|moderation|data_?inspection_?failed|content exists risk/i;

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

/** An endpoint as a failure names it. When its models are being listed, the name is the server's. */
export type Titled = Omit<Endpoint, "name"> & { name: Text; isListing?: boolean };

/** A `ModelError` with what decides the next step. */
export class Fault extends ModelError {
  /** All that the provider said. Never shown: it may hold a key. */
  body = "";
  retryAfterMs?: number;
  contextLength?: number;
  /** The longest reply that the provider would allow. */
  outputTokens?: number;
  silent = false;
}

export const refusal = ({ name }: Endpoint): Fault => new Fault("refused", say.refused({ name }));

export function silence({ name }: Titled, silenceMs: number): Fault {
  const fault = new Fault("unavailable", say.silent({ name, time: asDuration(silenceMs) }));
  fault.silent = true;
  return fault;
}

export const endless = ({ name }: Endpoint, tokens: number): Fault =>
  new Fault("endless", say.endless({ name, tokens: Math.round(tokens) }));

/** Turns whatever a request threw into a sentence for the user. */
export function explain(error: unknown, endpoint: Titled, mask: (text: string) => string): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof ModelError) return new Fault(error.failure, error.text);
  const { name, setting } = endpoint;
  const quote = (text: string): string => {
    const keyless = endpoint.key ? mask(text).replaceAll(endpoint.key, "[key]") : mask(text);
    return keyless.replace(/\s+/g, " ").trim().replace(/\.$/, "").slice(0, 300);
  };
  // The network's failures are TypeErrors too, but have a cause.
  if (error instanceof SyntaxError || (error instanceof TypeError && !error.cause))
    return new Fault("unavailable", say.unreadable({ name, setting }));
  if (!(error instanceof ProviderError)) {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    const host = URL.canParse(endpoint.baseUrl) ? new URL(endpoint.baseUrl).host : `${setting}.base_url`;
    const reason =
      cause instanceof ExplainedError && !codeOf(cause) ? cause.text : quote(codeOf(cause) ?? messageOf(cause));
    return new Fault("unavailable", say.unreachable({ name, host, reason, setting }));
  }
  const { body, report, retryAfter } = error;
  if (PLAN_SPENT.test(body)) return spentPlan(retryAfterMs(retryAfter));
  const status = THROTTLED.test(body) ? 429 : (error.status ?? statusInside(body));
  const failure = classify(status, body);
  const words = typeof report === "string" ? wordsOf(report) : report;
  const said = joined([error.status?.toString(), typeof words === "string" ? quote(words) : words], ": ");
  const fault = new Fault(failure, sentence(failure, status, said, endpoint));
  fault.body = body;
  fault.retryAfterMs = BEYOND_PLAN.test(body) ? Infinity : (retryAfterMs(retryAfter) ?? waitIn(body));
  fault.outputTokens = Number(REVEALED_OUTPUT.exec(body)?.slice(1).find(Boolean)) || undefined;
  if (failure === "too-long")
    fault.contextLength = Number(REVEALED_CONTEXT.exec(body)?.slice(1).find(Boolean)) || undefined;
  return fault;
}

/** OpenAI promises no time of reset, so one is named only if it was sent. */
const spentPlan = (waitMs?: number): Fault =>
  new Fault("credit", waitMs ? sayOfLogin.planSpentFor({ time: asDuration(waitMs) }) : sayOfLogin.planSpent());

function classify(status: number, body: string): ModelFailure {
  if (THROTTLED.test(body)) return "unavailable";
  if (status === 402 || NO_CREDIT.test(body)) return "credit";
  // A limit on tokens per minute may be worded like an overflow.
  if (status === 429) return "unavailable";
  if (status === 413 || OVERFLOW.test(body)) return "too-long";
  if (FILTERED.test(body)) return "refused";
  if (status === 401 || BAD_KEY.test(body)) return "auth";
  if (status === 404 || NO_MODEL.test(body)) return "unknown-model";
  if (status === 403) return "auth";
  return status >= 500 || status === 408 || status === 409 ? "unavailable" : "rejected";
}

function sentence(failure: ModelFailure, status: number, said: Message, endpoint: Titled): Message {
  const { name, setting, login } = endpoint;
  const key = keySetting(endpoint);
  switch (failure) {
    case "auth":
      if (login && status === 403) return sayOfLogin.denied({ title: login.title, said });
      if (login) return sayOfLogin.revoked({ name: login.name, title: login.title });
      // What providers say of a bad key quotes a part of it.
      return status === 403 ? say.denied({ name, said, key }) : say.badKey({ name, key });
    case "credit":
      return say.noCredit({ name });
    case "unknown-model":
      if (endpoint.isListing) return say.noList({ name, said, setting });
      return say.notFound({ name, said, model: modelSetting(endpoint), setting });
    case "too-long":
      return say.tooLong({ name });
    case "refused":
      return say.refused({ name });
    case "unavailable":
      return (status === 429 ? say.rateLimited : say.unavailable)({ name, said });
    default:
      return status < 400 ? say.moved({ name, status, setting }) : say.rejected({ name, said });
  }
}

/** An error inside a 200 reply may carry the status that it would have had. */
const statusInside = (body: string): number =>
  Number(/"(?:code|status)": ?"?([45]\d\d)\b/.exec(body)?.[1] ?? (/invalid_(request|prompt)/.test(body) ? 400 : 500));

function wordsOf(body: string): Text {
  try {
    const [report] = [JSON.parse(body)].flat();
    const words = report.error?.metadata?.raw ?? report.error?.message ?? report.message ?? report.error ?? report;
    return typeof words === "string" ? words : JSON.stringify(words);
  } catch {
    return body.trimStart().startsWith("<") ? say.sentPage() : body;
  }
}

function waitIn(body: string): number | undefined {
  const [, delay, minutes = 0, seconds] = STATED_WAIT.exec(body) ?? [];
  return Math.ceil((Number(minutes) * 60 + Number(delay ?? seconds)) * 1000) || undefined;
}
