import {
  type APIAttachment,
  type APIInteraction,
  type APIMessage,
  type APIUser,
  InteractionType,
  MessageFlags,
  MessageReferenceType,
  MessageType,
} from "discord.js";
import type { Attachment, Inbound, Person } from "../contract.ts";
import { kindOf } from "../media.ts";

/** What a message's own payload does not say. */
export interface Context {
  botId: string;
  /** The role that Discord makes for the bot, which the mention picker often inserts in its place. */
  botRoleId?: string;
  direct: boolean;
  /** Set in a thread. */
  parentChat?: string;
}

/** `url` is signed and expires; the rest finds a fresh one. */
export interface AttachmentRef {
  url: string;
  chat: string;
  message: string;
  id: string;
}

const personOf = (user: APIUser): Person => ({ id: user.id, name: user.global_name ?? user.username });

const placeOf = (chat: string, { direct, parentChat }: Context) =>
  parentChat ? { chat, thread: chat, parentChat, direct } : { chat, direct };

/** The message, and what it forwards. */
export const partsOf = (message: APIMessage) => [
  message,
  ...(message.message_snapshots ?? []).map((snapshot) => snapshot.message),
];

function textOf(message: APIMessage, { botId, botRoleId }: Context): string {
  const lines = partsOf(message).flatMap((part) => [
    part.content,
    ...(part.sticker_items ?? []).map(({ name }) => `[sticker: ${name}]`),
  ]);
  const nameMention = (mention: string, id: string, space: string) => {
    if (id === botId || id === botRoleId) return "";
    const user = message.mentions?.find((user) => user.id === id);
    return user ? `@${personOf(user).name}${space}` : mention;
  };
  return lines
    .filter(Boolean)
    .join("\n")
    .replace(/<@[!&]?(\d+)>( ?)/g, nameMention)
    .trim();
}

function attachmentsOf(message: APIMessage): Attachment[] {
  return partsOf(message).flatMap(({ attachments = [], flags = 0 }) =>
    attachments.map(({ id, url, filename, content_type: mime, size }: APIAttachment) => ({
      kind: flags & MessageFlags.IsVoiceMessage ? "voice" : kindOf(mime),
      name: filename,
      mime,
      bytes: size,
      ref: JSON.stringify({ url, chat: message.channel_id, message: message.id, id } satisfies AttachmentRef),
    })),
  );
}

/** Nothing for bots, webhooks and notices such as pins and joins. */
export function parseMessage(message: APIMessage, context: Context): Inbound | undefined {
  const { author, type = MessageType.Default, referenced_message: quoted } = message;
  if (author.bot || message.webhook_id || (type !== MessageType.Default && type !== MessageType.Reply)) return;
  const text = textOf(message, context);
  const attachments = attachmentsOf(message);
  const mentioned = [...message.content.matchAll(/<@[!&]?(\d+)>/g)].some(
    ([, id]) => id === context.botId || id === context.botRoleId,
  );
  if (!text && attachments.length === 0 && !mentioned) return;
  const fromBot = quoted?.author.id === context.botId;
  return {
    ...placeOf(message.channel_id, context),
    id: message.id,
    sender: personOf(author),
    text,
    addressed: context.direct || mentioned || fromBot,
    sentAtMs: Date.parse(message.timestamp) || Date.now(),
    ...(attachments.length > 0 && { attachments }),
    ...(message.message_reference?.type === MessageReferenceType.Forward && { forwarded: true }),
    ...(quoted && {
      replyTo: {
        id: quoted.id,
        text: textOf(quoted, context),
        senderId: quoted.author.id,
        senderName: personOf(quoted.author).name,
        fromBot,
      },
    }),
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
    sender: personOf(user),
    text,
    addressed: true,
    sentAtMs: Date.now(),
  };
}

/** The message that an `Inbound.id` stands for. An interaction has none. */
export const messageIdOf = (inboundId = ""): string | undefined => /^\d+/.exec(inboundId)?.[0];
