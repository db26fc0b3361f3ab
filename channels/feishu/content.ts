import { formatTime } from "../../src/base/time.ts";
import {
  type Content,
  itemLine,
  joinContents,
  linesOf,
  linkText,
  mediaContent,
  textContent,
  unreadable,
} from "../content.ts";
import type { Attachment } from "../contract.ts";

/** A message's content, or an element of a rich text. */
interface Body {
  tag?: string;
  text?: string;
  title?: string;
  href?: string;
  user_id?: string;
  chat_id?: string;
  emoji_type?: string;
  name?: string;
  latitude?: string;
  longitude?: string;
  image_key?: string;
  file_key?: string;
  file_name?: string;
  content?: Body[][];
  /** Of a poll or a call. */
  topic?: string;
  options?: string[];
  /** An event's is its title, and a task's is a rich text. */
  summary?: string | Body;
  start_time?: string;
  end_time?: string;
  due_time?: string;
}

/** Cards nest these freely, and differently in each of their versions. */
const CARD_PARTS = [
  "header",
  "title",
  "subtitle",
  "body",
  "content",
  "text",
  "fields",
  "elements",
  "columns",
  "actions",
  "extra",
];

function cardText(part: unknown): string {
  if (typeof part === "string") return part;
  if (Array.isArray(part)) return linesOf(...part.map(cardText));
  const node = Object(part);
  if (node.tag === "img") return "[Picture]";
  if (node.tag === "table") return tableText(node);
  const text = linesOf(...CARD_PARTS.map((key) => node[key] && cardText(node[key])));
  const shown = linkText(text, node.href ?? node.url ?? node.behaviors?.[0]?.default_url);
  return node.tag === "button" ? itemLine("Button", shown) : shown;
}

function tableText(table: {
  columns?: { name: string; display_name?: string }[];
  rows?: Record<string, unknown>[];
}): string {
  const { columns = [], rows = [] } = table;
  const cell = (value: unknown): string => (typeof value === "number" ? String(value) : cardText(value));
  const body = rows.map((row) => columns.map(({ name }) => cell(row[name])));
  return [columns.map(({ name, display_name }) => display_name ?? name), ...body]
    .map((row) => row.join(" | "))
    .join("\n");
}

const timeOf = (ms?: string): string | undefined => (Number(ms) ? `${formatTime(Number(ms), "UTC")} UTC` : undefined);

function contentOf(messageId: string, type: string | undefined, body: Body): Content {
  const media = (kind: Attachment["kind"], name: string, key = ""): Content => {
    const path = [messageId, "resources", key].map(encodeURIComponent).join("/");
    return mediaContent({ kind, name, ref: `${path}?type=${kind === "image" ? "image" : "file"}` });
  };
  const item = (...parts: Parameters<typeof itemLine>): Content => textContent(itemLine(...parts));
  switch (type) {
    case "image":
    case "img":
      return media("image", "image.png", body.image_key);
    case "file":
    case "media":
      return media("file", body.file_name ?? "video.mp4", body.file_key);
    case "audio":
      return media("voice", "voice.ogg", body.file_key);
    case "at":
      return textContent(body.user_id);
    case "a":
      return textContent(linkText(body.text, body.href));
    case "hr":
      return textContent();
    case "emotion":
      return textContent(`[${body.emoji_type}]`);
    case "sticker":
      return textContent("[Sticker]");
    case "location":
      return item("Location", body.name, body.latitude, body.longitude);
    case "share_user":
      return item("Contact", body.user_id);
    case "share_chat":
      return item("Group", body.chat_id);
    case "folder":
      return item("Folder", body.file_name);
    case "vote":
      return item("Poll", body.topic, ...(body.options ?? []));
    case "video_chat":
      return item("Call", body.topic, timeOf(body.start_time));
    case "calendar":
    case "general_calendar":
    case "share_calendar_event":
      return item("Event", String(body.summary ?? ""), timeOf(body.start_time), timeOf(body.end_time));
    case "todo":
      return item("Task", contentOf(messageId, "post", Object(body.summary)).text.trim(), timeOf(body.due_time));
    case "post": {
      const lines = (body.content ?? []).map((line) =>
        joinContents(line.map((part) => contentOf(messageId, part.tag, part))),
      );
      return joinContents([textContent(body.title), ...lines], "\n");
    }
    case "interactive": {
      const words = cardText(body).replace(/&#(\d{2,3});/g, (_, code) => String.fromCharCode(code));
      return words ? textContent(words) : unreadable("card");
    }
    default:
      return body.text === undefined ? unreadable(type) : textContent(body.text);
  }
}

/** People cannot write a card, and may have had no hand in the rest of these. */
export const isPassedOn = (type: string): boolean =>
  /^(interactive|merge_forward|todo|vote|video_chat)$|calendar/.test(type);

/** A mention stands in the text as a key such as `@_user_1`. */
export function readContent(messageId: string, type: string, json: string, mentions: Map<string, string>): Content {
  // The content of a merged forward is a fixed sentence, not JSON.
  const { text, media } = contentOf(messageId, type, json.startsWith("{") ? JSON.parse(json) : {});
  return { text: text.replace(/@_user_\d+/g, (key) => mentions.get(key) ?? key).trim(), media };
}
