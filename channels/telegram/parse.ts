import type { CallbackQuery, Chat, Message, MessageOrigin, Update, User } from "grammy/types";
import { linesOf, startsAsCommand } from "../content.ts";
import type { Inbound, Person, Place, Quote } from "../contract.ts";
import { attachmentsOf, textOf } from "./content.ts";

// Clients cut a long paste into messages of up to 4096 characters, and mark none of them.
const NEARLY_FULL_CHARS = 3500;
const NEXT_PART_WITHIN_MS = 2000;
/** Less than the gateway remembers what a message said. */
const EDITS_WITHIN_SECONDS = 28 * 24 * 3600;

export interface Bot {
  id: number;
  username: string;
  /** `Inbound.id` for one of Telegram's message ids. */
  idOf(messageId: number): string;
}

const personOf = ({ id, first_name, last_name, username, language_code }: User): Person => ({
  id: String(id),
  name: [first_name, last_name].filter(Boolean).join(" ") || username || String(id),
  ...(language_code && { language: language_code }),
});

// Only people have positive ids.
const isDirect = ({ id, type = "private" }: Chat): boolean => id > 0 && type === "private";

// A plain chain of replies has a thread id too, but only a topic is a place.
const placeOf = (message: Pick<Message, "chat" | "is_topic_message" | "message_thread_id">): Place => ({
  chat: String(message.chat.id),
  thread: message.is_topic_message ? message.message_thread_id?.toString() : undefined,
});

/** Returns a reader of updates, which gives nothing for those that are not a person's message. */
export function createParser(bot: Bot): (update: Update) => Inbound | undefined {
  const unfinished = new Map<string, number>();

  /** Only the first part of an album or a paste holds the mention. */
  function inheritAddress(inbound: Inbound): Inbound {
    const key = `${inbound.chat}:${inbound.thread}:${inbound.sender.id}`;
    const addressed = inbound.addressed || inbound.sentAtMs <= (unfinished.get(key) ?? 0);
    if (addressed && inbound.moreMayFollow && !inbound.direct)
      unfinished.set(key, inbound.sentAtMs + NEXT_PART_WITHIN_MS);
    else unfinished.delete(key);
    return { ...inbound, addressed };
  }

  return ({ update_id, message, edited_message: edit, callback_query }) => {
    if (callback_query) return parsePress(callback_query);
    if (message) {
      const inbound = parseMessage(message, bot);
      return inbound && inheritAddress(inbound);
    }
    const inbound = edit && mayBeCorrection(edit) ? parseMessage(edit, bot) : undefined;
    const sentAtMs = edit?.edit_date ? edit.edit_date * 1000 : Date.now();
    return (
      inbound && { ...inbound, id: `${inbound.id}+${update_id}`, editOf: inbound.id, sentAtMs, moreMayFollow: false }
    );
  };
}

/** A forward, or what an inline bot wrote for the sender. */
const isBorrowed = ({ forward_origin, via_bot }: Message): boolean => Boolean(forward_origin ?? via_bot);

/** A move of a live location, a vote, a ticked task and a reaction all come as edits, and others can cause them. */
function mayBeCorrection(edit: Message): boolean {
  const { location, poll, checklist, date, edit_date = date } = edit;
  return !(location || poll || checklist || isBorrowed(edit) || edit_date - date > EDITS_WITHIN_SECONDS);
}

function parsePress({ id, from, message, data }: CallbackQuery): Inbound | undefined {
  if (!message || !data || from.is_bot) return undefined;
  return {
    ...placeOf(message),
    id: `press-${id}`,
    direct: isDirect(message.chat),
    sender: personOf(from),
    text: data,
    addressed: true,
    sentAtMs: Date.now(),
  };
}

function parseMessage(message: Message, bot: Bot): Inbound | undefined {
  if (!message.from || message.from.is_bot) return undefined;
  const forwarded = isBorrowed(message);
  const written = textOf(message);
  const words = forwarded ? { text: written, callsBot: false } : readWords(written, message, bot);
  const attachments = attachmentsOf(message);
  if (!words || (!written && attachments.length === 0)) return undefined;

  const place = placeOf(message);
  const direct = isDirect(message.chat);
  const replyTo = quoteOf(message, place, bot);
  return {
    ...place,
    id: bot.idOf(message.message_id),
    direct,
    sender: personOf(message.from),
    text: words.text,
    addressed: direct || replyTo?.fromBot || words.callsBot,
    sentAtMs: message.date ? message.date * 1000 : Date.now(),
    attachments: attachments.length > 0 ? attachments : undefined,
    replyTo,
    forwarded,
    moreMayFollow: message.media_group_id !== undefined || (message.text ?? "").length >= NEARLY_FULL_CHARS,
  };
}

function quoteOf(message: Message, { thread }: Place, bot: Bot): Quote | undefined {
  const { reply_to_message: parent, external_reply: elsewhere, reply_to_story: story, quote } = message;
  if (elsewhere || story) {
    const shown = elsewhere ?? { story };
    const text = linesOf(quote?.text, textOf(shown));
    const senderName = elsewhere && authorOf(elsewhere.origin);
    return { id: "elsewhere", text, attachments: attachmentsOf(shown), senderName, fromBot: false };
  }
  // In a topic, a message that answers nothing is given the topic's first message as its parent.
  if (!parent || String(parent.message_id) === thread) return undefined;
  const { from, checklist, poll } = parent;
  const task = checklist?.tasks.find(({ id }) => id === message.reply_to_checklist_task_id);
  const option = poll?.options.find(({ persistent_id: id }) => id && id === message.reply_to_poll_option_id);
  const item = task ?? option;
  return {
    id: bot.idOf(parent.message_id),
    text: quote?.text ?? linesOf(textOf(parent), item && `[The reply is to: ${item.text}]`),
    attachments: attachmentsOf(parent),
    senderName: parent.sender_chat?.title ?? (from && personOf(from).name),
    senderId: from && personOf(from).id,
    fromBot: from?.id === bot.id,
    // Others can add to a checklist or a poll.
    forwarded: isBorrowed(parent) || Boolean(checklist ?? poll),
  };
}

function authorOf(origin: MessageOrigin): string | undefined {
  if (origin.type === "user") return personOf(origin.sender_user).name;
  if (origin.type === "hidden_user") return origin.sender_user_name;
  return (origin.type === "chat" ? origin.sender_chat : origin.chat)?.title;
}

/** Takes the bot's name out of the text. Nothing for a command to another bot. */
function readWords(written: string, message: Message, bot: Bot): { text: string; callsBot: boolean } | undefined {
  const isBot = (name: string) => name.toLowerCase() === bot.username.toLowerCase();
  const [command, name = "", target] = /^\/(\w+)(?:@(\w+))?(?=\s|$)/.exec(written) ?? [];
  if (target && !isBot(target)) return undefined;
  if (command) return { text: `/${name}${written.slice(command.length)}`, callsBot: true };
  const text = written.replace(/(?<![\w/])@(\w+) ?/g, (mention, who: string) => (isBot(who) ? "" : mention));
  if (text !== written) return { text: text.trim(), callsBot: true };
  if (startsAsCommand(text)) return { text, callsBot: true };
  const entities = message.entities ?? message.caption_entities ?? [];
  return { text, callsBot: entities.some((entity) => entity.type === "text_mention" && entity.user.id === bot.id) };
}
