import { retryAfterMs } from "../../src/base/retry.ts";
import { ChannelError } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import { bearer, ifRefused, isPassingStatus, requestFile, requestJson } from "../http.ts";
import { say } from "./messages.ts";

export interface MatrixSettings {
  homeserver: string;
  token: string;
  api_url?: string;
}

/** The server vouches for all but `content`, which is whatever its sender chose. */
export interface RoomEvent {
  type: string;
  event_id: string;
  sender: string;
  origin_server_ts: number;
  state_key?: string;
  content: Record<string, unknown>;
  unsigned?: {
    prev_content?: Record<string, unknown>;
    redacted_because?: object;
    "m.relations"?: { "m.replace"?: Partial<RoomEvent> };
  };
}

/** A path in the client-server API, with each value escaped. */
export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  `client/v3/${String.raw(parts, ...values.map((value) => encodeURIComponent(value.toWellFormed())))}`;

/** Nobody is notified by a message that says it mentions nobody, whatever its text. */
export const NO_MENTIONS = { "m.mentions": {} };

export class MatrixApi {
  #me?: string;

  constructor(private readonly settings: MatrixSettings) {}

  async call<Body>(method: string, route: string, body: object | undefined, signal: AbortSignal): Promise<Body> {
    const call = { method, body, headers: bearer(this.settings.token), signal };
    type Failure = { errcode: string; error: string; retry_after_ms: number };
    const { status, headers, body: answer } = await requestJson<Failure>("Matrix", this.#url(route), call);
    if (status === 200) return answer as Body;
    if (status === 401) throw new ChannelError("fatal", say.badToken());
    throw new ChannelError(
      isPassingStatus(status) ? "transient" : "permanent",
      refusedBy("Matrix", answer.error, answer.errcode ?? status),
      retryAfterMs(headers.get("retry-after")) ?? answer.retry_after_ms,
    ).refusedAs(status);
  }

  get<Body>(route: string, signal: AbortSignal, query: Record<string, string | undefined> = {}): Promise<Body> {
    const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
    return this.call("GET", given.length > 0 ? `${route}?${new URLSearchParams(given)}` : route, undefined, signal);
  }

  /** The bot's own id. */
  async me(signal: AbortSignal): Promise<string> {
    this.#me ??= (await this.get<{ user_id: string }>(path`account/whoami`, signal)).user_id;
    return this.#me;
  }

  /** Undefined if there is none that the bot may see. */
  event(room: string, id: string, signal: AbortSignal): Promise<RoomEvent | undefined> {
    return this.get<RoomEvent>(path`rooms/${room}/event/${id}`, signal).catch(ifRefused(() => undefined));
  }

  /** A transaction that the server has seen makes no second event, and resolves to the id of the first. */
  async send(room: string, transaction: string, content: object, signal: AbortSignal): Promise<string> {
    const route = path`rooms/${room}/send/m.room.message/${transaction}`;
    return (await this.call<{ event_id: string }>("PUT", route, { ...content, ...NO_MENTIONS }, signal)).event_id;
  }

  async upload(name: string, file: Blob, signal: AbortSignal): Promise<string> {
    const route = `media/v3/upload?${new URLSearchParams({ filename: name })}`;
    return (await this.call<{ content_uri: string }>("POST", route, file, signal)).content_uri;
  }

  /** Always from the bot's own homeserver, which fetches what others hold. */
  async download(uri: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const url = this.#url(uri.replace("mxc://", "client/v1/media/download/"));
    return (await requestFile("Matrix", url, signal, this.settings.token)).body;
  }

  #url(route: string): string {
    const root = this.settings.api_url ?? this.settings.homeserver;
    if (!/^https?:\/\//i.test(root) || !URL.canParse(root)) throw new ChannelError("fatal", say.badHomeserver());
    return `${root.replace(/\/+$/, "")}/_matrix/${route}`;
  }
}
