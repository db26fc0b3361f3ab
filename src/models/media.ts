// The tasks that are not chat, on OpenAI's protocol.

import type OpenAI from "openai";
import type { Settings } from "../config/settings.ts";
import { imageType } from "../documents/documents.ts";
import { aacToM4a } from "./aac.ts";
import { type Endpoint, endpointAt, mainEndpoint, problemOf } from "./endpoint.ts";
import { Fault } from "./faults.ts";
import { withClient } from "./http.ts";
import { say } from "./messages.ts";
import { priced } from "./price.ts";
import type { MediaTask } from "./providers.ts";
import { query } from "./query.ts";
import { estimateText } from "./tokens.ts";
import { type CallOptions, ModelError } from "./types.ts";

export interface MediaFile {
  data: Buffer;
  name: string;
}

export function transcribe(settings: Settings, audio: MediaFile, signal: AbortSignal): Promise<string> {
  const m4a = aacToM4a(audio.data);
  // Providers go by the extension, and not all know these two names for Ogg.
  const name = m4a ? "voice.m4a" : audio.name.replace(/\.(oga|opus)$/i, ".ogg");
  const file = new File([new Uint8Array(m4a ?? audio.data)], name);
  return perform(settings, "transcription", signal, async (client, body, signal) => {
    const { text } = await client.audio.transcriptions.create({ ...body, file }, { signal });
    return text?.trim();
  });
}

/** Ogg Opus where the provider has it, which chat apps play as a voice message. */
export function speak(settings: Settings, input: string, signal: AbortSignal): Promise<MediaFile> {
  return perform(settings, "speech", signal, async (client, body, signal, { provider }) => {
    const request = { voice: "alloy", response_format: provider.speechFormat ?? ("opus" as const), ...body, input };
    const data = Buffer.from(await (await client.audio.speech.create(request, { signal })).arrayBuffer());
    const format = request.response_format === "opus" ? "ogg" : request.response_format;
    return data.length > 0 ? { data, name: `speech.${format}` } : undefined;
  });
}

export function generateImage(settings: Settings, prompt: string, signal: AbortSignal): Promise<MediaFile> {
  return perform(settings, "image", signal, async (client, body, signal, { provider }) => {
    // The gpt-image models always send the bytes, and refuse to be asked to.
    const response_format = provider.imagePath || body.model.includes("gpt-image") ? undefined : "b64_json";
    const path = provider.imagePath ?? "/images/generations";
    const { data } = await client.post<OpenAI.ImagesResponse>(path, {
      body: { response_format, ...body, prompt },
      signal,
    });
    const bytes = Buffer.from(data?.[0]?.b64_json ?? "", "base64");
    const format = imageType(bytes)?.replace("image/", "").replace("jpeg", "jpg") ?? "png";
    return bytes.length > 0 ? { data: bytes, name: `image.${format}` } : undefined;
  });
}

export async function embed(
  settings: Settings,
  input: string[],
  signal: AbortSignal,
  onUsage?: CallOptions["onUsage"],
): Promise<number[][]> {
  if (input.length === 0) return [];
  return perform(settings, "embedding", signal, async (client, body, signal, endpoint) => {
    const { data, usage } = await client.embeddings.create({ ...body, input, encoding_format: "float" }, { signal });
    const estimate = { input: () => estimateText(input.join("")), output: () => 0 };
    onUsage?.(endpoint.name, priced({ inputTokens: usage?.prompt_tokens }, estimate, endpoint));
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

function endpointFor(settings: Settings, task: MediaTask): Endpoint {
  const usual = mainEndpoint(settings).provider.media?.[task];
  const entry = settings.config.auxiliary[task] ?? (usual && { model: usual });
  if (!entry) throw new ModelError("unset", say.noTaskModel({ task }));
  const endpoint = { ...endpointAt(settings, entry, `auxiliary.${task}`), api: "chat" as const };
  const problem = problemOf(endpoint);
  if (problem) throw problem;
  return endpoint;
}
