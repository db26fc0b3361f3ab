import type { Message } from "../../src/base/messages.ts";
import { retryAfterMs } from "../../src/base/retry.ts";
import { ChannelError } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import { AccessToken, isPassingStatus, requestJson, StaleToken } from "../http.ts";
import { say } from "./messages.ts";

export interface DingTalkSettings {
  client_id: string;
  client_secret: string;
  api_url?: string;
}

export const MESSAGE_TOPIC = "/v1.0/im/bot/messages/get";

// The newer API names its errors. Webhooks and uploads number theirs, and give them with status 200.
const STALE_TOKEN = /^(InvalidAuthentication|invalidParameter\.token\.invalid|token\.notExisted|40014|42001)$/;
/** The app lacks the permission for a call. */
export const DENIED = /AccessTokenPermissionDenied/;
const PASSING = /QpsLimit|too\.?fast|^(-1|90018|130101|410100)$/i;
const FIXES: [RegExp, Message][] = [
  [DENIED, say.permissionFix()],
  [/ApiCountLimitForOrg/, say.quotaFix()],
  [/robotCode|^robot\./, say.robotFix()],
];

interface Refusal {
  code: string;
  message: string;
  errcode: number;
  errmsg: string;
}

async function post<Result>(url: string, body: object, signal: AbortSignal, headers = {}): Promise<Result> {
  const answer = await requestJson<Refusal>("DingTalk", url, { body, headers, signal });
  const { status, body: refusal } = answer;
  if (status < 300 && !refusal.errcode) return answer.body as Result;
  const code = String(refusal.code ?? refusal.errcode ?? status);
  if (code === "invalidClientIdOrSecret") throw new ChannelError("fatal", say.badKeys());
  if (STALE_TOKEN.test(code)) throw new StaleToken("DingTalk");
  const fix = FIXES.find(([codes]) => codes.test(code))?.[1];
  throw new ChannelError(
    isPassingStatus(status) || PASSING.test(code) ? "transient" : "permanent",
    refusedBy("DingTalk", refusal.message ?? refusal.errmsg, code, fix),
    retryAfterMs(answer.headers.get("retry-after")),
  ).refusedAs(code);
}

/** DingTalk's HTTP side, for one app. Calls fail only with a `ChannelError`. */
export class DingTalkApi {
  readonly #token = new AccessToken(async (signal) => {
    const { client_id: appKey, client_secret: appSecret } = this.settings;
    const url = this.#url("/v1.0/oauth2/accessToken");
    const bought = await post<{ accessToken: string; expireIn: number }>(url, { appKey, appSecret }, signal);
    return { token: bought.accessToken, lifeSeconds: bought.expireIn };
  });

  constructor(private readonly settings: DingTalkSettings) {}

  /** An address that can be dialled once. */
  async streamUrl(signal: AbortSignal): Promise<string> {
    // This is the call that tells wrong keys from other refusals.
    await this.#token.get(signal);
    const { client_id: clientId, client_secret: clientSecret } = this.settings;
    const body = { clientId, clientSecret, subscriptions: [{ type: "CALLBACK", topic: MESSAGE_TOPIC }] };
    const url = this.#url("/v1.0/gateway/connections/open");
    const { endpoint, ticket } = await post<{ endpoint: string; ticket: string }>(url, body, signal);
    return `${endpoint}?ticket=${encodeURIComponent(ticket)}`;
  }

  robot<Result>(path: string, fields: object, signal: AbortSignal): Promise<Result> {
    const body = { robotCode: this.settings.client_id, ...fields };
    return this.#token.use(signal, (token) =>
      post<Result>(this.#url(`/v1.0/robot/${path}`), body, signal, { "x-acs-dingtalk-access-token": token }),
    );
  }

  async webhook(url: string, message: object, signal: AbortSignal): Promise<void> {
    await post(url, message, signal);
  }

  /** Resolves to the media id. */
  upload(type: "image" | "file", file: File, signal: AbortSignal): Promise<string> {
    const form = new FormData();
    form.set("type", type);
    form.set("media", file);
    return this.#token.use(signal, async (token) => {
      const url = this.#url(`/media/upload?access_token=${encodeURIComponent(token)}`, "https://oapi.dingtalk.com");
      return (await post<{ media_id: string }>(url, form, signal)).media_id;
    });
  }

  #url(path: string, root = "https://api.dingtalk.com"): string {
    return (this.settings.api_url ?? root) + path;
  }
}
