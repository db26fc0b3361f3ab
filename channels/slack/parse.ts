import { linesOf } from "../content.ts";
import type { Inbound, Quote } from "../contract.ts";
import { attachmentsOf, type Block, type Reader, readBlocks, readText, type SlackFile } from "./content.ts";

/** The fields that events and history share. */
export interface SlackMessage {
  ts: string;
  user?: string;
  text?: string;
  subtype?: string;
  bot_id?: string;
  thread_ts?: string;
  parent_user_id?: string;
  latest_reply?: string;
  edited?: { ts: string };
  username?: string;
  bot_profile?: { name?: string };
  files?: SlackFile[];
  blocks?: Block[];
  /** Shared messages, previews of links, pasted tables, and the cards of many apps. */
  attachments?: Block[];
}

export interface MessageEvent extends SlackMessage {
  type: string;
  channel: string;
  channel_type?: string;
  message?: SlackMessage;
  previous_message?: SlackMessage;
}

export interface SlashCommand {
  command: string;
  text?: string;
  trigger_id: string;
  channel_id: string;
  user_id: string;
  response_url?: string;
}

export interface Press {
  user: { id: string };
  channel?: { id: string };
  message?: SlackMessage;
  response_url?: string;
  actions?: { value?: string; action_ts: string }[];
}

export interface Context extends Reader {
  /** These names tell `!stop` from an exclamation. Until they are known, any name counts. */
  commands?: Set<string>;
}

/** Slack's client cuts a paste near 4,000 characters. */
const NEARLY_FULL_CHARS = 3_800;
const SPOKEN = [undefined, "file_share", "thread_broadcast", "me_message"];

export const isDirect = (chat: string): boolean => chat.startsWith("D");

/** The thread that a message is a reply in. A thread's first message names itself. */
export const threadOf = ({ ts, thread_ts }: SlackMessage): string | undefined =>
  thread_ts === ts ? undefined : thread_ts;

/** The message that an `Inbound.id` stands for. A press or a slash command has none. */
export const tsOf = (inboundId: string): string | undefined => /^\d+\.\d+/.exec(inboundId)?.[0];

/** What a person types comes both as `text` and as a rich text block. An app's `text` may be only a summary. */
function writtenIn({ text = "", blocks = [], bot_id }: SlackMessage, reader: Reader): string {
  const others = blocks.filter(({ type }) => type !== "rich_text" || !text || bot_id);
  const [plain, shown] = [readText(text, reader), readBlocks(others, reader)];
  return linesOf(!shown.includes(plain) && plain, shown);
}

const embeddedIn = ({ attachments = [] }: SlackMessage, reader: Reader) => ({
  text: readBlocks(attachments, reader),
  attachments: attachments.flatMap(({ files }) => attachmentsOf(files)),
});

export function quoteOf(message: SlackMessage, reader: Reader): Quote {
  const { ts, user, username, bot_profile, files } = message;
  const embedded = embeddedIn(message, reader);
  return {
    id: ts,
    text: linesOf(writtenIn(message, reader), embedded.text),
    attachments: [...attachmentsOf(files), ...embedded.attachments],
    senderId: user,
    senderName: username ?? bot_profile?.name ?? (user && reader.nameOf(user)),
    fromBot: user === reader.botId,
    forwarded: embedded.text !== "",
  };
}

/** Nothing for bots and notices such as joins. */
export function parseMessage(chat: string, message: SlackMessage, context: Context): Inbound | undefined {
  const { ts, user, text: raw = "" } = message;
  if (!user || user === context.botId || message.bot_id || !SPOKEN.includes(message.subtype)) return;
  const direct = isDirect(chat);
  const mentioned = raw.includes(`<@${context.botId}>`) || raw.includes(`<@${context.botId}|`);
  const text = writtenIn(message, context);
  const embedded = embeddedIn(message, context);
  // Slack keeps a leading slash for itself, and allows no slash command in a thread.
  const name = /^!([a-z][\w-]*)(?!\S)/i.exec(text)?.[1];
  const thread = threadOf(message) ?? (mentioned && !direct ? ts : undefined);
  const isInMenu = name !== undefined && (context.commands?.has(name.toLowerCase()) ?? true);
  const addressed = direct || mentioned || message.parent_user_id === context.botId || isInMenu;
  // Most skills are in no menu, so any name counts in what is said to the bot.
  const isCommand = name && addressed;
  const attachments = attachmentsOf(message.files);
  return {
    chat,
    ...(thread && { thread }),
    id: ts,
    direct,
    sender: { id: user, name: context.nameOf(user) },
    text: isCommand ? `/${text.slice(1)}` : text,
    addressed,
    sentAtMs: Math.round(Number(ts) * 1000),
    ...(attachments.length > 0 && { attachments }),
    ...((embedded.text || embedded.attachments.length > 0) && { embedded }),
    ...(raw.length >= NEARLY_FULL_CHARS && { moreMayFollow: true }),
  };
}

/** Nothing where only a link preview or a count of replies changed. */
export function parseEdit({ channel, message, previous_message }: MessageEvent, context: Context): Inbound | undefined {
  if (!message?.edited || message.text === previous_message?.text) return;
  const inbound = parseMessage(channel, message, context);
  const { ts } = message.edited;
  const sentAtMs = Math.round(Number(ts) * 1000);
  return inbound && { ...inbound, id: `${message.ts}-edit-${ts}`, editOf: message.ts, sentAtMs };
}

const request = (chat: string, user: string, { nameOf }: Context) => ({
  chat,
  direct: isDirect(chat),
  sender: { id: user, name: nameOf(user) },
  addressed: true,
  sentAtMs: Date.now(),
});

/** `/limpet NAME` stands for `/NAME`: Slack reserves some names, and its menu cannot follow the skills. */
export function parseSlashCommand(slash: SlashCommand, context: Context): Inbound {
  const rest = readText(slash.text ?? "", context);
  const text = slash.command === "/limpet" ? `/${rest.replace(/^\//, "") || "help"}` : `${slash.command} ${rest}`;
  return { ...request(slash.channel_id, slash.user_id, context), id: `slash-${slash.trigger_id}`, text: text.trim() };
}

export function parsePress({ user, channel, message, actions: [action] = [] }: Press, context: Context) {
  if (!channel || !action?.value) return;
  const thread = message && threadOf(message);
  const id = `press-${user.id}-${action.action_ts}`;
  return { ...request(channel.id, user.id, context), ...(thread && { thread }), id, text: action.value };
}
