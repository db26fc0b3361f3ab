import { convert, type FormatCallback } from "html-to-text";
import * as z from "zod";
import {
  type Content,
  itemLine,
  kindOf,
  linesOf,
  linkText,
  startsAsCommand,
  textContent,
  unreadable,
  unseenQuote,
} from "../content.ts";
import type { Inbound, Quote } from "../contract.ts";
import type { RoomEvent } from "./api.ts";
import type { Room } from "./rooms.ts";

/** Anyone in a room can send any JSON, so a part that is malformed counts as absent. */
const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const eventId = maybe(z.string().regex(/^\$\S{1,254}$/));

const messageContent = z.object({
  msgtype: z.string(),
  body: z.string(),
  formatted_body: maybe(z.string()),
  filename: maybe(z.string()),
  // It becomes a path that is asked for with the bot's token.
  url: maybe(z.string().regex(/^mxc:\/\/[\w[][\w.:[\]-]*\/[\w-]+$/)),
  geo_uri: maybe(z.string()),
  info: maybe(z.object({ mimetype: maybe(z.string()), size: maybe(z.number()) })),
  "m.mentions": maybe(z.object({ user_ids: maybe(z.array(z.string())) })),
  "org.matrix.msc3245.voice": maybe(z.object({})),
});
type MessageContent = z.output<typeof messageContent>;

const POLL = "org.matrix.msc3381.poll.start";
const pollText = z
  .object({ "org.matrix.msc1767.text": z.string() })
  .transform((part) => part["org.matrix.msc1767.text"]);
const poll = z.object({ [POLL]: z.object({ question: pollText, answers: z.array(pollText) }) });

/** Stickers and polls are events of their own types. */
export const MESSAGE_TYPES = ["m.room.message", "m.sticker", POLL];

function messageIn(type: string, content: unknown): MessageContent | undefined {
  if (type === "m.sticker") return { msgtype: "m.text", body: "[Sticker]" };
  const asked = type === POLL && poll.safeParse(content).data?.[POLL];
  if (asked) return { msgtype: "m.text", body: itemLine("Poll", asked.question, ...asked.answers) };
  return messageContent.safeParse(content).data;
}

const relation = z
  .object({
    rel_type: maybe(z.string()),
    event_id: eventId,
    is_falling_back: maybe(z.boolean()),
    "m.in_reply_to": maybe(z.object({ event_id: eventId })),
  })
  .catch({});

/** The ids of the events that this one replaces, has as its thread's root, and replies to. */
export function relationsOf({ content }: RoomEvent): { replaces?: string; thread?: string; quotes?: string } {
  const { rel_type, event_id, is_falling_back, "m.in_reply_to": reply } = relation.parse(content["m.relates_to"]);
  if (rel_type === "m.replace") return { replaces: event_id };
  const thread = rel_type === "m.thread" ? event_id : undefined;
  // In a thread, a reply may be there only for apps that know no threads.
  return { thread, quotes: thread && is_falling_back ? undefined : reply?.event_id };
}

/** Older apps begin a reply with what it quotes, which is not the sender's own text. */
const QUOTED_LINES = /^> (?:\* )?<@.*\n(?:>.*\n)*\n?/;
const ownHtmlOf = ({ formatted_body = "" }: MessageContent): string => formatted_body.split("</mx-reply>").at(-1) ?? "";

/** The address of a person or a room. */
const MENTION = /^(https:\/\/matrix\.to\/#\/([@#]|%40|%23)|matrix:[ur]\/)/i;

/** A line for each link whose target the plain `body` leaves out. */
function hiddenLinks(html: string, body: string): string {
  if (!/href/i.test(html)) return "";
  const link: FormatCallback = ({ attribs: { href }, children }, walk, builder) => {
    if (MENTION.test(href) || body.includes(href)) return;
    builder.openBlock();
    walk(children, builder);
    builder.closeBlock({ blockTransform: (label) => itemLine("Link", linkText(label, href)) });
  };
  return convert(html, {
    baseElements: { selectors: ["a[href]"], returnDomByDefault: false },
    selectors: [{ selector: "a[href]", format: "link" }],
    formatters: { link },
    // Matrix's own limit. Far deeper would overflow the stack.
    limits: { maxDepth: 100 },
    wordwrap: false,
  });
}

function contentOf(message: MessageContent): Content {
  const { msgtype, filename, url, info } = message;
  const body = message.body.replace(QUOTED_LINES, "");
  const text = linesOf(body, hiddenLinks(ownHtmlOf(message), body));
  if (["m.text", "m.emote", "m.notice"].includes(msgtype)) return textContent(text);
  if (msgtype === "m.location") return textContent(itemLine("Location", body, message.geo_uri));
  if (!url) return unreadable(msgtype);
  const kind = message["org.matrix.msc3245.voice"] ? "voice" : kindOf(info?.mimetype);
  const media = [{ kind, name: filename ?? body, mime: info?.mimetype, bytes: info?.size, ref: url } as const];
  return { text: filename && filename !== body ? text : "", media };
}

/** As it reads after its last edit. */
export function quoteOf(event: RoomEvent, room: Room): Quote | undefined {
  const edited = event.unsigned?.["m.relations"]?.["m.replace"]?.content?.["m.new_content"];
  const message = messageIn(event.type, edited ?? event.content);
  if (!message) return undefined;
  const { text, media } = contentOf(message);
  const { event_id: id, sender } = event;
  return {
    id,
    text,
    attachments: media,
    senderId: sender,
    senderName: room.nameOf(sender),
    fromBot: sender === room.me,
  };
}

/** Apps put a mention in the text as a name, an id or a Markdown link. */
function withoutMention(text: string, room: Room): string {
  const [id, name] = [room.me, room.nameOf(room.me)];
  const links = [id, encodeURIComponent(id)].map((each) => `[${name}](https://matrix.to/#/${each})`);
  const lead = [...links, id, `@${name}`, name].find(
    (each) => text.startsWith(each) && /^($|[\s:,])/.test(text.slice(each.length)),
  );
  return lead ? text.slice(lead.length).replace(/^[:,]?\s*/, "") : text;
}

function mentions(message: MessageContent, text: string, id: string): boolean {
  const listed = message["m.mentions"];
  if (listed?.user_ids?.includes(id) || text.split(/[:,]?(?:\s|$)/).includes(id)) return true;
  const ownHtml = ownHtmlOf(message);
  return !listed && [id, encodeURIComponent(id)].some((each) => ownHtml.includes(`matrix.to/#/${each}"`));
}

/** `original` is the message that `event` edits, or else `event` itself. */
export function parseMessage(
  event: RoomEvent,
  original: RoomEvent,
  room: Room,
  quoted?: RoomEvent,
): Inbound | undefined {
  const isEdit = original !== event;
  const message = messageIn(event.type, isEdit ? event.content["m.new_content"] : event.content);
  // Matrix marks no account as a bot. Bots send notices, which must never be answered.
  if (!message || message.msgtype === "m.notice") return undefined;
  const { text, media } = contentOf(message);
  const { thread, quotes } = relationsOf(original);
  const replyTo = quotes ? ((quoted && quoteOf(quoted, room)) ?? unseenQuote(quotes)) : undefined;
  const direct = room.peer === event.sender;
  const isMentioned = mentions(message, text, room.me);
  return {
    id: event.event_id,
    chat: room.id,
    thread,
    direct,
    sender: { id: event.sender, name: room.nameOf(event.sender) },
    text: isMentioned ? withoutMention(text, room) : text,
    addressed: direct || isMentioned || replyTo?.fromBot || startsAsCommand(text),
    sentAtMs: event.origin_server_ts,
    attachments: media,
    replyTo,
    editOf: isEdit ? original.event_id : undefined,
  };
}
