// Tencent's iLink bot interface, as its own client (@tencent-weixin/openclaw-weixin 2.4.9) speaks it.

import { randomInt } from "node:crypto";
import { retryAfterMs } from "../../src/base/retry.ts";
import { ChannelError } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import { bearer, isPassingStatus, requestJson } from "../http.ts";
import { say } from "./messages.ts";

export const DEFAULT_ROOT = "https://ilinkai.weixin.qq.com";
const BASE_INFO = { channel_version: "2.4.9", bot_agent: "Limpet/1" };
/** The same version, a byte for each part. */
const APP_HEADERS = { "iLink-App-Id": "bot", "iLink-App-ClientVersion": String(0x02_04_09) };
// Of the refusals that come with HTTP 200, only these have a known meaning.
const BUSY = -1;
export const USED_UP = -2;
const STALE_TOKEN = -14;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** Ids are 64-bit numbers, which `JSON.parse` alone would round. */
const parse = (json: string): unknown =>
  JSON.parse(json.replace(STRING_OR_NUMBER, (token) => (/^\d{16,}$/.test(token) ? `"${token}"` : token)));

export class Api {
  constructor(
    readonly root = DEFAULT_ROOT,
    private readonly token?: string,
  ) {}

  /** A GET if there is no `body`. */
  async call<Result>(path: string, body: object | undefined, signal: AbortSignal): Promise<Partial<Result>> {
    const { root, token } = this;
    const headers = {
      ...APP_HEADERS,
      ...(body && { AuthorizationType: "ilink_bot_token", "X-WECHAT-UIN": btoa(String(randomInt(2 ** 32))) }),
      ...(token && bearer(token)),
    };
    const answer = await requestJson<Result & { ret: number; errcode: number; errmsg: string }>(
      "WeChat",
      `${root}/ilink/bot/${path}`,
      { headers, body: token ? { ...body, base_info: BASE_INFO } : body, parse, signal },
    );
    const { status } = answer;
    const { ret, errcode, errmsg } = answer.body;
    if (status === 401 || ret === STALE_TOKEN || errcode === STALE_TOKEN)
      throw new ChannelError("fatal", say.staleLogin());
    if (status !== 200) throw httpFailure(status, answer.headers, errmsg);
    if (!ret && !errcode) return answer.body;
    const code = Number(ret || errcode);
    const problem = refusedBy("WeChat", errmsg || undefined, code);
    throw new ChannelError(code === BUSY ? "transient" : "permanent", problem).refusedAs(code);
  }
}

export function httpFailure(status: number, headers: Headers, reason?: string): ChannelError {
  const waitMs = retryAfterMs(headers.get("retry-after"));
  const failure = isPassingStatus(status) ? "transient" : "permanent";
  return new ChannelError(failure, refusedBy("WeChat", reason, `HTTP ${status}`), waitMs);
}
