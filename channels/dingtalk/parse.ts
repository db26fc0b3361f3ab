import { type Content, joinContents, linesOf, linkText, mediaContent, textContent, unreadable } from "../content.ts";
import type { Attachment, Inbound } from "../contract.ts";

interface Body {
  text?: string;
  /** A quoted rich text has its words here. */
  content?: string;
  downloadCode?: string;
  fileName?: string;
  recognition?: string;
  summary?: string;
  richText?: Body[];
  atName?: string;
  title?: string;
  /** Where a card leads, such as to a document. */
  biz_custom_action_url?: string;
  /** A list of `Entry`, or that list as JSON. */
  chatRecord?: string | Entry[];
}

/** One message of a forwarded chat. */
interface Entry extends Omit<Body, "content"> {
  senderName?: string;
  senderNick?: string;
  msgType?: string;
  content?: string | Body;
}

export interface RobotMessage {
  msgId: string;
  msgtype?: string;
  createAt: number;
  conversationId: string;
  conversationType: "1" | "2";
  chatbotUserId: string;
  senderId: string;
  /** Absent for people outside the organisation, and until the app is published. */
  senderStaffId?: string;
  senderNick?: string;
  sessionWebhook: string;
  sessionWebhookExpiredTime: number;
  /** What the API returned for the bot's message that this one quotes. */
  originalProcessQueryKey?: string;
  text?: { content?: string; repliedMsg?: { msgId: string; msgType?: string; senderId?: string; content?: Body } };
  content?: Body;
  errorCode?: number | string;
}

/** People cannot write a card themselves. */
const isPassedOn = (type = ""): boolean => /^(chatRecord|interactiveCard|actionCard|link)$/.test(type);

function entriesOf(record: Body["chatRecord"] = []): Entry[] {
  try {
    return [...(typeof record === "string" ? JSON.parse(record) : record)];
  } catch {
    return [];
  }
}

function entryContent({ senderName, senderNick, msgType, content, ...rest }: Entry): Content {
  const said = contentOf(msgType, typeof content === "object" ? content : { ...rest, content });
  return joinContents([textContent(`${senderName ?? senderNick ?? "Someone"}: `), said]);
}

function contentOf(type: string | undefined, body: Body = {}): Content {
  const media = (kind: Attachment["kind"], name: string): Content =>
    body.downloadCode ? mediaContent({ kind, name, ref: body.downloadCode }) : unreadable(type);
  switch (type) {
    case "picture":
      return media("image", "image.png");
    case "file":
      return media("file", body.fileName ?? "file");
    case "video":
      return media("file", "video.mp4");
    case "audio":
      return body.recognition ? textContent(body.recognition) : media("voice", "voice.ogg");
    case "richText":
      return joinContents((body.richText ?? []).map((part) => contentOf(part.downloadCode ? "picture" : "text", part)));
    case "chatRecord": {
      const entries = entriesOf(body.chatRecord).map(entryContent);
      return entries.length > 0 ? joinContents(entries, "\n") : contentOf("forwarded chat", { text: body.summary });
    }
    default: {
      const text = body.atName ? `@${body.atName} ` : (body.text ?? body.content ?? body.summary);
      const words = linesOf(body.title, typeof text === "string" && text);
      const shown = linkText(words, body.biz_custom_action_url);
      return shown || text === "" ? textContent(shown) : unreadable(type);
    }
  }
}

/** DingTalk passes on only what is said to the bot, and takes the mention out itself. */
export function parseMessage(message: RobotMessage): Inbound {
  const sender = message.senderStaffId || message.senderId;
  const direct = message.conversationType === "1";
  const own = contentOf(message.msgtype, message.content ?? { text: message.text?.content });
  const replied = message.text?.repliedMsg;
  const quoted = replied && contentOf(replied.msgType, replied.content);
  return {
    id: message.msgId,
    chat: direct ? sender : message.conversationId,
    direct,
    addressed: true,
    sender: { id: sender, name: message.senderNick || sender },
    text: own.text.trim(),
    sentAtMs: message.createAt,
    attachments: own.media,
    forwarded: isPassedOn(message.msgtype),
    replyTo: replied && {
      id: message.originalProcessQueryKey ?? replied.msgId,
      text: quoted?.text ?? "",
      attachments: quoted?.media,
      forwarded: replied.senderId !== message.chatbotUserId && isPassedOn(replied.msgType),
      senderId: replied.senderId === message.senderId ? sender : undefined,
      fromBot: replied.senderId === message.chatbotUserId,
    },
  };
}
