import { createHash } from "node:crypto";
import { kindOf } from "../../channels/media.ts";
import type { Image, Message } from "../store/messages.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Picture, Prompt, Turn } from "./protocols/protocol.ts";
import type { ModelRequest } from "./types.ts";

export interface Shaping {
  endpoint: Endpoint;
  contextLength: number;
  /** Unset for a model that cannot see. */
  loadImage?(image: Image): Buffer;
  withoutReasoning?: boolean;
}

/** Some chat templates insist that roles alternate, and would refuse all that follows a failed turn. */
const UNANSWERED: Turn = { role: "assistant", text: "[No answer.]", calls: [] };

/**
 * Each message is shaped on its own, so a longer conversation gives a longer prompt with the same beginning.
 * Texts are made well formed, since cutting one can leave half of an emoji, which strict JSON parsers refuse.
 */
export function toPrompt({ system, tools, messages }: ModelRequest, shaping: Shaping): Prompt {
  const turns: Turn[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === "user") {
      if (last?.role === "user") turns.push(UNANSWERED);
      turns.push({ role: "user", ...contentOf(message, shaping) });
    } else if (message.role === "tool") {
      const result = { callId: portableId(message.callId), failed: message.failed, ...contentOf(message, shaping) };
      if (last?.role === "results") last.results.push(result);
      else turns.push({ role: "results", results: [result] });
    } else if (message.text.trim() || message.calls.length > 0) {
      const { name, api } = shaping.endpoint;
      const own = message.native?.model === name && !shaping.withoutReasoning;
      turns.push({
        role: "assistant",
        text: message.text.trim() && message.text.toWellFormed(),
        calls: message.calls.map((call) => ({ ...call, id: portableId(call.id) })),
        native: own ? (message.native?.data as Record<string, unknown> | undefined)?.[api] : undefined,
      });
    }
  }
  const specs = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return { system: system.toWellFormed(), tools: specs, turns };
}

function contentOf({ text, images = [] }: Exclude<Message, { role: "assistant" }>, { loadImage }: Shaping) {
  const pictures: Picture[] = [];
  const lines = text.trim() ? [text.toWellFormed()] : [];
  for (const image of images) {
    if (!loadImage) lines.push(`[An image is left out, because this model cannot see it: ${image.file}]`);
    else if (kindOf(image.mime) !== "image") lines.push(`[An image is left out, because it is ${image.mime}]`);
    else
      try {
        pictures.push({ mime: image.mime, base64: loadImage(image).toString("base64") });
      } catch {
        lines.push("[An image is left out, because its file is gone]");
      }
  }
  return { text: lines.join("\n") || (pictures.length > 0 ? "[image]" : "[empty]"), pictures };
}

/** Anthropic limits an id's characters, and OpenAI its length. */
const portableId = (id: string): string =>
  /^[\w-]{1,40}$/.test(id) ? id : `call_${createHash("sha256").update(id).digest("hex").slice(0, 24)}`;
