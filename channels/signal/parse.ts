import type { Attachment, Inbound } from "../contract.ts";
import { kindOf } from "../media.ts";

type Maybe<Value> = Value | null | undefined;

interface Mention {
  number: Maybe<string>;
  uuid: string;
  start: number;
  length: number;
}

interface DataMessage {
  message: Maybe<string>;
  groupInfo?: { groupId: string };
  mentions?: Mention[];
  attachments?: { id: string; contentType: string; filename: Maybe<string>; size: Maybe<number> }[];
  quote?: { id: number; authorNumber: Maybe<string>; authorUuid: string; text: Maybe<string> };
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

const attachmentsOf = ({ attachments = [] }: DataMessage): Attachment[] =>
  attachments.map(({ id, contentType: mime, filename, size }) => {
    // A recording made in the app has no name.
    const kind = !filename && mime?.startsWith("audio/") ? "voice" : kindOf(mime);
    return { kind, name: filename ?? id, mime, bytes: size ?? undefined, ref: id };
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
  const { message, groupInfo, mentions = [], quote, sticker } = data;
  const attachments = attachmentsOf(data);
  if (!message && !sticker && attachments.length === 0) return undefined;

  // People can hide their number, so they go by their UUID unless the settings list the number.
  const idOf = (uuid: Maybe<string>, number: Maybe<string>): string =>
    [uuid, number, number?.slice(1)].find((id) => id && knows(id)) ?? uuid ?? number ?? "";
  const sender = idOf(sourceUuid, sourceNumber);
  const messageId = (sentMs: number, author: Maybe<string>): string => `${sentMs}@${author}`;
  const author = sourceUuid ?? sourceNumber;
  const text = spellMentions(message ?? (sticker ? "[Sticker]" : ""), mentions, account);
  const fromBot = quote?.authorNumber === account;
  return {
    chat: groupInfo?.groupId ?? sender,
    id: messageId(timestamp, author),
    direct: !groupInfo,
    sender: { id: sender, name: sourceName || sender },
    text,
    addressed: !groupInfo || fromBot || /^\/[a-z]/i.test(text) || mentions.some(({ number }) => number === account),
    sentAtMs: timestamp,
    attachments,
    replyTo: quote && {
      id: fromBot ? String(quote.id) : messageId(quote.id, quote.authorUuid),
      text: quote.text ?? "",
      senderId: idOf(quote.authorUuid, quote.authorNumber),
      fromBot,
    },
    editOf: editMessage && messageId(editMessage.targetSentTimestamp, author),
  };
}
