import { itemLine, kindOf, linesOf, startsAsCommand } from "../content.ts";
import type { Attachment, Inbound } from "../contract.ts";

type Maybe<Value> = Value | null | undefined;

interface Mention {
  number: Maybe<string>;
  uuid: string;
  start: number;
  length: number;
}

interface File {
  id: string;
  contentType: string;
  filename: Maybe<string>;
  size: Maybe<number>;
}

interface Contact {
  name?: Partial<Record<"given" | "middle" | "family" | "nickname", Maybe<string>>>;
  organization?: Maybe<string>;
  phone?: { value: string }[];
  email?: { value: string }[];
  address?: Partial<Record<"street" | "postcode" | "city" | "country", Maybe<string>>>[];
}

interface Quoted {
  id: number;
  authorNumber: Maybe<string>;
  authorUuid: string;
  text: Maybe<string>;
  mentions?: Mention[];
  /** A quote has a small copy of a picture, and of other files only the name. */
  attachments?: { contentType: string; filename: Maybe<string>; thumbnail?: File }[];
}

interface DataMessage {
  message: Maybe<string>;
  groupInfo?: { groupId: string };
  mentions?: Mention[];
  attachments?: File[];
  quote?: Quoted;
  previews?: { url: string; title: Maybe<string>; description: Maybe<string> }[];
  contacts?: Contact[];
  pollCreate?: { question: string; options: string[] };
  sticker?: object;
}

export interface Notice {
  account?: string;
  exception?: { message: string };
  envelope?: {
    sourceNumber: Maybe<string>;
    sourceUuid: Maybe<string>;
    sourceName: Maybe<string>;
    timestamp: number;
    dataMessage?: DataMessage;
    editMessage?: { targetSentTimestamp: number; dataMessage: DataMessage };
  };
}

/** The text has a placeholder for each mention. */
const spellMentions = (text: string, mentions: Mention[], account: string): string =>
  mentions
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, { number, uuid, start, length }) => {
      const [before, after] = [result.slice(0, start), result.slice(start + length)];
      return number === account ? before + after.replace(/^ /, "") : `${before}@${number ?? uuid}${after}`;
    }, text)
    .trim();

const attachmentsOf = (attachments: File[] = []): Attachment[] =>
  attachments.map(({ id, contentType: mime, filename, size }) => {
    // A recording made in the app has no name.
    const kind = !filename && mime?.startsWith("audio/") ? "voice" : kindOf(mime);
    return { kind, name: filename ?? id, mime, bytes: size ?? undefined, ref: id };
  });

const contactLine = ({ name = {}, organization, phone = [], email = [], address = [] }: Contact): string =>
  itemLine(
    "Contact",
    [name.given, name.middle, name.family].filter(Boolean).join(" ") || name.nickname,
    organization,
    ...[...phone, ...email].map(({ value }) => value),
    ...address.flatMap(({ street, postcode, city, country }) => [street, postcode, city, country]),
  );

const textOf = ({ message, mentions = [], sticker, contacts = [], pollCreate }: DataMessage, account: string): string =>
  linesOf(
    spellMentions(message ?? "", mentions, account),
    sticker && "[Sticker]",
    ...contacts.map(contactLine),
    pollCreate && itemLine("Poll", pollCreate.question, ...pollCreate.options),
  );

const quotedContent = ({ text, mentions = [], attachments = [] }: Quoted, account: string) => ({
  text: linesOf(
    spellMentions(text ?? "", mentions, account),
    ...attachments.map(
      ({ thumbnail, filename, contentType }) => !thumbnail && itemLine("File", filename ?? contentType),
    ),
  ),
  attachments: attachmentsOf(attachments.flatMap(({ thumbnail }) => thumbnail ?? [])),
});

/** Nothing for receipts, typing, reactions, group changes and the account's own messages. */
export function parseNotice(
  { envelope }: Notice,
  account: string,
  knows: (id: string) => boolean,
): Inbound | undefined {
  const data = envelope?.dataMessage ?? envelope?.editMessage?.dataMessage;
  if (!envelope || !data || envelope.sourceNumber === account) return undefined;
  const { sourceUuid, sourceNumber, sourceName, timestamp, editMessage } = envelope;
  const { message, groupInfo, mentions = [], quote, previews = [] } = data;
  const attachments = attachmentsOf(data.attachments);
  const text = textOf(data, account);
  if (!message && !text && attachments.length === 0) return undefined;

  // People can hide their number, so they go by their UUID unless the settings list the number.
  const idOf = (uuid: Maybe<string>, number: Maybe<string>): string =>
    [uuid, number, number?.slice(1)].find((id) => id && knows(id)) ?? uuid ?? number ?? "";
  const sender = idOf(sourceUuid, sourceNumber);
  const messageId = (sentMs: number, author: Maybe<string>): string => `${sentMs}@${author}`;
  const author = sourceUuid ?? sourceNumber;
  const previewed = linesOf(...previews.flatMap(({ title, description, url }) => [title, description, url]));
  const fromBot = quote?.authorNumber === account;
  return {
    chat: groupInfo?.groupId ?? sender,
    id: messageId(timestamp, author),
    direct: !groupInfo,
    sender: { id: sender, name: sourceName || sender },
    text,
    addressed: !groupInfo || fromBot || startsAsCommand(text) || mentions.some(({ number }) => number === account),
    sentAtMs: timestamp,
    attachments,
    replyTo: quote && {
      id: fromBot ? String(quote.id) : messageId(quote.id, quote.authorUuid),
      ...quotedContent(quote, account),
      senderId: idOf(quote.authorUuid, quote.authorNumber),
      fromBot,
    },
    embedded: previewed ? { text: previewed } : undefined,
    editOf: editMessage && messageId(editMessage.targetSentTimestamp, author),
  };
}
