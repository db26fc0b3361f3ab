import { ChannelError, type Host, type Inbound } from "../contract.ts";
import { ifRefused, requestJson } from "../http.ts";
import type { Connection } from "../socket/connection.ts";
import { badCredentials, type Envelope, type FeishuApi, type FeishuSettings } from "./api.ts";
import { type Fetched, type MessageEvent, type PressEvent, parseMessage, parsePress, withQuote } from "./parse.ts";

/** Feishu repeats an event that is not acknowledged within three seconds. */
const LOOK_UP_DEADLINE_MS = 2500;
const HANDSHAKE_DEADLINE_MS = 30_000;
const PONG_DEADLINE_SECONDS = 30;
const BAD_CREDENTIALS = [403, 514];

/** The little that is used of the SDK, whose own types run to 320,000 lines. */
export interface Sdk {
  WSClient: new (options: object) => { start(options: object): Promise<void>; close(options: object): void };
  EventDispatcher: new (options: object) => { register(handlers: object): object };
}

type Endpoint = Envelope & { data: { URL: string; ClientConfig: object } };

/** Takes events from the long connection, which the SDK keeps. It acknowledges one when its handler has resolved. */
export class Receiver {
  readonly #names = new Map<string, string>();
  #tail: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: FeishuSettings,
    private readonly api: FeishuApi,
    private readonly host: Host,
  ) {}

  async connect({ signal, fail }: Connection): Promise<void> {
    const { settings, api, host } = this;
    const sdk = await host.importExtra<Sdk>("feishu");
    const bot = await api.bot(signal);
    signal.throwIfAborted();
    // The SDK's other levels hold whole messages.
    const [drop, note] = [() => {}, (...parts: unknown[]) => host.log.debug(parts.flat().join(" "))];
    const logger = { trace: drop, debug: drop, info: drop, warn: note, error: note };
    const lost = () => fail(new ChannelError("transient", "The connection to Feishu was lost."));
    const client = new sdk.WSClient({
      appId: settings.app_id,
      appSecret: settings.app_secret,
      domain: api.root,
      logger,
      httpInstance: { request: (call: { url: string; data: object }) => findEndpoint(call, { signal, fail }) },
      handshakeTimeoutMs: HANDSHAKE_DEADLINE_MS,
      wsConfig: { pingTimeout: PONG_DEADLINE_SECONDS },
      onReady: () => host.connected(),
      onReconnecting: lost,
      onError: lost,
    });
    // Not from inside a callback of the SDK's, after which it would set a timer again.
    signal.addEventListener("abort", () => queueMicrotask(() => client.close({ force: true })));
    const eventDispatcher = new sdk.EventDispatcher({ logger }).register({
      "im.message.receive_v1": (event: MessageEvent) => {
        // In a thread, every message names the first as its parent.
        const quotedId = event.message.thread_id ? undefined : event.message.parent_id;
        return this.#store(parseMessage(event, bot), quotedId);
      },
      "card.action.trigger": (event: PressEvent) => this.#store(parsePress(event)).then(() => ({})),
    });
    await client.start({ eventDispatcher });
  }

  /** Look-ups run side by side, and messages are stored in the order in which they came. */
  async #store(inbound: Inbound | undefined, quotedId?: string): Promise<void> {
    if (!inbound) return;
    const isWanted = !inbound.direct || this.host.knows(inbound.sender.id);
    const completed = isWanted ? this.#complete(inbound, quotedId) : inbound;
    const stored = this.#tail.then(async () => this.host.receive(await completed));
    this.#tail = stored.catch((error: Error) =>
      this.host.warn(`A message was left for Feishu to repeat: ${error.message}`),
    );
    await stored;
  }

  /** Adds what an event lacks. A message is worth more than its quote, so a look-up may fail. */
  async #complete(inbound: Inbound, quotedId?: string): Promise<Inbound> {
    const signal = AbortSignal.timeout(LOOK_UP_DEADLINE_MS);
    const { id } = inbound.sender;
    const [name, whole] = await Promise.all([
      this.#nameOf(id, signal).catch(() => id),
      quotedId ? this.#quote(inbound, quotedId, signal).catch(() => inbound) : inbound,
    ]);
    return { ...whole, sender: { id, name } };
  }

  async #quote(inbound: Inbound, id: string, signal: AbortSignal): Promise<Inbound> {
    // Without the parameter, a card's text is a plea to upgrade the app.
    const path = `im/v1/messages/${id}?card_msg_content_type=user_card_content`;
    const [quoted] = (await this.api.call<{ items: Fetched[] }>("GET", path, signal)).items;
    return quoted ? withQuote(inbound, quoted, this.settings.app_id) : inbound;
  }

  async #nameOf(id: string, signal: AbortSignal): Promise<string> {
    const ask = async () =>
      (await this.api.call<{ user: { name?: string } }>("GET", `contact/v3/users/${id}`, signal)).user.name;
    const name = this.#names.get(id) ?? (await ask().catch(ifRefused(() => id))) ?? id;
    this.#names.set(id, name);
    return name;
  }
}

/** Makes the SDK's one request, whose failure it would otherwise keep to itself. Retrying is the gateway's. */
async function findEndpoint(
  { url, data }: { url: string; data: object },
  { signal, fail }: Connection,
): Promise<object> {
  try {
    const { status, body } = await requestJson<Endpoint>("Feishu", url, { body: data, signal });
    const { code = status, msg = "no reason given" } = body;
    if (body.code && BAD_CREDENTIALS.includes(body.code)) throw badCredentials();
    if (code !== 0) throw new ChannelError("transient", `Feishu refused the long connection: ${msg} (${code}).`);
    return {
      code,
      data: { ...body.data, ClientConfig: { ...body.data?.ClientConfig, ReconnectCount: 0, ReconnectNonce: 0 } },
    };
  } catch (error) {
    fail(error);
    throw error;
  }
}
