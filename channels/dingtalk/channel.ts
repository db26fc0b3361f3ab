import { extname } from "node:path";
import { previewOf } from "../content.ts";
import { type Channel, ChannelError, type Chunk, type Host, type MessageKind } from "../contract.ts";
import { unlessUnreadable } from "../findings.ts";
import { ifRefused, requestFile } from "../http.ts";
import { backslashed, commonMark } from "../markdown/commonmark.ts";
import { renderChunks } from "../markdown/index.ts";
import { recentIds } from "../recent.ts";
import { retrying } from "../retry.ts";
import { holdConnection } from "../socket/connection.ts";
import { watchGaps } from "../socket/gaps.ts";
import { DingTalkApi, type DingTalkSettings } from "./api.ts";
import { checkDingTalk } from "./check.ts";
import { say } from "./messages.ts";
import { parseMessage, type RobotMessage } from "./parse.ts";
import { openStream } from "./stream.ts";

// A message's parameters may have 15,000 bytes.
const markdown = commonMark(4000, backslashed);
const MAX_FILE_MB = 20;
const GROUP_ID = /^cid[\w+/=-]{20,}$/;
const EXPIRY_MARGIN_MS = 60_000;
const OUT_OF_QUOTA = "20001";
/** The rest go by the API even while a webhook is open, since only that gives an id by which a reply can name them. */
const BY_WEBHOOK: MessageKind[] = ["reply", "notice", "approval"];
/** DingTalk's Markdown has no code blocks: apps drop their indents, and phones show nothing if code holds HTML. */
const UNDRAWABLE = /^[> ]*```|</m;
const THINKING = "🤔思考中";
const REACTION = {
  emotionType: 2,
  emotionName: THINKING,
  textEmotion: { emotionId: "2659900", emotionName: THINKING, text: THINKING, backgroundId: "im_bg_1" },
};
const REMEMBERED_QUESTIONS = 200;

interface Question {
  conversationId: string;
  /** Who asked, if it was in a group. */
  asker?: { staffId?: string; name: string };
  /** How often a sign of work was asked for. It is shown the second time. */
  ticks: number;
}

interface Receipt {
  processQueryKey: string;
  flowControlledStaffIdList?: string[];
  invalidStaffIdList?: string[];
  filteredStaffIdList?: string[];
}

export const renderDingTalk = (text: string): Chunk[] => renderChunks(text, markdown);

export function openDingTalk(settings: DingTalkSettings, host: Host): Channel {
  const api = new DingTalkApi(settings);
  /** By chat. Whoever has one can write as the bot, so they are not stored. */
  const webhooks = new Map<string, { url: string; expiresMs: number }>();
  /** Stored, since a turn outlives a restart. */
  const asked = recentIds(host.state, "questions", REMEMBERED_QUESTIONS);
  const questionOf = (id: string): Question | undefined =>
    JSON.parse(host.state.get(`question:${id}`) ?? "null") ?? undefined;

  function remember(id: string, question: Question): void {
    for (const old of asked.add(id)) host.state.set(`question:${old}`, undefined);
    host.state.set(`question:${id}`, JSON.stringify(question));
  }

  function store(message: RobotMessage): void {
    if (String(message.errorCode) === OUT_OF_QUOTA) {
      host.warn(say.withheld({ fix: say.quotaFix() }));
      return;
    }
    const inbound = unlessUnreadable(host, () => parseMessage(message));
    if (!inbound) return;
    host.receive(inbound);
    // Afterwards, since the message may have paired its sender.
    if (!host.knows(inbound.sender.id)) return;
    webhooks.set(inbound.chat, { url: message.sessionWebhook, expiresMs: message.sessionWebhookExpiredTime });
    const asker = inbound.direct ? undefined : { staffId: message.senderStaffId, name: inbound.sender.name };
    if (!questionOf(inbound.id)) remember(inbound.id, { conversationId: message.conversationId, asker, ticks: 0 });
  }

  async function react(action: string, openMsgId: string, question: Question, signal: AbortSignal): Promise<void> {
    await api.robot(
      `emotion/${action}`,
      { openMsgId, openConversationId: question.conversationId, ...REACTION },
      signal,
    );
  }

  /** Needs nothing but the chat's id, so it works at any time. */
  async function push(chat: string, msgKey: string, parameters: object, signal: AbortSignal): Promise<string> {
    const message = { msgKey, msgParam: JSON.stringify(parameters) };
    const receipt = await (GROUP_ID.test(chat) && !host.knows(chat)
      ? api.robot<Receipt>("groupMessages/send", { openConversationId: chat, ...message }, signal)
      : api.robot<Receipt>("oToMessages/batchSend", { userIds: [chat], ...message }, signal));
    if (receipt.flowControlledStaffIdList?.length) throw new ChannelError("transient", say.slowDown());
    if (receipt.invalidStaffIdList?.length || receipt.filteredStaffIdList?.length)
      throw new ChannelError("permanent", say.undeliverable({ chat }));
    return receipt.processQueryKey;
  }

  return {
    listen: (signal) =>
      holdConnection(signal, async (connection) => {
        await openStream(await api.streamUrl(connection.signal), connection, store);
        host.connected();
        watchGaps(host, connection.signal);
      }),
    render: renderDingTalk,
    gapMs: () => 3000,

    check: (signal) => checkDingTalk(api, settings.client_id, signal),

    async send({ chat }, { kind, chunk, asPlain, key, replyTo = "" }, signal) {
      const isText = asPlain || UNDRAWABLE.test(chunk.markup);
      const [msgtype, msgKey] = isText ? ["text", "sampleText"] : ["markdown", "sampleMarkdown"];
      const contentFor = (name?: string): object => {
        const lead = name ? `@${name}\n\n` : "";
        return isText ? { content: lead + chunk.plain } : { title: previewOf(chunk.plain), text: lead + chunk.markup };
      };
      const { staffId, name } = questionOf(replyTo)?.asker ?? {};
      const shownName = name && !isText ? markdown.escape(name) : name;
      // Only a webhook can mention someone.
      const byApi = () => push(chat, msgKey, contentFor(shownName), signal);
      const webhook = BY_WEBHOOK.includes(kind) ? webhooks.get(chat) : undefined;
      const isOpen = webhook && webhook.expiresMs - EXPIRY_MARGIN_MS > Date.now();
      if (!isOpen) return byApi();
      const message = {
        msgtype,
        [msgtype]: contentFor(staffId || shownName),
        ...(staffId && { at: { atUserIds: [staffId] } }),
      };
      return api.webhook(webhook.url, message, signal).then(() => key, ifRefused(byApi));
    },

    // Calls count against a monthly quota, so a quick answer gets no sign.
    async showTyping(_place, id, signal) {
      const question = questionOf(id);
      if (!question || question.ticks >= 2) return;
      remember(id, { ...question, ticks: question.ticks + 1 });
      if (question.ticks === 1) await react("reply", id, question, signal);
    },

    async hideTyping(_place, id, signal) {
      const question = questionOf(id);
      if (question && question.ticks >= 2) await retrying(signal, () => react("recall", id, question, signal));
    },

    async sendFile({ chat }, { name, kind, data }, signal) {
      if (data.length > MAX_FILE_MB * 2 ** 20)
        throw new ChannelError("permanent", say.fileTooLarge({ name, megabytes: MAX_FILE_MB }));
      const isImage = kind === "image" && /\.(png|jpe?g|gif|bmp)$/i.test(name);
      const mediaId = await api.upload(
        isImage ? "image" : "file",
        new File([data as Buffer<ArrayBuffer>], name),
        signal,
      );
      if (isImage) return push(chat, "sampleImageMsg", { photoURL: mediaId }, signal);
      return push(chat, "sampleFile", { mediaId, fileName: name, fileType: extname(name).slice(1) || "file" }, signal);
    },

    async download({ ref }, signal) {
      const { downloadUrl } = await api.robot<{ downloadUrl: string }>(
        "messageFiles/download",
        { downloadCode: ref },
        signal,
      );
      return (await requestFile("DingTalk", downloadUrl, signal)).body;
    },
  };
}
