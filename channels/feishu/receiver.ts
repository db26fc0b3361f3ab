import { ChannelError, type Host } from "../contract.ts";
import { requestJson } from "../http.ts";
import { say as common } from "../messages.ts";
import type { Connection } from "../socket/connection.ts";
import { badCredentials, type Envelope, type FeishuApi, type FeishuSettings } from "./api.ts";
import { Intake } from "./intake.ts";
import { say } from "./messages.ts";
import { type MessageEvent, type PressEvent, parsePress } from "./parse.ts";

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
export async function receive(
  settings: FeishuSettings,
  api: FeishuApi,
  host: Host,
  connection: Connection,
): Promise<void> {
  const { signal, fail } = connection;
  const sdk = await host.importExtra<Sdk>("feishu");
  // A new app has no bot yet, and its console offers the long connection only while one is open.
  const intake = new Intake(api, host, connection, (await api.bot(signal))?.open_id);
  signal.throwIfAborted();
  // The SDK's other levels hold whole messages.
  const [drop, note] = [() => {}, (...parts: unknown[]) => host.log.debug(parts.flat().join(" "))];
  const logger = { trace: drop, debug: drop, info: drop, warn: note, error: note };
  const lost = () => fail(new ChannelError("transient", say.lost()));
  const client = new sdk.WSClient({
    appId: settings.app_id,
    appSecret: settings.app_secret,
    domain: api.root,
    logger,
    httpInstance: { request: (call: { url: string; data: object }) => findEndpoint(call, { signal, fail }) },
    handshakeTimeoutMs: HANDSHAKE_DEADLINE_MS,
    wsConfig: { pingTimeout: PONG_DEADLINE_SECONDS },
    onReady() {
      host.connected();
      intake.catchUp();
    },
    onReconnecting: lost,
    onError: lost,
  });
  // Not from inside a callback of the SDK's, after which it would set a timer again.
  signal.addEventListener("abort", () => queueMicrotask(() => client.close({ force: true })));
  const eventDispatcher = new sdk.EventDispatcher({ logger }).register({
    "im.message.receive_v1": (event: MessageEvent) => intake.take(event),
    async "card.action.trigger"(event: PressEvent) {
      const inbound = parsePress(event);
      if (inbound) host.receive(await intake.complete(inbound));
      return {};
    },
  });
  await client.start({ eventDispatcher });
}

/** Makes the SDK's one request, whose failure it would otherwise keep to itself. Retrying is the gateway's. */
async function findEndpoint(
  { url, data }: { url: string; data: object },
  { signal, fail }: Connection,
): Promise<object> {
  try {
    const { status, body } = await requestJson<Endpoint>("Feishu", url, { body: data, signal });
    const { code = status, msg = common.noReason() } = body;
    if (body.code && BAD_CREDENTIALS.includes(body.code)) throw badCredentials();
    if (code !== 0) throw new ChannelError("transient", say.connectionRefused({ reason: msg, code }));
    return {
      code,
      data: { ...body.data, ClientConfig: { ...body.data?.ClientConfig, ReconnectCount: 0, ReconnectNonce: 0 } },
    };
  } catch (error) {
    fail(error);
    throw error;
  }
}
