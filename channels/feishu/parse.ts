import { type Content, joinContents, mediaContent, textContent, unreadable } from "../content.ts";
import type { Attachment, Inbound } from "../contract.ts";
import type { Bot } from "./api.ts";
import type { ButtonValue } from "./card.ts";

export interface MessageEvent {
  sender: { sender_type: string; sender_id?: { open_id?: string } };
  message: {
    message_id: string;
    root_id?: string;
    parent_id?: string;
    thread_id?: string;
    create_time: string;
    chat_id: string;
    chat_type: string;
    message_type: string;
    content: string;
    mentions?: { key: string; name: string; id: { open_id?: string } }[];
  };
}

export interface PressEvent {
  event_id: string;
  operator: { open_id: string };
  action: { value?: Partial<ButtonValue> };
  context: { open_chat_id: string };
}

/** A message as the API gives it. */
export interface Fetched {
  message_id: string;
  msg_type: string;
  deleted?: boolean;
  sender: { id: string };
  body: { content: string };
  mentions?: { key: string; name: string }[];
}

/** A message's content, or an element of a rich text. */
interface Body {
  tag?: string;
  text?: string;
  title?: string;
  href?: string;
  user_id?: string;
  name?: string;
  image_key?: string;
  file_key?: string;
  file_name?: string;
  content?: Body[][];
  body?: { elements?: { tag: string; content?: string; text?: { content?: string } }[] };
}

function contentOf(messageId: string, type: string | undefined, body: Body): Content {
  const media = (kind: Attachment["kind"], name: string, key = ""): Content => {
    const path = [messageId, "resources", key].map(encodeURIComponent).join("/");
    return mediaContent({ kind, name, ref: `${path}?type=${kind === "image" ? "image" : "file"}` });
  };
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
      return textContent(body.text === body.href ? body.href : `${body.text} (${body.href})`);
    case "hr":
    case "emotion":
      return textContent();
    case "location":
      return textContent(`[Location: ${body.name}]`);
    case "post": {
      const lines = (body.content ?? []).map((line) =>
        joinContents(line.map((part) => contentOf(messageId, part.tag, part))),
      );
      return joinContents([textContent(body.title), ...lines], "\n");
    }
    case "interactive": {
      const words = body.body?.elements
        ?.filter(({ tag }) => tag !== "button")
        .map((each) => each.content ?? each.text?.content);
      return words
        ? textContent(words.join("\n").replace(/&#(\d{2,3});/g, (_, code) => String.fromCharCode(code)))
        : unreadable("card");
    }
    default:
      return body.text === undefined ? unreadable(type) : textContent(body.text);
  }
}

/** A mention stands in the text as a key such as `@_user_1`. */
function read(messageId: string, type: string, json: string, mentions: Map<string, string>): Content {
  // The content of a merged forward is a fixed sentence, not JSON.
  const { text, media } = contentOf(messageId, type, json.startsWith("{") ? JSON.parse(json) : {});
  return { text: text.replace(/@_user_\d+/g, (key) => mentions.get(key) ?? key).trim(), media };
}

export function parseMessage({ sender, message }: MessageEvent, bot: Bot): Inbound | undefined {
  const person = sender.sender_id?.open_id;
  if (sender.sender_type !== "user" || !person) return undefined;
  const { message_id, mentions = [] } = message;
  const direct = message.chat_type === "p2p";
  const shown = new Map(mentions.map(({ key, name, id }) => [key, id.open_id === bot.open_id ? "" : `@${name}`]));
  const { text, media } = read(message_id, message.message_type, message.content, shown);
  return {
    id: message_id,
    chat: direct ? person : message.chat_id,
    // A thread goes by its first message, since that is what one replies to.
    thread: message.thread_id ? message.root_id || message_id : undefined,
    direct,
    addressed: direct || mentions.some(({ id }) => id.open_id === bot.open_id),
    sender: { id: person, name: person },
    text,
    sentAtMs: Number(message.create_time),
    attachments: media,
  };
}

export function withQuote(inbound: Inbound, quoted: Fetched, appId: string): Inbound {
  const { message_id: id, sender, mentions = [] } = quoted;
  const shown = new Map(mentions.map(({ key, name }) => [key, `@${name}`]));
  const { text, media } = quoted.deleted ? textContent() : read(id, quoted.msg_type, quoted.body.content, shown);
  const fromBot = sender.id === appId;
  return {
    ...inbound,
    addressed: inbound.addressed || fromBot,
    attachments: [...(inbound.attachments ?? []), ...media],
    replyTo: { id, text, senderId: sender.id, fromBot },
  };
}

export function parsePress({ event_id, operator, action, context }: PressEvent): Inbound | undefined {
  const { command, direct = false, thread } = action.value ?? {};
  if (!command) return undefined;
  return {
    id: `press-${event_id}`,
    chat: direct ? operator.open_id : context.open_chat_id,
    thread,
    direct,
    addressed: true,
    sender: { id: operator.open_id, name: operator.open_id },
    text: command,
    sentAtMs: Date.now(),
  };
}
