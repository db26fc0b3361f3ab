// grammY's Node build would load an HTTP client of its own, of about 10 MB. Of an answer, it reads only `json()`.

import { Api, GrammyError, HttpError } from "grammy/web";
import { request } from "../../src/base/http.ts";
import { ChannelError } from "../contract.ts";
import { isPassingStatus, unreachable } from "../http.ts";
import { say } from "./messages.ts";

const CALL_SECONDS = 30;
const BAD_MARKUP = /entit|\burl\b|too long|empty/i;

/** Telegram's own no to a request, for callers that can do something about a particular one. */
export class Refusal extends ChannelError {
  readonly status: number;
  /** Telegram's own words, which are all that tells one refusal from another. */
  readonly description: string;
  readonly movedTo?: number;

  constructor({ method, error_code: status = 500, description = "", parameters }: GrammyError, token: string) {
    const words = description.replaceAll(token, "[token]");
    const reason = say.refused({ method, reason: words });
    // A token of the wrong shape makes a path that does not exist.
    if (status === 401 || (status === 404 && method === "getMe")) super("fatal", say.badToken());
    else if (status === 429) super("transient", reason, parameters.retry_after && parameters.retry_after * 1000);
    else if (status === 400 && BAD_MARKUP.test(description) && /^(sendMessage|editMessageText)$/.test(method))
      super("markup", reason);
    else super(isPassingStatus(status) || status === 409 ? "transient" : "permanent", reason);
    this.status = status;
    this.description = words;
    this.movedTo = parameters.migrate_to_chat_id;
  }
}

/** Gives a client whose calls end with `signal` or after `timeoutSeconds`, and fail only with a `ChannelError`. */
export type Connect = (signal: AbortSignal, timeoutSeconds?: number) => Api;

export const connector =
  (token: string, apiRoot: string): Connect =>
  (signal, timeoutSeconds = CALL_SECONDS) => {
    const api = new Api(token, { apiRoot, timeoutSeconds, fetch: request as unknown as typeof fetch });
    api.config.use(async (call, method, payload) => {
      // grammY's types name a polyfill's signal, though it takes any.
      const answer = await call(method, payload, signal as Parameters<typeof call>[2]).catch((error: unknown) => {
        throw unreachable("Telegram", error instanceof HttpError ? error.error : error);
      });
      if (!answer.ok) throw new Refusal(new GrammyError("", answer, method, {}), token);
      return answer;
    });
    return api;
  };

/** For `.catch`: a refusal that matches means that the wanted state already holds. */
export const ignoring =
  (harmless: RegExp) =>
  (error: unknown): void => {
    if (!(error instanceof Refusal && harmless.test(error.description))) throw error;
  };
