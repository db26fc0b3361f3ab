import {
  RESTJSONErrorCodes as Code,
  DiscordAPIError,
  RateLimitError,
  REST,
  type RequestData,
  type RequestMethod,
  type RouteLike,
} from "discord.js";
import { withDeadline } from "../../src/base/abort.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { textOf } from "../../src/base/errors.ts";
import type { Message } from "../../src/base/messages.ts";
import { untimedDispatcher } from "../../src/base/proxy.ts";
import { ChannelError } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import { tooSlow, uploadMs } from "../http.ts";
import { say } from "./messages.ts";

export interface DiscordSettings {
  token: string;
  api_url?: string;
  owners?: string[];
  guests?: string[];
}

const CALL_MS = 30_000;
const UPLOAD_MS = 120_000;

const FIXES: Record<string, Message> = {
  [Code.UnknownChannel]: say.channelFix(),
  [Code.MissingAccess]: say.accessFix(),
  [Code.MissingPermissions]: say.permissionsFix(),
  [Code.CannotSendMessagesToThisUser]: say.directFix(),
  [Code.CannotSendMessagesToThisUserDueToHavingNoMutualGuilds]: say.serverFix(),
  [Code.RequestEntityTooLarge]: say.sizeFix(),
};

/** Refusals that pass with time, though they come with no 429. */
const TOO_FAST: unknown[] = [Code.OpeningDirectMessagesTooFast, Code.ServiceResourceIsBeingRateLimited];
const TOO_FAST_WAIT_MS = 5_000;

export function classify(error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof RateLimitError)
    return new ChannelError("transient", say.slowDown(), Math.ceil(error.retryAfter));
  if (!(error instanceof DiscordAPIError))
    return new ChannelError("transient", say.noAnswer({ cause: textOf(error) })).causedBy(error);
  if (TOO_FAST.includes(error.code)) return new ChannelError("transient", say.slowDown(), TOO_FAST_WAIT_MS);
  // An expired interaction token is a 401 too.
  if (error.status === 401 && error.code !== Code.InvalidWebhookToken) return new ChannelError("fatal", say.badToken());
  const message = refusedBy("Discord", error.message, error.code ?? error.status, FIXES[error.code]);
  return new ChannelError("permanent", message).refusedAs(error.code);
}

/** Each request is tried once: the gateway retries and waits. */
export const restOptions = ({ api_url }: DiscordSettings) => ({
  ...(api_url && { api: api_url }),
  retries: 0,
  offset: 0,
  rejectOnRateLimit: () => true,
});

export type Api = <Result>(
  method: `${RequestMethod}`,
  route: RouteLike,
  signal: AbortSignal,
  request?: RequestData,
) => Promise<Result>;

export function createApi(settings: DiscordSettings): Api {
  // The library's types are those of its own, older copy of undici.
  const agent = untimedDispatcher as unknown as REST["agent"];
  // The library has one timeout for all calls, so each gets its own by the signal.
  const open = (): REST => new REST({ ...restOptions(settings), timeout: DAY_MS, agent });
  // A client sends a channel's messages one by one, so text would wait behind an upload.
  const [forText, forFiles] = [open(), open()];
  return async <Result>(...[method, fullRoute, signal, request]: Parameters<Api>) => {
    const rest = request?.files ? forFiles : forText;
    try {
      // The library forgets the token after a 401, and never removes its listener from a signal.
      rest.setToken(settings.token);
      const route = { method: method as RequestMethod, fullRoute };
      const bytes = request?.files?.reduce((sum, { data }) => sum + (data as Buffer).length, 0);
      const deadlineMs = bytes ? UPLOAD_MS + uploadMs(bytes) : CALL_MS;
      const call = (own: AbortSignal) => rest.request({ ...request, ...route, signal: own });
      return (await withDeadline(signal, deadlineMs, tooSlow, call)) as Result;
    } catch (error) {
      throw classify(error);
    }
  };
}
