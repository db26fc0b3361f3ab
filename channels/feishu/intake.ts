import { type Message, withFix } from "../../src/base/messages.ts";
import { unseenQuote } from "../content.ts";
import { ChannelError, type Host, type Inbound } from "../contract.ts";
import { unlessUnreadable } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { recentIds } from "../recent.ts";
import type { Connection } from "../socket/connection.ts";
import { Cursors } from "../socket/cursors.ts";
import { watchGaps } from "../socket/gaps.ts";
import { type Arrival, Lanes } from "../socket/lanes.ts";
import type { FeishuApi } from "./api.ts";
import { say } from "./messages.ts";
import { eventOf, type MessageEvent, parseMessage } from "./parse.ts";

/** Feishu repeats an event that is not acknowledged within three seconds. */
const NAME_DEADLINE_MS = 2500;
/** A quote is worth such a repeat, which the gateway drops. */
const QUOTE_DEADLINE_MS = 15_000;
const REPEATED_FOR_MS = 6 * 3_600_000;
const REMEMBERED_LANES = 30;

/** Names a chat or a thread, and its kind of chat, which the history does not tell. */
const laneOf = (chatType: string, container: string): string => `${chatType}:${container}`;
const laneOfMessage = ({ message }: MessageEvent): string =>
  laneOf(message.chat_type, (message.root_id && message.thread_id) || message.chat_id);

/** Stores one connection's messages, each after what its chat's history holds from before. */
export class Intake {
  readonly #names = new Map<string, string>();
  readonly #cursors: Cursors;
  readonly #lanes: Lanes;
  readonly #recent: ReturnType<typeof recentIds>;
  #gap?: Message;

  constructor(
    private readonly api: FeishuApi,
    private readonly host: Host,
    private readonly connection: Connection,
    private botId: string | undefined,
  ) {
    this.#cursors = new Cursors(host.state, BigInt);
    this.#lanes = new Lanes(connection, this.#cursors, (lane) => this.#readMissed(lane), host.log);
    this.#recent = recentIds(host.state, "lanes", REMEMBERED_LANES);
  }

  /** Call once connected, so that nothing falls between the history and the events. */
  catchUp(): void {
    const tell = (gap: Message) => {
      this.#gap = gap;
    };
    watchGaps(this.host, this.connection.signal, { keptMs: REPEATED_FOR_MS, tell });
    this.#lanes.catchUp(this.#recent.all());
    this.#lanes.allListed();
  }

  /** Resolves once the message is stored. If it cannot be, the connection fails instead. */
  take(event: MessageEvent): Promise<void> {
    const lane = laneOfMessage(event);
    const { mark, store } = this.#arrivalOf(lane, event);
    return new Promise((resolve) => this.#lanes.push(lane, { mark, store: async () => resolve(await store()) }));
  }

  async *#readMissed(lane: string): AsyncIterable<Arrival> {
    if (!this.#recent.all().includes(lane)) return;
    const [chatType = "", container = ""] = lane.split(":");
    const missed = await this.api.history(container, Number(this.#cursors.of(lane)), this.connection.signal).catch(
      ifRefused((refusal) => {
        const fix = say.historyFix();
        if (this.#gap) this.host.warn(withFix(this.#gap, chatType === "p2p" ? refusal.text : fix));
        throw refusal;
      }),
    );
    for (const event of missed.filter(({ deleted }) => !deleted).map((message) => eventOf(message, chatType))) {
      const own = laneOfMessage(event);
      // A thread that is followed has a cursor of its own.
      if (own === lane || !this.#recent.all().includes(own)) yield this.#arrivalOf(lane, event);
    }
  }

  /** Its look-ups start at once, beside those of the messages before it. */
  #arrivalOf(lane: string, event: MessageEvent): Arrival {
    const { chat_type, thread_id, create_time } = event.message;
    const reading = this.#read(event);
    reading.catch(() => undefined);
    const store = async () => {
      const inbound = await reading;
      if (!inbound) return;
      this.host.receive(inbound);
      if (!inbound.addressed || !this.host.knows(inbound.sender.id)) return;
      this.#recent.add(lane);
      if (thread_id) this.#recent.add(laneOf(chat_type, thread_id));
    };
    return { mark: { stream: lane, position: BigInt(create_time) }, store };
  }

  async #read(event: MessageEvent): Promise<Inbound | undefined> {
    const { mentions = [], thread_id, parent_id } = event.message;
    // The connection may be older than the app's first version.
    if (mentions.length > 0) this.botId ??= (await this.api.bot(this.connection.signal))?.open_id;
    if (mentions.length > 0 && !this.botId) throw new ChannelError("transient", say.botUnnamed());
    const inbound = unlessUnreadable(this.host, () => parseMessage(event, this.botId));
    if (!inbound || (inbound.direct && !this.host.knows(inbound.sender.id))) return inbound;
    // In a thread, every message names the first as its parent.
    return this.complete(inbound, thread_id ? undefined : parent_id);
  }

  /** Adds what an event lacks. A message is worth more than its quote, so a look-up may fail. */
  async complete(inbound: Inbound, quotedId?: string): Promise<Inbound> {
    const signal = AbortSignal.timeout(QUOTE_DEADLINE_MS);
    const fetchMessage = (id: string) => this.api.message(id, signal).catch(() => undefined);
    const { id } = inbound.sender;
    const [name, replyTo, whole] = await Promise.all([
      this.#nameOf(id, AbortSignal.timeout(NAME_DEADLINE_MS)).catch(() => id),
      quotedId ? fetchMessage(quotedId).then((quote) => quote ?? unseenQuote(quotedId)) : undefined,
      // An event has neither the parts of a merged forward nor all of a card.
      inbound.forwarded ? fetchMessage(inbound.id) : undefined,
    ]);
    const addressed = inbound.addressed || replyTo?.fromBot === true;
    return { ...inbound, sender: { id, name }, text: whole?.text ?? inbound.text, replyTo, addressed };
  }

  async #nameOf(id: string, signal: AbortSignal): Promise<string> {
    const ask = async () =>
      (await this.api.call<{ user: { name?: string } }>("GET", `contact/v3/users/${id}`, signal)).user.name;
    const name = this.#names.get(id) ?? (await ask().catch(ifRefused(() => id))) ?? id;
    this.#names.set(id, name);
    return name;
  }
}
