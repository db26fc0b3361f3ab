import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import { type Address, formatAddress } from "../../channels/address.ts";
import { type Channel, ChannelError } from "../../channels/contract.ts";
import type { People } from "../access/people.ts";
import { pause } from "../base/abort.ts";
import { DAY_MS } from "../base/duration.ts";
import { messageOf } from "../base/errors.ts";
import { explainFailure, isStorageFailure } from "../store/database.ts";
import type { OutboxRow } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { Delivery } from "./delivery.ts";
import type { Outbox } from "./outbox.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 60_000;
const GIVE_UP_AFTER_MS = 3 * DAY_MS;
const STORE_RETRY_MS = 5000;
const FINISH_CALL_MS = 800;

interface SenderParts {
  store: Store;
  log: Logger;
  outbox: Outbox;
  people: People;
  channels: { get(name: string): Promise<Channel | undefined> };
}

/** Delivers the outbox, with one worker for each chat that has something due, so that a blocked chat delays no other. */
export class Sender {
  private readonly workers = new Map<string, { done: Promise<void>; nap?: AbortController }>();
  private readonly calls = new AbortController();

  constructor(
    private readonly parts: SenderParts,
    private readonly signal: AbortSignal,
  ) {
    parts.outbox.on("due", (address) => this.wake(address));
    setMaxListeners(0, this.calls.signal);
    signal.addEventListener("abort", () => {
      setTimeout(() => this.calls.abort(signal.reason), FINISH_CALL_MS).unref();
      for (const { nap } of this.workers.values()) nap?.abort();
    });
  }

  /** Takes up what was left by an earlier process, or stored by another. */
  wakeAll(): void {
    for (const address of this.parts.store.outbox.dueChats()) this.wake(address);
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
    const { store, channels, log } = this.parts;
    // The row may be in a transaction that has not been committed yet.
    await setImmediate();
    while (!this.signal.aborted) {
      try {
        const channel = await channels.get(address.channel);
        const row = store.outbox.nextDue(address);
        if (!channel || !row) break;
        const waitMs = store.outbox.blockedUntilMs(address) - Date.now();
        if (waitMs > 0) await this.nap(key, waitMs);
        else await this.attempt(channel, row);
      } catch (error) {
        log.error(`Cannot deliver to ${key}: ${explainFailure(error)}`);
        await pause(STORE_RETRY_MS, this.signal);
      }
    }
    this.workers.delete(key);
  }

  private async nap(key: string, ms: number): Promise<void> {
    const nap = new AbortController();
    Object.assign(this.workers.get(key) ?? {}, { nap });
    await pause(Math.min(ms, DAY_MS), nap.signal);
  }

  private async attempt(channel: Channel, row: OutboxRow): Promise<void> {
    const { signal, record } = this;
    const { store } = this.parts;
    try {
      if (await this.redirectToDirectChat(channel, row)) return;
      await new Delivery({ store, signal, callSignal: this.calls.signal, record }, channel, row).complete();
    } catch (error) {
      if (isStorageFailure(error)) throw error;
      if (!signal.aborted || error instanceof ChannelError) await record(() => this.recordFailure(row, error));
    }
  }

  private readonly record = async (write: () => void): Promise<void> => {
    for (;;) {
      try {
        return this.parts.store.db.withoutSync(write);
      } catch (error) {
        if (!isStorageFailure(error) || this.signal.aborted) throw error;
        this.parts.log.error(`Cannot record a delivery: ${explainFailure(error)}`);
        await pause(STORE_RETRY_MS, this.signal);
      }
    }
  };

  /** An address may name a person, whose direct chat has another id. */
  private async redirectToDirectChat(channel: Channel, { channel: name, chat }: OutboxRow): Promise<boolean> {
    const { people, store } = this.parts;
    if (!channel.directChat || !people.roleOf(name, chat)) return false;
    const direct = await channel.directChat(chat, this.signal);
    if (direct === chat) return false;
    people.rememberDirectChat(name, direct, chat);
    store.outbox.redirect({ channel: name, chat }, direct);
    this.wake({ channel: name, chat: direct });
    return true;
  }

  private recordFailure(row: OutboxRow, error: unknown): void {
    const { store, outbox, log } = this.parts;
    const { failure, retryAfterMs } = error instanceof ChannelError ? error : new ChannelError("transient", "");
    const where = formatAddress({ ...row, thread: row.thread ?? undefined });
    const cause = messageOf(error);
    // A reply can wait for its channel to be mended, but an alert has other ways to the owner.
    const mayPass = failure === "transient" || (failure === "fatal" && row.kind !== "alert");
    if (mayPass && Date.now() - row.createdMs < GIVE_UP_AFTER_MS) {
      const waitMs = retryAfterMs || Math.min(FIRST_RETRY_MS * 2 ** row.attempts, LONGEST_RETRY_MS);
      store.outbox.postpone(row.id, cause, Date.now() + waitMs);
      log.debug(`A message to ${where} waits ${waitMs} ms: ${cause}`);
      return;
    }
    store.outbox.giveUp(row, cause);
    if (row.draftOf !== null || row.kind === "progress") return;
    log.warn(`Gave up on a message to ${where}: ${cause}`);
    if (row.kind === "alert") outbox.passOn(row);
    else outbox.notifyOwner(`A ${row.kind} could not be delivered to ${where}: ${cause}`);
  }
}
