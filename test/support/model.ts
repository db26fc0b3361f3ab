// A model server that speaks four protocols and refuses what the real ones refuse.
import { setTimeout as sleep } from "node:timers/promises";
import { sendJson, serve } from "./http.ts";
import { chat } from "./model-chat.ts";
import { ollama } from "./model-ollama.ts";
import { anthropic, responses } from "./model-others.ts";

export const MODEL_KEY = "sk-test-model-key-0123456789";
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

const protocols = {
  "/v1/chat/completions": chat,
  "/v1/responses": responses,
  "/v1/messages": anthropic,
  "/api/chat": ollama,
};

/** A token for each four ASCII characters and for each other character, and 1,000 for an image. */
export function countTokens(body) {
  const text = JSON.stringify([body.system, body.instructions, body.tools, body.messages, body.input]);
  const imageless = text.replace(/(;base64,|"data":"|"images":\[")[^"]*/g, "x".repeat(4000));
  const ascii = imageless.replace(/[^ -~]/g, "").length;
  return Math.ceil(ascii / 4) + imageless.length - ascii;
}

export const picturesIn = (body) =>
  [...JSON.stringify(body).matchAll(/(?:;base64,|"data":"|"images":\[")([^"]*)/g)].map(([, data]) =>
    Buffer.from(data, "base64"),
  );

const isOversized = (data) =>
  data.toString("latin1", 12, 16) === "IHDR" && Math.max(data.readUInt32BE(16), data.readUInt32BE(20)) > 8000;

/**
 * A step is the reply's text, an object, or a function (it may be async) of the request body that returns either.
 *   text, calls: [{ name, arguments (an object, or text sent as it is), id }], reasoning
 *   finish: "length" | "refusal"     usage: { input, output, cached, cost }
 *   status, error (a message or a whole body), headers: an HTTP error; `error` with no status comes inside the stream
 *   hang: true (keep-alive pings for ever, after any text) | "headers" (not even those)
 *   endless: "text" | "reasoning" | "calls" (more of it until the client hangs up)
 *   drop: true (reset the socket after the text) | "clean" (end the stream without finishing)
 *   until: a promise, delayMs: before the reply     chunkMs, chunkSize: between and of the pieces of text
 *   events: sent as they are, in place of the reply
 * Options: contextLength (refuse longer requests), vision: false, api, model, transcript, shown (by /api/show),
 * version (Ollama's).
 */
export async function startModel(script = [], options = {}) {
  if (!Array.isArray(script))
    return typeof script === "object" ? startModel([], script) : startModel([script], options);
  const { contextLength, model = "test-model", transcript = "hello from a voice note" } = options;
  const steps = [...script];
  const requests = [];
  const refused = [];
  /** Every other request: its path, and its JSON or form. */
  const others = [];
  /** The reasoning that went out with a call, by call id. It must come back. */
  const reasoned = new Map();
  let fallback = (_body) => "ok";
  let callCount = 0;

  async function converse(protocol, body, response) {
    requests.push(body);
    const fail = (status, message, code?) => sendJson(response, protocol.error(message, code), status);
    const problem = protocol.problem(body, reasoned);
    if (problem) {
      refused.push(problem);
      return fail(400, problem);
    }
    if (picturesIn(body).some(isOversized)) return fail(400, "image dimensions exceed max allowed size: 8000 pixels");
    const input = countTokens(body);
    if (input > contextLength || input > body.options?.num_ctx)
      return fail(400, protocol.overflow(input, contextLength), "context_length_exceeded");
    if (options.vision === false && /"(image_url|input_image|image)"/.test(JSON.stringify(body.messages ?? body.input)))
      return fail(400, "This model does not support image input.");

    let step = steps.length > 0 ? steps.shift() : fallback;
    if (typeof step === "function") step = await step(body);
    if (typeof step === "string") step = { text: step };
    await step.until;
    if (step.delayMs) await sleep(step.delayMs);
    if (step.hang === "headers") return;
    if (step.status) {
      const error = typeof step.error === "object" ? step.error : protocol.error(step.error ?? "Scripted failure");
      return sendJson(response, error, step.status, step.headers);
    }
    const calls = (step.calls ?? []).map(({ id = `call_${++callCount}`, name, arguments: given = {} }) => {
      if (step.reasoning) reasoned.set(id, { model: body.model, text: step.reasoning, request: body });
      return { id, name, arguments: typeof given === "string" ? given : JSON.stringify(given) };
    });
    const output = Math.ceil(((step.text ?? "") + JSON.stringify(calls)).length / 4);
    const usage = step.usage === null ? undefined : { input, output, cached: 0, ...step.usage };
    const split = (text = "") => text.match(new RegExp(`.{1,${step.chunkSize ?? 16}}`, "gsu")) ?? [];
    if (!body.stream && protocol.whole) return sendJson(response, protocol.whole({ ...step, calls, usage }, body));
    await stream(protocol, { ...step, calls, usage, split }, body, response);
  }

  const { url, close } = await serve(async ({ request, response, body, url: { pathname } }) => {
    const { authorization, "x-api-key": key, "content-type": type = "" } = request.headers;
    const protocol = protocols[pathname];
    if (key !== MODEL_KEY && authorization !== `Bearer ${MODEL_KEY}`)
      return sendJson(response, chat.error(`Incorrect API key provided: ${key ?? authorization}`), 401);
    const parsed = type.startsWith("multipart/")
      ? Object.fromEntries(await new Response(body, { headers: { "content-type": type } }).formData())
      : JSON.parse(body.toString() || "{}");
    if (protocol) return converse(protocol, parsed, response);
    if (pathname === "/api/show") return sendJson(response, ollama.show(options));
    if (pathname === "/api/version") return sendJson(response, { version: options.version ?? "0.12.6" });
    others.push({ path: pathname, body: parsed });
    if (pathname === "/v1/models") return sendJson(response, { data: [{ id: model, context_length: contextLength }] });
    await serveMedia(pathname, parsed, transcript, response);
  });

  const connection = { provider: "custom", base_url: `${url}/v1`, ...(options.api && { api: options.api }) };
  return {
    url: `${url}/v1`,
    settings: { ...connection, default: model, api_key: MODEL_KEY, context_length: contextLength ?? 128_000 },
    /** The same, as an entry of `fallback_models` or `auxiliary`. */
    entry: { ...connection, model, api_key: MODEL_KEY, context_length: contextLength ?? 128_000 },
    requests,
    refused,
    others,
    script: (...more) => void steps.push(...more),
    respondWith(respond) {
      fallback = respond;
    },
    close,
  };
}

function asServerEvent(event) {
  const name = event?.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

async function stream(protocol, step, body, response) {
  const { contentType = "text/event-stream", frame = asServerEvent } = protocol;
  const write = (event) => void response.write(frame(event));
  response.writeHead(200, { "content-type": contentType }).flushHeaders();
  for (const event of step.events ?? protocol.content(step, body)) {
    if (response.destroyed) return;
    write(event);
    if (step.chunkMs) await sleep(step.chunkMs);
  }
  while (step.endless && !response.destroyed) {
    const words = "and so on ".repeat(20);
    const more = { text: words, reasoning: words, calls: [{ id: "again", name: "terminal", arguments: "{}" }] };
    const { split, usage } = step;
    protocol.content({ split, usage, calls: [], [step.endless]: more[step.endless] }, body).forEach(write);
    await sleep(1);
  }
  if (step.hang) {
    while (!response.destroyed) {
      if (frame === asServerEvent) response.write(": keep-alive\n\n");
      write(protocol.ping);
      await sleep(50);
    }
    return;
  }
  if (step.drop === true) return response.write("\n", () => response.destroy());
  if (step.error) write(typeof step.error === "object" ? step.error : protocol.streamError(step.error));
  else if (!step.drop && !step.events) protocol.ending(step, body).forEach(write);
  response.end();
}

const RETIRED = /^gpt-image-1/;

async function serveMedia(path, body, transcript, response) {
  const refuse = (message, status = 400) => sendJson(response, chat.error(message), status);
  if (RETIRED.test(body.model)) return refuse(`The model '${body.model}' does not exist.`, 404);
  const start = Buffer.from((await body.file?.slice(0, 2).arrayBuffer()) ?? []).toString("hex");
  // Raw AAC is refused under any name.
  if (/^fff[19]/.test(start)) return refuse("Invalid file format.");
  if (path === "/v1/audio/transcriptions")
    return /\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$/.test(body.file?.name) && body.model
      ? sendJson(response, { text: transcript })
      : refuse("Invalid file format.");
  if (path === "/v1/audio/speech")
    return body.voice && body.input?.length > 0 && body.input.length <= 4096
      ? response.writeHead(200, { "content-type": "audio/ogg" }).end(`OggS${body.input}`)
      : refuse("voice and an input of at most 4096 characters are required.");
  if (path === "/v1/images/generations")
    return body.prompt && !(body.response_format && body.model.startsWith("gpt-image"))
      ? sendJson(response, { data: [{ b64_json: PNG.toString("base64") }] })
      : refuse("Missing prompt, or unknown parameter: 'response_format'.");
  // OpenRouter's.
  if (path === "/v1/images") return sendJson(response, { data: [{ b64_json: PNG.toString("base64") }] });
  if (path !== "/v1/embeddings") return refuse(`Unknown path ${path}`, 404);
  const texts = [body.input].flat();
  if (texts.some((text) => !text)) return refuse("input cannot be an empty string.");
  sendJson(response, { data: texts.map((text, index) => ({ index, embedding: wordVector(text) })) });
}

/** Texts that share words get vectors that are close. */
function wordVector(text) {
  const vector = Array(64).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [text])
    vector[[...word].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0) % 64]++;
  return vector.map((value) => value / Math.hypot(...vector));
}
