import type { Message } from "../../src/base/messages.ts";
import { retryAfterMs } from "../../src/base/retry.ts";
import { ChannelError, type Failure, type Quote } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import {
  AccessToken,
  type Answer,
  bearer,
  ifRefused,
  isPassingStatus,
  requestJson,
  StaleToken,
  unreachable,
} from "../http.ts";
import { say } from "./messages.ts";
import { type Fetched, parseQuote } from "./parse.ts";

export interface FeishuSettings {
  app_id: string;
  app_secret: string;
  domain: "feishu" | "lark";
  api_url?: string;
}

const ROOTS = { feishu: "https://open.feishu.cn", lark: "https://open.larksuite.com" };
/** The SDK does not connect with any other, and tells only its log. */
const APP_ID = /^cli_[0-9a-f]{16}$/i;
const STALE_TOKEN = [99991661, 99991663];
// Rate limits, a message that is still being sent, and a card that was refused. All come with status 400.
const FAILURES: Record<number, Failure> = {
  99991400: "transient",
  230020: "transient",
  230049: "transient",
  230099: "markup",
};
/** Without the first, a card's text is a plea to upgrade the app. */
const IN_FULL = { card_msg_content_type: "user_card_content", with_sender_name: "true" };
const FIXES: Record<number, Message> = {
  230002: say.groupFix(),
  230006: say.botFix(),
  230013: say.personFix(),
  99991403: say.quotaFix(),
  99991672: say.permissionFix(),
};

export const badCredentials = (): ChannelError => new ChannelError("fatal", say.badKeys());

export interface Envelope {
  code: number;
  msg: string;
}

interface Bot {
  open_id: string;
  app_name: string;
}

function accept<Result>({ status, headers, body }: Answer<Envelope>): Result {
  const { code = status, msg } = body;
  if (code === 0) return body as Result;
  if (STALE_TOKEN.includes(code)) throw new StaleToken("Feishu");
  throw new ChannelError(
    FAILURES[code] ?? (isPassingStatus(status) ? "transient" : "permanent"),
    refusedBy("Feishu", msg, code, FIXES[code]),
    retryAfterMs(headers.get("x-ogw-ratelimit-reset")),
  );
}

/** Feishu's HTTP side, without the SDK, whose calls take no signal. Calls fail only with a `ChannelError`. */
export class FeishuApi {
  readonly root: string;
  readonly #token = new AccessToken(async (signal) => {
    const { app_id, app_secret } = this.settings;
    if (!APP_ID.test(app_id)) throw badCredentials();
    const url = `${this.root}/open-apis/auth/v3/tenant_access_token/internal`;
    const bought = await requestJson<Envelope>("Feishu", url, { body: { app_id, app_secret }, signal })
      .then(accept<{ tenant_access_token: string; expire: number }>)
      .catch(ifRefused(() => Promise.reject(badCredentials())));
    return { token: bought.tenant_access_token, lifeSeconds: bought.expire };
  });

  constructor(private readonly settings: FeishuSettings) {
    this.root = settings.api_url ?? ROOTS[settings.domain];
  }

  /** Resolves to the answer's `data`. */
  async call<Data>(method: string, path: string, signal: AbortSignal, body?: object): Promise<Data> {
    return (await this.#request<{ data: Data }>(method, path, signal, body)).data;
  }

  /** Nothing until a version of the app with a bot is published. */
  async bot(signal: AbortSignal): Promise<Bot | undefined> {
    return (await this.#request<{ bot: Bot }>("GET", "bot/v3/info", signal).catch(ifRefused(() => undefined)))?.bot;
  }

  async message(id: string, signal: AbortSignal): Promise<Quote | undefined> {
    const path = `im/v1/messages/${encodeURIComponent(id)}?${new URLSearchParams(IN_FULL)}`;
    return parseQuote(id, (await this.call<{ items: Fetched[] }>("GET", path, signal)).items, this.settings.app_id);
  }

  /** What a chat or a thread holds after a time, oldest first. It is read backwards, which needs no time range. */
  async history(container_id: string, afterMs: number, signal: AbortSignal): Promise<Fetched[]> {
    const container_id_type = container_id.startsWith("omt_") ? "thread" : "chat";
    const order = { sort_type: "ByCreateTimeDesc", page_size: "50" };
    const query = new URLSearchParams({ container_id, container_id_type, ...order, ...IN_FULL });
    type Page = { items?: Fetched[]; has_more?: boolean; page_token: string };
    for (const missed: Fetched[] = []; ; ) {
      const { items = [], has_more, page_token } = await this.call<Page>("GET", `im/v1/messages?${query}`, signal);
      const later = items.filter(({ create_time }) => Number(create_time) > afterMs);
      missed.push(...later);
      if (!has_more || later.length < items.length) return missed.reverse();
      query.set("page_token", page_token);
    }
  }

  download(path: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    return this.#token.use(signal, async (token) => {
      const headers = bearer(token);
      const response = await fetch(`${this.root}/open-apis/${path}`, { headers, signal }).catch((error) => {
        throw unreachable("Feishu", error);
      });
      if (response.ok && response.body) return response.body;
      const body = Object(await response.json().catch(() => ({})));
      return accept<never>({ status: response.status, headers: response.headers, body });
    });
  }

  #request<Result>(method: string, path: string, signal: AbortSignal, body?: object): Promise<Result> {
    return this.#token.use(signal, async (token) => {
      const call = { method, body, signal, headers: bearer(token) };
      return accept<Result>(await requestJson<Envelope>("Feishu", `${this.root}/open-apis/${path}`, call));
    });
  }
}
