import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { formatAddress } from "../../../channels/address.ts";
import type { Button, MessageKind } from "../../../channels/contract.ts";
import { kindOf } from "../../../channels/media.ts";
import { KEEP_MS } from "../../app/tidy.ts";
import { UserError } from "../../base/errors.ts";
import type { ChatEvent } from "../../gateway/local.ts";
import type { OutboxRow } from "../../store/outbox.ts";
import { type ChatFile, ChatFiles } from "./chat-files.ts";
import type { DashboardContext } from "./context.ts";
import { say } from "./messages.ts";

const HERE = { channel: "dashboard", chat: "local" };
const LANE = formatAddress(HERE);
const PAGE_MESSAGES = 40;

/** `changed` asks the page to read the latest messages again. */
export type PageEvent = Extract<ChatEvent, { type: "message" | "activity" }> | { type: "changed" };

export type ChatItem = { id: string; atMs: number } & (
  | { kind: "said"; text: string }
  | { kind: "file"; file: ChatFile }
  /** `shownAs` is the id by which events name it. */
  | { kind: MessageKind; markdown: string; buttons?: Button[]; shownAs?: string }
);

/** The dashboard's chat. Its history is what the store holds anyway: the inbox, the log and the outbox. */
export class Chat {
  readonly files: ChatFiles;

  constructor(private readonly context: DashboardContext) {
    this.files = new ChatFiles(join(context.settings.home.media, "dashboard"));
    // Each open page listens.
    context.outbox.setMaxListeners(0);
  }

  /** Messages count as delivered while someone watches. Returns how to leave. */
  watch(tell: (event: PageEvent) => void): () => void {
    const { gateway, outbox, store } = this.context;
    const { leave } = gateway.join(HERE.channel, (event) => {
      if (event.type === "file") this.files.save("limpet", event.id, event.name, Buffer.from(event.base64, "base64"));
      tell(event.type === "message" || event.type === "activity" ? event : { type: "changed" });
    });
    // With no channel on, reports and alerts go to the terminal, which may never be opened.
    const takeReports = ({ channel }: { channel: string }): void => {
      if (channel !== "terminal") return;
      if (gateway.channels.local.get(channel)?.clientCount === 0) store.outbox.handToDashboard();
      void gateway.sender.wake(HERE);
      tell({ type: "changed" });
    };
    takeReports({ channel: "terminal" });
    outbox.on("due", takeReports);
    return () => {
      outbox.off("due", takeReports);
      leave();
    };
  }

  /** The message is stored when this resolves. */
  async say(text: string, files: File[]): Promise<void> {
    if (!text.trim() && files.length === 0) throw new UserError(say.emptyMessage());
    const attachments = await Promise.all(
      files.map(async (file) => ({
        kind: kindOf(file.type),
        name: file.name,
        bytes: file.size,
        ref: this.files.save("owner", randomUUID(), file.name, Buffer.from(await file.arrayBuffer())),
      })),
    );
    const { say: send, leave } = this.context.gateway.join(HERE.channel, () => undefined);
    leave();
    // A form's encoding turns each line break into CRLF.
    send({ text: text.replaceAll("\r\n", "\n"), attachments });
  }

  /** A page of Limpet's messages, with what the owner said in the same stretch of time. Oldest first. */
  history(beforeId?: number): { items: ChatItem[]; next?: number; isBusy: boolean; sessionId: string | null } {
    const { store } = this.context;
    const rows = store.outbox.dashboardPage(beforeId, PAGE_MESSAGES);
    const oldest = rows[PAGE_MESSAGES - 1];
    const fromMs = oldest?.createdMs ?? Date.now() - KEEP_MS;
    const untilMs = beforeId ? (store.outbox.get(beforeId)?.createdMs ?? 0) : Number.MAX_SAFE_INTEGER;
    const files = this.files.list().filter(({ atMs }) => atMs >= fromMs && atMs < untilMs);
    const open = store.inbox.open(LANE);
    const waiting = beforeId ? [] : open.filter(({ sessionId, message }) => !sessionId && message.text);
    const items: ChatItem[] = [
      ...this.said(fromMs, untilMs),
      ...files.map((file): ChatItem => ({ id: file.id, atMs: file.atMs, kind: "file", file })),
      ...rows.toReversed().flatMap((row) => (row.markdown ? [this.toItem(row)] : [])),
    ].sort((a, b) => a.atMs - b.atMs);
    for (const { id, receivedMs, message } of waiting)
      items.push({ id: `inbox ${id}`, atMs: receivedMs, kind: "said", text: message.text });
    return { items, next: oldest?.id, isBusy: open.length > 0, sessionId: store.lanes.get(LANE).sessionId };
  }

  /** A session may have begun elsewhere, so only what was said since its first message from here counts. */
  private said(fromMs: number, untilMs: number): ChatItem[] {
    return this.context.store.db.all(
      `SELECT 'log ' || log.id AS id, atMs, 'said' AS kind, body ->> 'said' AS text
       FROM (SELECT sessionId, min(receivedMs) AS sinceMs FROM inbox WHERE channel = :channel AND chat = :chat GROUP BY 1) own
       CROSS JOIN sessions ON sessions.id = own.sessionId CROSS JOIN log ON log.sessionId = sessions.id
       WHERE updatedMs >= :fromMs AND type = 'user' AND atMs >= max(:fromMs, sinceMs) AND atMs < :untilMs AND text != ''
       ORDER BY log.id`,
      { ...HERE, fromMs, untilMs },
    );
  }

  private toItem({ id, createdMs, kind, markdown, buttons }: OutboxRow): ChatItem {
    const shownAs = this.context.store.outbox.receipts(id)[0]?.messageId;
    return { id: `outbox ${id}`, atMs: createdMs, kind, markdown, shownAs, buttons: JSON.parse(buttons ?? "[]") };
  }
}
