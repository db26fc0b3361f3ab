import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { formatAddress } from "../../../channels/address.ts";
import { kindOf } from "../../../channels/content.ts";
import type { Button, MessageKind } from "../../../channels/contract.ts";
import { KEEP_MS } from "../../app/tidy.ts";
import { UserError } from "../../base/errors.ts";
import { describeActivity } from "../../gateway/live.ts";
import type { ChatEvent } from "../../gateway/local.ts";
import type { OutboxRow } from "../../store/outbox.ts";
import { type ChatFile, ChatFiles } from "./chat-files.ts";
import { callsIn, type LoggedItem, saidIn, undoneIn } from "./chat-log.ts";
import type { DashboardContext } from "./context.ts";
import { say } from "./messages.ts";

export const HERE = { channel: "dashboard", chat: "local" };
const LANE = formatAddress(HERE);
const PAGE_MESSAGES = 40;
/** A job's posts to its several addresses are made within this time. */
const SAME_REPORT_MS = 1000;

/** `changed` asks the page to read the latest messages again. */
export type PageEvent = Extract<ChatEvent, { type: "message" | "activity" }> | { type: "changed" };

export type ChatItem = { id: string; atMs: number; isUndone?: boolean } & (
  | LoggedItem
  | { kind: "file"; file: ChatFile }
  /** `shownAs` is the id by which events name it. */
  | { kind: MessageKind; markdown: string; buttons?: Button[]; shownAs?: string; job: string | null }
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
      if (event.type === "file") this.keepSent(event);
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

  /** The message is stored when this resolves, and was not taken if it throws. One whose `id` is known is left out. */
  async say(words: string, files: File[], id: string = randomUUID()): Promise<void> {
    const { gateway, settings, store } = this.context;
    const megabytes = settings.config.limits.attachment_mb;
    if (!/^[\w-]{1,40}$/.test(id)) throw new UserError(say.badMessageId());
    if (store.inbox.laneOf(HERE.channel, HERE.chat, id)) return;
    if (!words.trim() && files.length === 0) throw new UserError(say.emptyMessage());
    if (files.reduce((sum, { size }) => sum + size, 0) > megabytes * 2 ** 20)
      throw new UserError(say.filesTooLarge({ megabytes }));
    // A form's encoding turns each line break into CRLF.
    const text = words.replaceAll("\r\n", "\n");
    const described = ({ type, name, size }: File, ref = "") => ({ kind: kindOf(type), name, bytes: size, ref });
    gateway.vet(HERE.channel, { text, attachments: files.map((file) => described(file)) });
    const attachments = await Promise.all(
      files.map(async (file, index) =>
        described(file, this.files.save("owner", `${id}.${index}`, file.name, Buffer.from(await file.arrayBuffer()))),
      ),
    );
    // It leaves at once, or messages would count as delivered with no page to show them.
    const { say: send, leave } = gateway.join(HERE.channel, () => undefined);
    leave();
    send({ id, text, attachments });
  }

  /** It grows with each message, so a page can tell whether it has seen them all. */
  latestId(): number {
    return this.context.store.outbox.dashboardPage(undefined, 1)[0]?.id ?? 0;
  }

  /** A page of Limpet's messages, with what was said and done in the same stretch of time. Oldest first. */
  history(beforeId?: number) {
    const { store, gateway, settings } = this.context;
    const rows = store.outbox.dashboardPage(beforeId, PAGE_MESSAGES);
    const oldest = rows[PAGE_MESSAGES - 1];
    const fromMs = oldest?.createdMs ?? Date.now() - KEEP_MS;
    const untilMs = beforeId ? (store.outbox.get(beforeId)?.createdMs ?? 0) : Number.MAX_SAFE_INTEGER;
    const stretch = { ...HERE, fromMs, untilMs };
    const files = this.files.list().filter(({ atMs }) => atMs >= fromMs && atMs < untilMs);
    const filesFrom = (sender: ChatFile["from"]): ChatItem[] =>
      files.flatMap((file) => (file.from === sender ? { id: file.id, atMs: file.atMs, kind: "file", file } : []));
    const items: ChatItem[] = [
      ...filesFrom("owner"),
      ...saidIn(store.db, stretch),
      ...callsIn(store.db, stretch),
      ...rows
        .filter((row, index) => row.markdown && !isSameReport(row, rows[index + 1]))
        .reverse()
        .map((row) => this.toItem(row)),
      ...filesFrom("limpet"),
    ].sort((a, b) => a.atMs - b.atMs);
    for (const undone of undoneIn(store.db, stretch))
      for (const item of items)
        if (["said", "call", "reply"].includes(item.kind) && item.atMs >= undone.fromMs && item.atMs < undone.untilMs)
          item.isUndone = true;
    const open = store.inbox.open(LANE);
    for (const [index, { id, receivedMs, sessionId, message }] of open.entries())
      if (!beforeId && !sessionId && message.text)
        items.push({ id: `inbox ${id}`, atMs: receivedMs, kind: "said", text: message.text, isWaiting: index > 0 });
    const activity = gateway.channels.local.get(HERE.channel)?.activity;
    return {
      items,
      next: oldest?.id,
      isBusy: open.length > 0,
      /** Left out for a tool, whose call is among the items. */
      doing: activity && activity.kind !== "tool" ? describeActivity(activity) : undefined,
      sessionId: store.lanes.get(LANE).sessionId,
      attachmentMb: settings.config.limits.attachment_mb,
    };
  }

  /** A file stands with its message, however much later a page came to take it. */
  private keepSent({ id, name, base64 }: Extract<ChatEvent, { type: "file" }>): void {
    const { outbox } = this.context.store;
    const message = outbox.due(HERE).find((row) => outbox.unsentFileNames(row.id).includes(name));
    this.files.save("limpet", id, name, Buffer.from(base64, "base64"), message?.createdMs);
  }

  private toItem({ id, createdMs, kind, markdown, buttons, job }: OutboxRow): ChatItem {
    const shownAs = this.context.store.outbox.receipts(id)[0]?.messageId;
    return { id: `outbox ${id}`, atMs: createdMs, kind, markdown, shownAs, job, buttons: JSON.parse(buttons ?? "[]") };
  }
}

/** The chat also shows what goes to the terminal, so a job that reports to both would be there twice. */
const isSameReport = (row: OutboxRow, earlier: OutboxRow | undefined): boolean =>
  !!row.job &&
  row.job === earlier?.job &&
  row.markdown === earlier.markdown &&
  row.sessionId === earlier.sessionId &&
  row.createdMs - earlier.createdMs < SAME_REPORT_MS;
