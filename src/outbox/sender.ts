import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { type Address, formatAddress } from "../../channels/address.ts";
import { type Channel, ChannelError } from "../../channels/contract.ts";
import { pause } from "../base/abort.ts";
import { DAY_MS } from "../base/duration.ts";
import { explainFailure, isStorageFailure } from "../store/database.ts";
import type { OutboxRow } from "../store/outbox.ts";
import { Delivery } from "./delivery.ts";
import { Failures } from "./failures.ts";
import { say } from "./messages.ts";
import type { Outbox } from "./outbox.ts";
import { Paces } from "./pace.ts";

/** Text waits this long for a file that is ahead of it, and then passes. */
const WAIT_FOR_UPLOAD_MS = 2000;
const STORE_RETRY_MS = 5000;
const FINISH_CALL_MS = 800;

interface OpenChannels {
  get(name: string): Promise<Channel | undefined>;
  isRemoved?(name: string): boolean;
}

interface Worker {
  done: Promise<void>;
  nap?: AbortController;
  /** A chat's files go one at a time, beside its text. */
  upload?: { done: Promise<void>; textPassesAt: number };
}

/** Delivers the outbox, with one worker for each chat that has something due, so that a blocked chat delays no other. */
export class Sender {
  private readonly workers = new Map<string, Worker>();
  private readonly paces = new Paces();
  private readonly failures: Failures;
  private readonly calls = new AbortController();
  readonly callSignal = this.calls.signal;

  constructor(
    readonly outbox: Outbox,
    private readonly channels: OpenChannels,
    readonly signal: AbortSignal,
  ) {
    this.failures = new Failures(outbox);
    outbox.on("due", (address) => this.wake(address));
    setMaxListeners(0, this.calls.signal);
    signal.addEventListener("abort", () => {
      setTimeout(() => this.calls.abort(signal.reason), FINISH_CALL_MS).unref();
      for (const { nap } of this.workers.values()) nap?.abort();
    });
  }

  /** Takes up what was left by an earlier process, or stored by another. */
  wakeAll(): void {
    for (const address of this.outbox.store.outbox.dueChats()) this.wake(address);
  }

  /** Resolves when the chat has nothing more due. */
  wake({ channel, chat }: Address): Promise<void> {
    const key = formatAddress({ channel, chat });
    const worker = this.workers.get(key) ?? { done: this.work(key, { channel, chat }) };
    this.workers.set(key, worker);
    worker.nap?.abort();
    return worker.done;
  }

  /** Resolves when no send is under way. */
  async settled(): Promise<void> {
    await Promise.all([...this.workers.values()].map(({ done }) => done));
  }

  private async work(key: string, address: Address): Promise<void> {
    const { channels } = this;
    const { store } = this.outbox;
    // The row may be in a transaction that has not been committed yet.
    await setImmediate();
    const worker = this.workers.get(key) as Worker;
    while (!this.signal.aborted) {
      try {
        const channel = await channels.get(address.channel);
        if (!channel && !worker.upload && channels.isRemoved?.(address.channel))
          this.failures.abandon(address, say.channelRemoved({ channel: address.channel }));
        const next = channel && store.outbox.next(address, !worker.upload);
        if (!next) {
          if (!worker.upload) break;
          await this.nap(worker, DAY_MS);
          continue;
        }
        const waitMs = Math.max(
          next.waitMs,
          next.row.draftOf === null ? 0 : this.paces.of(channel, address).previewWaitMs,
          (worker.upload?.textPassesAt ?? 0) - performance.now(),
        );
        if (waitMs > 0) await this.nap(worker, waitMs);
        else await this.attempt(worker, channel, next.row);
      } catch (error) {
        await this.waitForStore(`Cannot deliver to ${key}`, error);
      }
    }
    if (worker.upload) await worker.upload.done;
    this.workers.delete(key);
  }

  private async nap(worker: Worker, ms: number): Promise<void> {
    worker.nap = new AbortController();
    if (!this.signal.aborted) await pause(ms, worker.nap.signal);
  }

  private async attempt(worker: Worker, channel: Channel, row: OutboxRow): Promise<void> {
    const { signal, record } = this;
    const { store } = this.outbox;
    const pace = this.paces.of(channel, { channel: row.channel, chat: row.chat });
    const delivery = new Delivery(this, channel, row, pace);
    const markShown = (): Promise<void> => record(() => store.outbox.markShown(row));
    const fail = async (error: unknown): Promise<void> => {
      if (isStorageFailure(error)) throw error;
      if (!signal.aborted || error instanceof ChannelError)
        await record(() => this.failures.record(row, error, delivery.lastCall));
    };
    try {
      if (await this.redirectToDirectChat(channel, row)) return;
      const isShown = await delivery.showText();
      // A draft goes behind the other drafts, and a row with more to take down lets other messages by.
      if (row.draftOf !== null) await record(() => store.outbox.setAside(row, Date.now()));
      else if (!isShown) await record(() => store.outbox.setAside(row, Date.now() + channel.gapMs({ chat: row.chat })));
      if (!isShown) return;
      if (store.outbox.unsentFileNames(row.id).length === 0) await markShown();
      else this.upload(worker, delivery.sendFiles().then(markShown, fail));
    } catch (error) {
      await fail(error);
    }
  }

  private upload(worker: Worker, sending: Promise<void>): void {
    const done = sending
      .catch((error: unknown) => this.waitForStore("Cannot send a file", error))
      .finally(() => {
        worker.upload = undefined;
        worker.nap?.abort();
      });
    worker.upload = { done, textPassesAt: performance.now() + WAIT_FOR_UPLOAD_MS };
  }

  private async waitForStore(what: string, error: unknown): Promise<void> {
    this.outbox.log.error(`${what}: ${explainFailure(error)}`);
    await pause(STORE_RETRY_MS, this.signal);
  }

  readonly record = async (write: () => void): Promise<void> => {
    for (;;) {
      try {
        return this.outbox.store.db.withoutSync(write);
      } catch (error) {
        if (!isStorageFailure(error) || this.signal.aborted) throw error;
        await this.waitForStore("Cannot record a delivery", error);
      }
    }
  };

  /** An address may name a person, whose direct chat has another id. */
  private async redirectToDirectChat(channel: Channel, { channel: name, chat }: OutboxRow): Promise<boolean> {
    const { people, store } = this.outbox;
    if (!channel.directChat || !people.roleOf(name, chat)) return false;
    const direct = await channel.directChat(chat, this.signal);
    if (direct === chat) return false;
    people.rememberDirectChat(name, direct, chat);
    store.outbox.redirect({ channel: name, chat }, direct);
    this.wake({ channel: name, chat: direct });
    return true;
  }
}
