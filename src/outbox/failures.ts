import { type Address, formatAddress } from "../../channels/address.ts";
import { ChannelError, type Deliveries } from "../../channels/contract.ts";
import { DAY_MS } from "../base/duration.ts";
import { textOf } from "../base/errors.ts";
import { asMarkdown, joined, type Message, toStored } from "../base/messages.ts";
import { backoffMs } from "../base/retry.ts";
import type { OutboxRow } from "../store/outbox.ts";
import type { Call } from "./delivery.ts";
import { say } from "./messages.ts";
import type { Outbox } from "./outbox.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 60_000;
const LONGEST_UPLOAD_RETRY_MS = 15 * 60_000;
const GIVE_UP_AFTER_MS = 3 * DAY_MS;
const TRIED_AT_LEAST_MS = DAY_MS / 2;
/** An upload that fails sooner met an outage, and has cost nothing. */
const SLOW_UPLOAD_MS = 20_000;
/** For slow uploads, and for messages that the platform takes and then fails. */
const TRIES_AT_MOST = 3;

/** Decides what becomes of a message that did not go: another try, a hold, or the way to the owner. */
export class Failures {
  constructor(private readonly outbox: Outbox) {}

  record(row: OutboxRow, error: unknown, call?: Call): void {
    const { store, log } = this.outbox;
    const cause = textOf(error);
    const bug = error instanceof ChannelError ? error.cause : error;
    if (bug && row.error !== toStored(cause)) log.error({ err: bug }, `A message to ${addressOf(row)} failed`);
    const { failure, retryAfterMs } = error instanceof ChannelError ? error : new ChannelError("transient", "");
    const isUpload = call?.kind === "upload";
    const slowUploads = row.slowUploads + Number(isUpload && Date.now() - call.startedMs > SLOW_UPLOAD_MS);
    // A reply can wait for its channel to be fixed, but an alert has other ways to the owner.
    const mayPass = failure === "transient" || (failure === "fatal" && !isForOwner(row));
    // Its age alone may be the work of a clock that jumped.
    const triedMs = row.attempts * (retryAfterMs || (isUpload ? LONGEST_UPLOAD_RETRY_MS : LONGEST_RETRY_MS));
    const isStale = Date.now() - row.createdMs > GIVE_UP_AFTER_MS && triedMs >= TRIED_AT_LEAST_MS;

    if (failure === "held") store.outbox.hold(row.id, toStored(cause));
    else if (!mayPass || slowUploads >= TRIES_AT_MOST || isStale)
      this.giveUp(row, cause, { avoidsChannel: mayPass && !isUpload });
    else if (retryAfterMs && call?.kind === "edit" && call.hasOwnLimit && isStreamedReply(row))
      store.outbox.startOver(row.id);
    else {
      const waitMs =
        retryAfterMs || backoffMs(row.attempts, FIRST_RETRY_MS, isUpload ? LONGEST_UPLOAD_RETRY_MS : LONGEST_RETRY_MS);
      const isAside = retryAfterMs ? call?.hasOwnLimit : isUpload || row.draftOf !== null;
      store.outbox.postpone({ ...row, slowUploads }, toStored(cause), Date.now() + Math.min(waitMs, DAY_MS), isAside);
      log.debug(`A message to ${addressOf(row)} waits ${waitMs} ms: ${cause}`);
    }
  }

  /** Gives up all that waits for a chat. */
  abandon(address: Address, cause: Message): void {
    for (const row of this.outbox.store.outbox.due(address)) this.giveUp(row, cause);
  }

  /** What a channel learns of its messages after their `send`. */
  deliveriesOf(channel: string): Deliveries {
    const { outbox } = this;
    const { store } = outbox;
    return {
      arrived: (messageId) => store.db.withoutSync(() => store.outbox.dropSentFile(channel, messageId)),
      failed: (messageId, error) =>
        store.db.transaction(() => {
          const row = store.outbox.takeBack(channel, messageId);
          if (!row) return;
          if (error.failure === "held" && row.attempts + 1 >= TRIES_AT_MOST) this.giveUp(row, error.text);
          else this.record(row, error);
          outbox.emit("due", { channel, chat: row.chat });
        }),
      release(chat) {
        store.outbox.release({ channel, chat });
        outbox.emit("due", { channel, chat });
      },
      held: () => store.outbox.heldChats(channel),
    };
  }

  private giveUp(row: OutboxRow, cause: Message, { avoidsChannel = false } = {}): void {
    const { outbox } = this;
    const { store, log } = outbox;
    store.db.transaction(() => {
      store.outbox.giveUp(row, toStored(cause));
      const files = store.outbox.unsentFileNames(row.id);
      if (row.draftOf !== null || row.kind === "progress" || (!row.markdown && files.length === 0)) return;
      log.warn(`Gave up on a message to ${addressOf(row)}: ${cause}`);
      if (isForOwner(row)) return outbox.passOn(row.markdown, { after: row.channel });
      const account = [
        say.undelivered({ kind: row.kind, address: addressOf(row), cause }),
        row.markdown && asMarkdown(row.markdown),
        files.length > 0 && say.filesNotSent({ names: files.join(", ") }),
      ];
      outbox.passOn(joined(account, "\n\n"), { avoid: avoidsChannel ? row.channel : undefined });
    });
  }
}

const addressOf = (row: OutboxRow): string => formatAddress({ ...row, thread: row.thread ?? undefined });
const isForOwner = ({ kind, passedOn }: OutboxRow): boolean => kind === "alert" || passedOn > 0;

/** It was a preview, and has its last text. */
const isStreamedReply = ({ kind, draftOf, markdown }: OutboxRow): boolean =>
  kind === "reply" && draftOf === null && markdown !== "";
