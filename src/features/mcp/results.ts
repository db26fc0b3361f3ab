import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { imageType } from "../../documents/documents.ts";

/** 5 MB as base64. An image that a provider refuses would spoil the rest of the session. */
const LARGEST_IMAGE_BYTES = 3.75 * 2 ** 20;

/** What a server returned, as text and images for the model. */
export function readResult({ content, structuredContent, isError }: CallToolResult) {
  const images: { data: Buffer; mime: string }[] = [];

  function binary(base64: string, declared = "binary"): string {
    const data = Buffer.from(base64, "base64");
    const mime = imageType(data);
    if (!mime || data.length > LARGEST_IMAGE_BYTES) return `[${declared}, ${data.length} bytes, not shown]`;
    return `[image ${images.push({ data, mime })}]`;
  }

  function textOf(block: ContentBlock): string {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link") return [block.uri, block.name, block.description].filter(Boolean).join(" | ");
    if (block.type !== "resource") return binary(block.data, block.mimeType);
    const { resource } = block;
    if ("text" in resource) return resource.text;
    if (resource.mimeType?.startsWith("text/")) return Buffer.from(resource.blob, "base64").toString();
    return binary(resource.blob, resource.mimeType);
  }

  const parts = content.map(textOf);
  if (structuredContent != null && !repeats(parts, structuredContent)) parts.push(JSON.stringify(structuredContent));
  return { text: parts.join("\n") || "(no output)", images, failed: isError === true };
}

/** Servers often wrap a lone value, as in `{ result: [1, 2] }`, and write it bare, or as one text for each item. */
function repeats(texts: string[], data: unknown): boolean {
  const fields = typeof data === "object" ? Object.values(data ?? {}) : [];
  const values = texts.map(jsonOrText);
  const said = [...texts, ...values, texts, values];
  return (
    texts.some((text) => fields.length > 0 && text.includes(JSON.stringify(data))) ||
    said.some((each) => isDeepStrictEqual(each, data) || (texts.length > 0 && isDeepStrictEqual([each], fields)))
  );
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
