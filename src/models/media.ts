// The tasks that are not chat, on OpenAI's protocol.

import type OpenAI from "openai";
import type { Settings } from "../config/settings.ts";
import { imageType } from "../documents/documents.ts";
import { aacToM4a } from "./aac.ts";
import { type Endpoint, endpointAt, mainEndpoint, problemOf } from "./endpoint.ts";
import { Fault } from "./faults.ts";
import { withClient } from "./http.ts";
import { say } from "./messages.ts";
import { priced, pricedMedia, type ReportedUsage, tokensIn } from "./price.ts";
import type { MediaTask } from "./providers.ts";
import { query } from "./query.ts";
import { estimateText } from "./tokens.ts";
import { type CallOptions, ModelError } from "./types.ts";

export interface MediaFile {
  data: Buffer;
  name: string;
}

type OnUsage = CallOptions["onUsage"];

/** `cost` is OpenRouter's. */
type MediaUsage = Partial<Record<"input_tokens" | "output_tokens" | "seconds" | "cost", unknown>>;

const reportOf = (usage: MediaUsage | null | undefined): ReportedUsage => ({
  inputTokens: usage?.input_tokens,
  outputTokens: usage?.output_tokens,
  usd: usage?.cost,
});

/** Ogg Opus ends with its count of samples, at 48 kHz. Other audio is taken to have 32 kbit/s. */
function secondsOf(audio: Buffer): number {
  const lastPage = audio.toString("latin1", 28, 36) === "OpusHead" ? audio.lastIndexOf("OggS\0", -27) : -1;
  const seconds = lastPage < 0 ? 0 : Number(audio.readBigInt64LE(lastPage + 6)) / 48_000;
  // Opus has at least 6 kbit/s, so a file that claims more time is wrong.
  return seconds > 0 && seconds <= audio.length / 750 ? seconds : audio.length / 4000;
}

export function transcribe(
  settings: Settings,
  audio: MediaFile,
  signal: AbortSignal,
  onUsage?: OnUsage,
): Promise<string> {
  const m4a = aacToM4a(audio.data);
  // Providers go by the extension. Ogg has three, of which not all are known, and Element gives it none.
  const isOgg = audio.data.toString("latin1", 0, 4) === "OggS" || /\.(oga|opus)$/i.test(audio.name);
  const name = m4a ? "voice.m4a" : isOgg ? `${audio.name.replace(/\.(og[ag]|opus)$/i, "")}.ogg` : audio.name;
  const file = new File([new Uint8Array(m4a ?? audio.data)], name);
  return perform(settings, "transcription", signal, async (client, body, signal, endpoint) => {
    const reply = await client.audio.transcriptions.create({ ...body, file }, { signal });
    const { text, usage }: { text?: string; usage?: MediaUsage } = reply;
    const seconds = tokensIn(usage?.seconds) || secondsOf(audio.data);
    onUsage?.(endpoint.name, pricedMedia("transcription", seconds, reportOf(usage), endpoint));
    return text?.trim();
  });
}

/** Ogg Opus where the provider has it, which chat apps play as a voice message. */
export function speak(settings: Settings, input: string, signal: AbortSignal, onUsage?: OnUsage): Promise<MediaFile> {
  return perform(settings, "speech", signal, async (client, body, signal, endpoint) => {
    const { provider } = endpoint;
    const request = { voice: "alloy", response_format: provider.speechFormat ?? ("opus" as const), ...body, input };
    const data = Buffer.from(await (await client.audio.speech.create(request, { signal })).arrayBuffer());
    onUsage?.(endpoint.name, pricedMedia("speech", input.length, {}, endpoint));
    const format = request.response_format === "opus" ? "ogg" : request.response_format;
    return data.length > 0 ? { data, name: `speech.${format}` } : undefined;
  });
}

export function generateImage(
  settings: Settings,
  prompt: string,
  signal: AbortSignal,
  onUsage?: OnUsage,
): Promise<MediaFile> {
  return perform(settings, "image", signal, async (client, body, signal, endpoint) => {
    const { provider } = endpoint;
    // The gpt-image models always send the bytes, and refuse to be asked to.
    const response_format = provider.imagePath || body.model.includes("gpt-image") ? undefined : "b64_json";
    const path = provider.imagePath ?? "/images/generations";
    const { data, usage } = await client.post<OpenAI.ImagesResponse>(path, {
      body: { response_format, ...body, prompt },
      signal,
    });
    onUsage?.(endpoint.name, pricedMedia("image", data?.length || 1, reportOf(usage), endpoint));
    const bytes = Buffer.from(data?.[0]?.b64_json ?? "", "base64");
    const format = imageType(bytes)?.replace("image/", "").replace("jpeg", "jpg") ?? "png";
    return bytes.length > 0 ? { data: bytes, name: `image.${format}` } : undefined;
  });
}

export async function embed(
  settings: Settings,
  input: string[],
  signal: AbortSignal,
  onUsage?: OnUsage,
): Promise<number[][]> {
  if (input.length === 0) return [];
  return perform(settings, "embedding", signal, async (client, body, signal, endpoint) => {
    const { data, usage } = await client.embeddings.create({ ...body, input, encoding_format: "float" }, { signal });
    const estimate = { input: () => estimateText(input.join("")), output: () => 0 };
    onUsage?.(
      endpoint.name,
      priced({ ...reportOf(usage as MediaUsage), inputTokens: usage?.prompt_tokens }, estimate, endpoint, "embedding"),
    );
    const isVector = ({ embedding }: OpenAI.Embedding) => embedding.length > 0 && embedding.every(Number.isFinite);
    if (data?.length !== input.length || !data.every(isVector)) return undefined;
    return data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  });
}

/** `use` resolves to undefined when the reply lacks what was asked for. */
async function perform<Result>(
  settings: Settings,
  task: MediaTask,
  signal: AbortSignal,
  use: (
    client: OpenAI,
    body: { model: string },
    signal: AbortSignal,
    endpoint: Endpoint,
  ) => Promise<Result | undefined>,
): Promise<Result> {
  const endpoint = endpointFor(settings, task);
  const body = { model: endpoint.id, ...endpoint.entry.extra_body };
  const result = await query(settings, endpoint, signal, (limited) =>
    withClient(endpoint, (client) => use(client, body, limited, endpoint)),
  );
  if (result !== undefined) return result;
  throw new Fault("empty", say.noMedia({ name: endpoint.name, task }));
}

export function endpointFor(settings: Settings, task: MediaTask): Endpoint {
  const usual = mainEndpoint(settings).provider.media?.[task];
  const entry = settings.config.auxiliary[task] ?? (usual && { model: usual });
  if (!entry) throw new ModelError("unset", say.noTaskModel({ task }));
  const endpoint = { ...endpointAt(settings, entry, `auxiliary.${task}`), api: "chat" as const };
  const problem = problemOf(endpoint);
  if (problem) throw problem;
  return endpoint;
}
