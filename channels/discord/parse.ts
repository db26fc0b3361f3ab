import {
  type APIInteraction,
  type APIMessage,
  type APIUser,
  InteractionType,
  MessageReferenceType,
  MessageType,
} from "discord.js";
import { linesOf, unseenQuote } from "../content.ts";
import type { Inbound, Person, Quote } from "../contract.ts";
import { attachmentsOf, embeddedFiles, embeddedIn, writtenIn } from "./content.ts";

/** What a message's own payload does not say. */
export interface Context {
  botId: string;
  /** The role that Discord makes for the bot, which the mention picker often inserts in its place. */
  botRoleId?: string;
  direct: boolean;
  /** Set in a thread. */
  parentChat?: string;
}

const personOf = (user: APIUser): Person => ({ id: user.id, name: user.global_name ?? user.username });

const placeOf = (chat: string, { direct, parentChat }: Context) =>
  parentChat ? { chat, thread: chat, parentChat, direct } : { chat, direct };

const isForward = ({ message_reference }: APIMessage) => message_reference?.type === MessageReferenceType.Forward;

function readText(
  text: string,
  message: APIMessage,
  { botId, botRoleId }: Pick<Context, "botId" | "botRoleId">,
): string {
  const nameMention = (mention: string, id: string, space: string) => {
    if (id === botId || id === botRoleId) return "";
    const user = message.mentions?.find((user) => user.id === id);
    return user ? `@${personOf(user).name}${space}` : mention;
  };
  return text.replace(/<@[!&]?(\d+)>( ?)/g, nameMention).trim();
}

export function quoteOf(message: APIMessage, bot: Pick<Context, "botId" | "botRoleId">): Quote {
  const { id, author, embeds = [] } = message;
  return {
    id,
    text: readText(linesOf(writtenIn(message), embeddedIn(message)), message, bot),
    attachments: [...attachmentsOf(message), ...embeddedFiles(message)],
    senderId: author.id,
    senderName: personOf(author).name,
    fromBot: author.id === bot.botId,
    forwarded: isForward(message) || embeds.length > 0,
  };
}

/** Nothing for bots, webhooks and notices such as pins and joins. */
export function parseMessage(message: APIMessage, context: Context): Inbound | undefined {
  const { author, type = MessageType.Default, referenced_message: quoted } = message;
  if (author.bot || message.webhook_id || (type !== MessageType.Default && type !== MessageType.Reply)) return;
  const text = readText(writtenIn(message), message, context);
  const embedded = { text: readText(embeddedIn(message), message, context), attachments: embeddedFiles(message) };
  const hasEmbeds = embedded.text || embedded.attachments.length > 0;
  const attachments = attachmentsOf(message);
  const mentioned = [...message.content.matchAll(/<@[!&]?(\d+)>/g)].some(
    ([, id]) => id === context.botId || id === context.botRoleId,
  );
  if (!text && attachments.length === 0 && !hasEmbeds && !mentioned) return;
  const fromBot = quoted?.author.id === context.botId;
  const quotedId = type === MessageType.Reply ? message.message_reference?.message_id : undefined;
  const replyTo = quoted ? quoteOf(quoted, context) : quotedId && unseenQuote(quotedId);
  return {
    ...placeOf(message.channel_id, context),
    id: message.id,
    sender: personOf(author),
    text,
    addressed: context.direct || mentioned || fromBot,
    sentAtMs: Date.parse(message.timestamp) || Date.now(),
    ...(attachments.length > 0 && { attachments }),
    ...(hasEmbeds && { embedded }),
    ...(isForward(message) && { forwarded: true }),
    ...(replyTo && { replyTo }),
  };
}

// A link preview or a pin is an update too, and carries no time of editing, or an old one.
const FRESH_EDIT_MS = 600_000;

export function parseEdit(message: APIMessage, context: Context): Inbound | undefined {
  const sentAtMs = Date.parse(message.edited_timestamp ?? "");
  const edited = Date.now() - sentAtMs < FRESH_EDIT_MS ? parseMessage(message, context) : undefined;
  return edited && { ...edited, id: `${message.id}-edit-${sentAtMs}`, editOf: message.id, sentAtMs };
}

function commandOf({ type, data }: APIInteraction): string | undefined {
  if (type === InteractionType.MessageComponent) return data.custom_id;
  if (type !== InteractionType.ApplicationCommand) return;
  const options = "options" in data ? (data.options ?? []) : [];
  return [`/${data.name}`, ...options.flatMap((option) => ("value" in option ? [option.value] : []))].join(" ");
}

/** A command from the menu, or a button press. */
export function parseInteraction(interaction: APIInteraction, chat: string, context: Context): Inbound | undefined {
  const user = interaction.member?.user ?? interaction.user;
  const text = commandOf(interaction);
  if (!user || !text) return;
  return {
    ...placeOf(chat, context),
    id: `interaction-${interaction.id}`,
    sender: { ...personOf(user), ...("locale" in interaction && { language: interaction.locale }) },
    text,
    addressed: true,
    sentAtMs: Date.now(),
  };
}

/** The message that an `Inbound.id` stands for. An interaction has none. */
export const messageIdOf = (inboundId = ""): string | undefined => /^\d+/.exec(inboundId)?.[0];
