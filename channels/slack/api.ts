import { type Logger, LogLevel, webApi } from "@slack/bolt";
import { withDeadline } from "../../src/base/abort.ts";
import { ExplainedError } from "../../src/base/errors.ts";
import { type Message, withFix } from "../../src/base/messages.ts";
import { untimedFetch } from "../../src/base/proxy.ts";
import { ChannelError, type Host } from "../contract.ts";
import { isPassingStatus, tooSlow } from "../http.ts";
import { say } from "./messages.ts";

export interface SlackSettings {
  token: string;
  app_token: string;
  api_url?: string;
  owners?: string[];
  guests?: string[];
}

const CALL_MS = 30_000;

const TOKEN_REFUSED = { token: say.badBotToken(), app_token: say.badAppToken() };
type TokenKey = keyof typeof TOKEN_REFUSED;

const BAD_TOKEN = /^(invalid_auth|not_authed|account_inactive|token_revoked|token_expired|not_allowed_token_type)$/;
// The library gives a body that is not JSON as the code.
const PASSING = /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout|)$|\W/;
const FIXES: Record<string, Message> = {
  not_in_channel: say.inviteFix(),
  channel_not_found: say.channelFix(),
  messages_tab_disabled: say.messagesTabFix(),
};

export function classify(error: unknown, key: TokenKey = "token"): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof webApi.WebAPIRateLimitedError)
    return new ChannelError("transient", say.slowDown(), error.retryAfter * 1000);
  if (error instanceof webApi.WebAPIHTTPError && !isPassingStatus(error.statusCode))
    return new ChannelError("permanent", say.httpRefused({ status: error.statusCode }));
  if (!(error instanceof webApi.WebAPIPlatformError) || PASSING.test(error.data.error)) {
    const words = error instanceof Error ? error.message.slice(0, 200) : say.closed();
    const cause = error instanceof ExplainedError ? error.text : words;
    return new ChannelError("transient", say.noAnswer({ cause })).causedBy(error);
  }
  const { error: code = "unknown_error", needed } = error.data as { error?: string; needed?: string };
  if (BAD_TOKEN.test(code) || (key === "app_token" && code === "missing_scope"))
    return new ChannelError("fatal", TOKEN_REFUSED[key]);
  const fix = needed ? withFix(say.lacksScopes({ scopes: needed }), say.scopeFix()) : FIXES[code];
  const failure = code.startsWith("invalid_blocks") ? "markup" : "permanent";
  return new ChannelError(failure, withFix(say.refused({ code }), fix)).refusedAs(code);
}

export function isSlack(address: string, { api_url }: SlackSettings): boolean {
  const url = URL.parse(address);
  if (!url) return false;
  return (
    (url.protocol === "https:" && url.hostname.endsWith(".slack.com")) ||
    url.origin === URL.parse(api_url ?? "")?.origin
  );
}

/** The libraries' own debug lines hold whole messages, and their errors are thrown as well. */
export function quietLogger(log: Host["log"]): Logger {
  const [drop, note] = [() => {}, (...parts: unknown[]) => log.debug(parts.join(" "))];
  const getLevel = () => LogLevel.WARN;
  return { debug: drop, info: drop, warn: note, error: note, setLevel: drop, setName: drop, getLevel };
}

/** One try, ended by `signal`. A new object each time, since the socket client writes into it. */
export const clientOptions = (
  { api_url }: SlackSettings,
  signal: AbortSignal,
  send = fetch,
): webApi.WebClientOptions => ({
  slackApiUrl: api_url,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  fetch: (url, init) => send(url, { ...init, signal }),
});

export type Api = <Result>(
  signal: AbortSignal,
  call: (web: webApi.WebClient) => Promise<Result>,
  options?: { key?: TokenKey; limitMs?: number },
) => Promise<Result>;

/** A `WebClient` takes no signal per call, so each call gets a client. */
export function createApi(settings: SlackSettings, log: Host["log"]): Api {
  const logger = quietLogger(log);
  return (signal, call, { key = "token", limitMs = CALL_MS } = {}) =>
    withDeadline(signal, limitMs, tooSlow, (bounded) =>
      call(new webApi.WebClient(settings[key], { ...clientOptions(settings, bounded, untimedFetch), logger })),
    ).catch((error) => {
      throw classify(error, key);
    });
}
