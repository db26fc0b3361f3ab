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
import { ChannelError } from "../contract.ts";
import { tooSlow, uploadMs } from "../http.ts";

export interface DiscordSettings {
  token: string;
  api_url?: string;
  owners?: string[];
  guests?: string[];
}

const CALL_MS = 30_000;
const UPLOAD_MS = 120_000;

export const BAD_TOKEN =
  "Discord refused the bot token. Reset it under Bot in the developer portal, then run `limpet config set DISCORD_BOT_TOKEN TOKEN`.";

const FIXES: Record<string, string> = {
  [Code.UnknownChannel]: "Check the channel id.",
  [Code.MissingAccess]: "Add the bot to the server and let it view the channel.",
  [Code.MissingPermissions]: "Give the bot Send Messages, Send Messages in Threads and Attach Files there.",
  [Code.CannotSendMessagesToThisUser]: "The person must share a server with the bot and allow direct messages.",
  [Code.CannotSendMessagesToThisUserDueToHavingNoMutualGuilds]: "The person must share a server with the bot.",
  [Code.RequestEntityTooLarge]: "Discord takes files of up to 10 MiB.",
};

/** Refusals that pass with time, though they come with no 429. */
const TOO_FAST: unknown[] = [Code.OpeningDirectMessagesTooFast, Code.ServiceResourceIsBeingRateLimited];
const TOO_FAST_WAIT_MS = 5_000;

export function classify(error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof RateLimitError)
    return new ChannelError("transient", "Discord asked to slow down.", Math.ceil(error.retryAfter));
  if (!(error instanceof DiscordAPIError))
    return new ChannelError("transient", `Discord did not answer: ${error instanceof Error ? error.message : error}`);
  if (TOO_FAST.includes(error.code))
    return new ChannelError("transient", "Discord asked to slow down.", TOO_FAST_WAIT_MS);
  // An expired interaction token is a 401 too.
  if (error.status === 401 && error.code !== Code.InvalidWebhookToken) return new ChannelError("fatal", BAD_TOKEN);
  const message = `Discord refused: ${error.message} (${error.code ?? error.status}). ${FIXES[error.code] ?? ""}`;
  return Object.assign(new ChannelError("permanent", message.trim()), { cause: error.code });
}

export const isRefusal = (error: unknown, code: Code): boolean => error instanceof ChannelError && error.cause === code;

/** Each request is tried once: the gateway retries and waits. */
export const restOptions = ({ api_url }: DiscordSettings) => ({
  ...(api_url && { api: api_url.replace(/\/$/, "") }),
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
  // The library has one timeout for all calls, so each gets its own by the signal.
  const open = (): REST => new REST({ ...restOptions(settings), timeout: DAY_MS });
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
