import {
  type Button,
  type Channel,
  ChannelError,
  type Chunk,
  type Outgoing,
  type Place,
} from "../../channels/contract.ts";
import { uploadMs } from "../../channels/http.ts";
import { say as access } from "../access/messages.ts";
import { pause, unlessAborted, withDeadline } from "../base/abort.ts";
import { sha256 } from "../base/files.ts";
import type { OutboxRow, OutboxTable, Receipt } from "../store/outbox.ts";
import { say } from "./messages.ts";
import type { Outbox } from "./outbox.ts";
import type { Pace } from "./pace.ts";

/** Platforms tolerate a short burst. The chunks after it keep the channel's pace. */
const BURST = 4;
const JOINED_AT_MOST = 30;
const CALL_DEADLINE_MS = 120_000;

const digestOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 24);

const failedAs = (error: unknown, failure: string): boolean =>
  error instanceof ChannelError && error.failure === failure;

export interface Call {
  kind: "send" | "edit" | "remove" | "upload";
  startedMs: number;
  /** A wait that the platform asks for does not hold new messages. */
  hasOwnLimit: boolean;
}

/** What a delivery needs of the `Sender`. */
interface SenderControls {
  outbox: Outbox;
  /** Aborts at shutdown, after which no call begins. */
  signal: AbortSignal;
  /** Aborts a little later, so that a call under way can still get its receipt. */
  callSignal: AbortSignal;
  /** Stores what a platform has done, however long that takes. To forget it would be to send again. */
  record(write: () => void): Promise<void>;
}

/**
 * Makes a chat show one outbox row: sends the chunks that it lacks, edits those that differ and removes the rest.
 * Each gets a receipt at once, so previews, final replies and resuming after a crash are all the same work.
 */
export class Delivery {
  lastCall?: Call;
  private readonly place: Place;
  private readonly table: OutboxTable;
  private calls = 0;
  /** Later rows whose text goes in this one's message. */
  private readonly joinedRows: OutboxRow[] = [];

  constructor(
    private readonly sender: SenderControls,
    private readonly channel: Channel,
    private readonly row: OutboxRow,
    private readonly pace: Pace,
  ) {
    this.table = sender.outbox.store.outbox;
    this.place = { chat: row.chat, thread: row.thread ?? undefined };
  }

  /**
   * Resolves to whether the text is all as it should be. A draft makes one call at a time, and so does a removal,
   * so that neither keeps a finished message waiting.
   */
  async showText(): Promise<boolean> {
    const { row } = this;
    const markdown = this.channel.isRationed ? this.joinLaterRows() : row.markdown;
    const chunks = markdown ? this.channel.render(markdown) : [];
    const receipts = this.table.receipts(row.id);
    const buttons = row.buttons ? (JSON.parse(row.buttons) as Button[]) : undefined;
    for (const [position, chunk] of chunks.entries()) {
      if (row.draftOf !== null && this.calls > 0) return false;
      const shown = receipts.find((receipt) => receipt.position === position);
      await this.show(position, chunk, position === chunks.length - 1 ? buttons : undefined, shown);
    }
    const [surplus, ...more] = receipts.filter(({ position }) => position >= chunks.length);
    if (surplus) await this.remove(surplus);
    return more.length === 0;
  }

  async sendFiles(): Promise<void> {
    const { channel, row } = this;
    const { record } = this.sender;
    const sendFile = channel.sendFile?.bind(channel);
    for (let file = this.table.nextFile(row.id); file; file = this.table.nextFile(row.id)) {
      if (!sendFile) throw new ChannelError("permanent", say.noFiles({ channel: row.channel, name: file.name }));
      const { id, ...content } = file;
      const outgoing = { ...content, key: digestOf(row.id, row.createdMs, "file", id) };
      const messageId = await this.call("upload", (signal) => sendFile(this.place, outgoing, signal), file.data.length);
      await record(() => (channel.confirmsLater ? this.table.keepSentFile(id, messageId) : this.table.dropFile(id)));
    }
  }

  /** The row's text, with that of as many later rows as fit in the same message. */
  private joinLaterRows(): string {
    let { markdown } = this.row;
    const [first, ...later] = this.table.joinable(this.row, JOINED_AT_MOST);
    for (const next of first?.id === this.row.id ? later : []) {
      const joined = `${markdown}\n\n---\n\n${next.markdown}`;
      if (this.channel.render(joined).length > 1) break;
      markdown = joined;
      this.joinedRows.push(next);
    }
    return markdown;
  }

  private async show(position: number, chunk: Chunk, buttons: Button[] | undefined, shown?: Receipt): Promise<void> {
    const { row } = this;
    const { record } = this.sender;
    // The content is part of the idempotency key, or a preview could pass for the final text.
    const digest = digestOf(row.id, row.createdMs, position, chunk.markup, buttons);
    if (shown?.digest === digest || (shown && !this.channel.edit)) return;
    const replyTo = position === 0 ? (row.replyTo ?? undefined) : undefined;
    const draft = row.draftOf !== null;
    const slot = digestOf(row.id, row.createdMs, position);
    const message: Outgoing = { kind: row.kind, chunk, asPlain: false, key: digest, slot, replyTo, buttons, draft };
    const messageId = await this.put(message, shown).catch((error: unknown) => {
      if (!failedAs(error, "markup")) throw error;
      return this.put({ ...message, asPlain: true }, shown);
    });
    const { db } = this.sender.outbox.store;
    await record(() =>
      db.transaction(() => {
        // With its receipt, a joined row has nothing left to send when its own turn comes.
        for (const { id } of [row, ...this.joinedRows]) this.table.saveReceipt(id, { position, messageId, digest });
      }),
    );
  }

  private async put(message: Outgoing, shown?: Receipt): Promise<string> {
    const { channel, place } = this;
    if (shown)
      try {
        await this.call("edit", async (signal) => channel.edit?.(place, shown.messageId, message, signal));
        return shown.messageId;
      } catch (error) {
        // Someone deleted the preview.
        if (!failedAs(error, "permanent")) throw error;
      }
    return this.call("send", (signal) => channel.send(place, message, signal));
  }

  private async remove({ position, messageId }: Receipt): Promise<void> {
    const { record, signal: shutdown } = this.sender;
    await this.call("remove", async (signal) => this.channel.remove?.(this.place, messageId, signal)).catch(
      (error: unknown) => {
        // A leftover progress line is not worth holding up the chat, unless the platform has asked for a wait.
        if (shutdown.aborted || (error instanceof ChannelError && error.retryAfterMs)) throw error;
      },
    );
    await record(() => this.table.dropReceipt(this.row.id, position));
  }

  private async call<Result>(
    kind: Call["kind"],
    work: (signal: AbortSignal) => Promise<Result>,
    bytes = 0,
  ): Promise<Result> {
    const { channel, row, pace } = this;
    const { signal: shutdown, callSignal, outbox } = this.sender;
    if (++this.calls > BURST) await pause(channel.gapMs(this.place), shutdown);
    shutdown.throwIfAborted();
    if (row.isPrivate && kind !== "remove" && !outbox.people.isPrivateAt({ channel: row.channel, chat: row.chat }))
      throw new ChannelError("permanent", access.noLongerPrivate());
    const hasOwnLimit = channel.editLimit !== undefined && (kind === "edit" || kind === "remove");
    this.lastCall = { kind, startedMs: Date.now(), hasOwnLimit };
    if (kind === "edit" && pace.editWaitMs > 0)
      throw new ChannelError("transient", say.slowDown({ channel: row.channel }), Math.ceil(pace.editWaitMs));
    pace.spend();
    const overdue = (): Error => new ChannelError("transient", say.overdue({ channel: row.channel }));
    const deadlineMs = CALL_DEADLINE_MS + uploadMs(bytes);
    try {
      return await withDeadline(callSignal, deadlineMs, overdue, (signal) => unlessAborted(work(signal), signal));
    } catch (error) {
      if (kind === "edit" && hasOwnLimit && error instanceof ChannelError) pace.barEdits(error.retryAfterMs ?? 0);
      throw error;
    }
  }
}
