import { itemLine, linesOf, textContent, unseenQuote } from "../content.ts";
import type { Inbound, Quote } from "../contract.ts";
import type { ButtonValue } from "./card.ts";
import { isPassedOn, readContent } from "./content.ts";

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
export interface Fetched
  extends Pick<
    MessageEvent["message"],
    "message_id" | "root_id" | "parent_id" | "thread_id" | "create_time" | "chat_id"
  > {
  msg_type: string;
  deleted?: boolean;
  /** The merged forward that it is a part of. */
  upper_message_id?: string;
  sender: { id: string; sender_type: string; sender_name?: string };
  body: { content: string };
  mentions?: { key: string; name: string; id: string }[];
}

/** The event that a message from the history would have been. */
export const eventOf = (
  { sender, msg_type, body, mentions, ...message }: Fetched,
  chat_type: string,
): MessageEvent => ({
  sender: { sender_type: sender.sender_type, sender_id: { open_id: sender.id } },
  message: {
    ...message,
    chat_type,
    message_type: msg_type,
    content: body.content,
    mentions: mentions?.map((mention) => ({ ...mention, id: { open_id: mention.id } })),
  },
});

export function parseMessage({ sender, message }: MessageEvent, botId: string | undefined): Inbound | undefined {
  const person = sender.sender_id?.open_id;
  if (sender.sender_type !== "user" || !person) return undefined;
  const { message_id, mentions = [] } = message;
  const direct = message.chat_type === "p2p";
  const shown = new Map(mentions.map(({ key, name, id }) => [key, id.open_id === botId ? "" : `@${name}`]));
  const { text, media } = readContent(message_id, message.message_type, message.content, shown);
  return {
    id: message_id,
    chat: direct ? person : message.chat_id,
    // A thread goes by its first message, since that is what one replies to.
    thread: message.thread_id ? message.root_id || message_id : undefined,
    direct,
    addressed: direct || mentions.some(({ id }) => id.open_id === botId),
    sender: { id: person, name: person },
    text,
    sentAtMs: Number(message.create_time),
    attachments: media,
    forwarded: isPassedOn(message.message_type),
  };
}

function readFetched({ message_id, msg_type, body, deleted, mentions = [] }: Fetched) {
  const shown = new Map(mentions.map(({ key, name }) => [key, `@${name}`]));
  return deleted ? textContent() : readContent(message_id, msg_type, body.content, shown);
}

/** A line for each part of a merged forward, and of those inside it. Feishu does not hand out their files. */
function forwardText(items: Fetched[], id: string): string {
  const parts = items.filter(({ upper_message_id, message_id }) => upper_message_id === id && message_id !== id);
  const lines = parts.map((part) => {
    const { text, media } = readFetched(part);
    const files = media.map(({ name }) => itemLine("File that cannot be fetched", name));
    const words =
      part.msg_type === "merge_forward" ? `\n${forwardText(items, part.message_id)}` : linesOf(text, ...files);
    return `${part.sender.sender_name ?? part.sender.id}: ${words}`.replaceAll("\n", "\n  ");
  });
  return linesOf(...lines);
}

/** `items` is the API's answer for the message `id`, which has the parts of a merged forward too. */
export function parseQuote(id: string, items: Fetched[], appId: string): Quote | undefined {
  const quoted = items.find(({ message_id }) => message_id === id);
  if (!quoted) return undefined;
  const { text, media } = readFetched(quoted);
  const { id: senderId, sender_name: senderName } = quoted.sender;
  const fromBot = senderId === appId;
  if (quoted.deleted) return unseenQuote(id, fromBot);
  const forwarded = !fromBot && isPassedOn(quoted.msg_type);
  return { id, text: forwardText(items, id) || text, attachments: media, senderId, senderName, fromBot, forwarded };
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
