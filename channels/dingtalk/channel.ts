import { extname } from "node:path";
import { previewOf } from "../content.ts";
import { type Channel, ChannelError, type Chunk, type Host, type MessageKind } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { ifRefused, requestFile } from "../http.ts";
import { backslashed, commonMark } from "../markdown/commonmark.ts";
import { renderChunks } from "../markdown/index.ts";
import { holdConnection } from "../socket/connection.ts";
import { unlessUnreadable } from "../unreadable.ts";
import { DingTalkApi, type DingTalkSettings, QUOTA_FIX } from "./api.ts";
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

  function store(message: RobotMessage): void {
    if (String(message.errorCode) === OUT_OF_QUOTA) {
      host.warn(`DingTalk withheld a message. ${QUOTA_FIX}`);
      return;
    }
    const inbound = unlessUnreadable(host, () => parseMessage(message));
    if (!inbound) return;
    host.receive(inbound);
    // Afterwards, since the message may have paired its sender.
    if (host.knows(inbound.sender.id))
      webhooks.set(inbound.chat, { url: message.sessionWebhook, expiresMs: message.sessionWebhookExpiredTime });
  }

  /** Needs nothing but the chat's id, so it works at any time. */
  async function push(chat: string, msgKey: string, parameters: object, signal: AbortSignal): Promise<string> {
    const message = { msgKey, msgParam: JSON.stringify(parameters) };
    const receipt = await (GROUP_ID.test(chat) && !host.knows(chat)
      ? api.robot<Receipt>("groupMessages/send", { openConversationId: chat, ...message }, signal)
      : api.robot<Receipt>("oToMessages/batchSend", { userIds: [chat], ...message }, signal));
    if (receipt.flowControlledStaffIdList?.length) throw new ChannelError("transient", "DingTalk asked to slow down.");
    if (receipt.invalidStaffIdList?.length || receipt.filteredStaffIdList?.length)
      throw new ChannelError(
        "permanent",
        `DingTalk does not deliver to ${chat}. Check the user id, and that the app is visible to them.`,
      );
    return receipt.processQueryKey;
  }

  return {
    listen: (signal) =>
      holdConnection(signal, async (connection) => {
        await openStream(await api.streamUrl(connection.signal), connection, store);
        host.connected();
      }),
    render: renderDingTalk,
    gapMs: () => 3000,

    check: (signal) =>
      api.streamUrl(signal).then(
        () => [{ ok: true, text: `DingTalk accepts the app ${settings.client_id} and offers it a Stream connection.` }],
        (error) => failedCheck(error, "Check the network, and that the app has a published robot in Stream mode."),
      ),

    async send({ chat }, { kind, chunk, asPlain, key }, signal) {
      const [msgtype, msgKey, content] = asPlain
        ? (["text", "sampleText", { content: chunk.plain }] as const)
        : (["markdown", "sampleMarkdown", { title: previewOf(chunk.plain), text: chunk.markup }] as const);
      const byApi = () => push(chat, msgKey, content, signal);
      const webhook = BY_WEBHOOK.includes(kind) ? webhooks.get(chat) : undefined;
      if (!webhook || !(webhook.expiresMs - EXPIRY_MARGIN_MS > Date.now())) return byApi();
      return api.webhook(webhook.url, { msgtype, [msgtype]: content }, signal).then(() => key, ifRefused(byApi));
    },

    async sendFile({ chat }, { name, kind, data }, signal) {
      if (data.length > MAX_FILE_MB * 2 ** 20)
        throw new ChannelError("permanent", `${name} is over the ${MAX_FILE_MB} MB that DingTalk carries.`);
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
