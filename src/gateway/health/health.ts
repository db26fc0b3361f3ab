import { randomBytes, randomUUID } from "node:crypto";
import { ConfigError, UserError } from "../../base/errors.ts";
import { asProse, fromStored, type Message, masked, type Reader, toMarkdown } from "../../base/messages.ts";
import { isRecent } from "../../base/time.ts";
import { ModelError, type ModelFailure } from "../../models/types.ts";
import { explainFailure, failureText, isDiskFull, isStorageFailure } from "../../store/database.ts";
import type { Origin } from "../../store/origin.ts";
import type { Channels } from "../channels.ts";
import type { Core, Trouble } from "../core.ts";
import { say } from "./messages.ts";
import { Reserve } from "./reserve.ts";

const LOOK_EVERY_MS = 60_000;
/** A shorter outage is ordinary. It is longer than any backoff, so a failure that lasts is met again within it. */
const PATIENCE_MS = 120_000;
/** A trouble is news again once it has been away this long, which a restart or a flapping line is not. */
const NEWS_AFTER_MS = 3_600_000;
const FAILED_TURNS_AT_MOST = 3;
/** An outage or a refusal is the provider's. These are for the owner to fix. */
const OWN_MODEL_FAILURES: ModelFailure[] = ["unset", "auth", "credit", "unknown-model"];

interface CoreTrouble extends Trouble {
  /** The channel that it is about, and so no way to tell of it. */
  channel?: string;
  /** The owner has heard of it already, or there is no owner. */
  isQuiet?: boolean;
}

/** Whether the gateway is doing its job. It tells the owner once of each trouble. */
export class Health {
  private readonly reserve: Reserve;
  /** Damage may show only in what a message writes, so a good test write clears only the failure of a test write. */
  private storeFailure?: { problem: Message; atMs: number; isTestWrite?: boolean };
  private failedTurns: { turns: number; problem: Message } | undefined;
  /** When each trouble was last seen, by its key. The store has it too, where that can be written. */
  private readonly seenMs = new Map<string, number>();

  constructor(
    private readonly core: Core,
    private readonly channels: Channels,
    private readonly signal: AbortSignal,
  ) {
    this.reserve = new Reserve(core.settings.home.root);
    signal.addEventListener("abort", () => void this.reserve.close());
  }

  watch(): void {
    const timer = setInterval(() => void this.look(), LOOK_EVERY_MS).unref();
    this.signal.addEventListener("abort", () => clearInterval(timer));
    void this.reserve.adjust();
  }

  /** What is wrong now. It tries a write, so it does not wait for a message to be the first that fails. */
  async check(): Promise<Trouble[]> {
    const { db, state } = this.core.store;
    await this.reserve.adjust();
    try {
      db.withoutSync(() => state.set("health checked", randomUUID()));
      if (this.storeFailure?.isTestWrite) this.storeFailure = undefined;
    } catch (error) {
      const hasFailedMessage = this.storeFailure && !this.storeFailure.isTestWrite;
      await this.failed(error);
      if (this.storeFailure && !hasFailedMessage) this.storeFailure.isTestWrite = true;
    }
    return this.troubles().map(({ area, text }) => ({ area, text }));
  }

  /** A message has been stored. */
  stored(): void {
    this.storeFailure = undefined;
  }

  answered(): void {
    this.stored();
    this.failedTurns = undefined;
  }

  /** Counts what went wrong with a message, if that is our own fault. A full disk is news for its `chat` too. */
  async failed(error: unknown, chat?: Origin): Promise<void> {
    if (isDiskFull(error) && !this.reserve.isSpent) {
      await this.reserve.adjust({ hasFailed: true });
      const [owner] = this.core.people.ownerAddresses();
      const isOwners = chat?.direct && owner?.channel === chat.channel && owner.chat === chat.sender;
      if (chat && !isOwners)
        this.tryStore(() => this.core.outbox.post({ to: chat, kind: "notice", markdown: say.diskFull() }));
    } else if (isStorageFailure(error)) this.storeFailure = { problem: failureText(error), atMs: Date.now() };
    else if (isOurFault(error))
      this.failedTurns = { turns: (this.failedTurns?.turns ?? 0) + 1, problem: failureText(error) };
    else return;
    await this.look();
  }

  /** Tells the owner of what is new. It never rejects. */
  async look(): Promise<void> {
    const { store, outbox, log } = this.core;
    if (!this.signal.aborted) await this.reserve.adjust();
    if (this.signal.aborted) return;
    for (const { area, text, channel, isQuiet } of this.troubles()) {
      const key = `trouble ${channel ?? area}`;
      if (!this.seenMs.has(key)) this.tryStore(() => this.seenMs.set(key, Number(store.state.get(key) ?? 0)));
      const isNews = !isRecent(this.seenMs.get(key) ?? 0, NEWS_AFTER_MS);
      this.seenMs.set(key, Date.now());
      this.tryStore(() => store.db.withoutSync(() => store.state.set(key, String(Date.now()))));
      if (!isNews || isQuiet) continue;
      log.error(`Unhealthy (${area}): ${text}`);
      const needsOtherWay = area === "storage" && this.storeFailure !== undefined;
      if (needsOtherWay || !this.tryStore(() => outbox.notifyOwner(text, channel))) await this.tellDirectly(text);
    }
  }

  private troubles(): CoreTrouble[] {
    const { settings, people, extensions } = this.core;
    const troubles: CoreTrouble[] = [];
    const add = (more: () => CoreTrouble[]): void => {
      try {
        troubles.push(...more());
      } catch (error) {
        if (isStorageFailure(error)) this.storeFailure = { problem: failureText(error), atMs: Date.now() };
        else this.core.log.error({ err: error }, "A health check failed");
      }
    };
    add(() => this.deliveryTroubles());
    for (const each of extensions.all) add(() => each.health?.() ?? []);

    if (this.storeFailure && !isRecent(this.storeFailure.atMs, PATIENCE_MS)) this.storeFailure = undefined;
    if (this.storeFailure) troubles.unshift({ area: "storage", text: say.cannotStore(this.storeFailure) });
    else if (this.reserve.isSpent) troubles.unshift({ area: "storage", text: say.diskFull() });
    if (settings.channelsOn.length > 0 && people.ownerAddresses().length === 0)
      troubles.push({ area: "owner", text: say.noOwner(), isQuiet: true });
    if (this.failedTurns && this.failedTurns.turns >= FAILED_TURNS_AT_MOST)
      troubles.push({ area: "turns", text: say.turnsFail(this.failedTurns) });
    return troubles.map((each) => ({ ...each, text: masked(each.text, settings.secrets.mask) }));
  }

  private deliveryTroubles(): CoreTrouble[] {
    const stuck = this.core.store.outbox.stuckSince(Date.now() - PATIENCE_MS);
    return this.channels.status().flatMap(({ name: channel, state, sinceMs, problem = "" }) => {
      const downMs = state === "connected" ? 0 : Date.now() - sinceMs;
      const about = { area: "delivery", channel, isQuiet: state === "failed" };
      if (state === "failed" || downMs > PATIENCE_MS)
        return { ...about, text: say.channelDown({ channel, problem: asProse(problem) }) };
      const error = stuck.find((each) => each.channel === channel)?.error;
      return error ? { ...about, text: say.cannotSend({ channel, problem: fromStored(error) }) } : [];
    });
  }

  private tryStore(work: () => unknown): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.core.log.debug(explainFailure(error));
      return false;
    }
  }

  /** A person's own language is in the store, which may not even be readable. */
  private readerAt(channel: string, sender: string): Reader {
    try {
      return this.core.people.readers.at({ channel, chat: sender, sender });
    } catch {
      return { language: this.core.settings.config.language ?? "en" };
    }
  }

  /** The one message that passes the outbox by, since the outbox is in the store. */
  private async tellDirectly(text: Message): Promise<void> {
    const { people, log } = this.core;
    for (const { channel: name, chat: person } of people.ownerAddresses())
      try {
        const channel = await this.channels.get(name);
        const [chunk] = channel?.render(toMarkdown(text, this.readerAt(name, person))) ?? [];
        if (!channel || !chunk) continue;
        const chat = (await channel.directChat?.(person, this.signal)) ?? person;
        const key = randomBytes(12).toString("hex");
        return void (await channel.send({ chat }, { kind: "alert", chunk, asPlain: false, key }, this.signal));
      } catch (error) {
        log.warn(`Could not tell the owner on ${name}: ${explainFailure(error)}`);
      }
  }
}

const isOurFault = (error: unknown): boolean =>
  error instanceof ModelError
    ? OWN_MODEL_FAILURES.includes(error.failure)
    : error instanceof ConfigError || (error instanceof Error && !(error instanceof UserError));
