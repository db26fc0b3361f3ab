import type { Message } from "../../src/base/messages.ts";
import { retryAfterMs } from "../../src/base/retry.ts";
import { ChannelError, type Failure } from "../contract.ts";
import { type Answer, bearer, ifRefused, isPassingStatus, requestFile, requestJson } from "../http.ts";
import { say as common } from "../messages.ts";
import { say } from "./messages.ts";
import type { WhatsAppSettings } from "./settings.ts";

export const WINDOW_CLOSED = 131047;
const BAD_TOKEN = [0, 190];
// Outages and rate limits, most of which come with status 400.
const PASSING = [1, 2, 4, 80007, 130429, 131000, 131016, 131056, 131057, 133004];

export const isPassingCode = (code?: number): boolean => code !== undefined && PASSING.includes(code);

export interface GraphError {
  code?: number;
  title?: string;
  message?: string;
  error_data?: { details?: string };
}

export const describe = ({ code, title, message, error_data }: GraphError): Message =>
  say.reason({ words: error_data?.details ?? message ?? title ?? common.noReason(), code: String(code) });

/** Meta's own no to a request. */
export class Refusal extends ChannelError {
  readonly reason: GraphError;

  constructor({ status, headers, body: { error = { code: status } } }: Answer<{ error: GraphError }>) {
    const { code = status } = error;
    const failure: Failure = isPassingStatus(status) || isPassingCode(code) ? "transient" : "permanent";
    if (BAD_TOKEN.includes(code)) super("fatal", say.badToken());
    else super(failure, say.refused({ reason: describe(error) }), retryAfterMs(headers.get("retry-after")));
    this.reason = error;
  }
}

interface Profile {
  display_phone_number: string;
  verified_name: string;
}

/** The Cloud API, for one business number. Calls fail only with a `ChannelError`. */
export class Graph {
  constructor(private readonly settings: WhatsAppSettings) {}

  profile(signal: AbortSignal): Promise<Profile> {
    const path = `${this.settings.phone_number_id}?fields=display_phone_number,verified_name`;
    return this.call<Profile>(path, signal).catch(
      ifRefused(() => Promise.reject(new ChannelError("fatal", say.unknownNumber()))),
    );
  }

  /** The number's business account, if that does not pass its messages to this app. Verifying a webhook does not make it. */
  async unsubscribedAccount(signal: AbortSignal): Promise<string | undefined> {
    type Health = { health_status?: { entities?: { entity_type: string; id: string }[] } };
    const { health_status } = await this.call<Health>(`${this.settings.phone_number_id}?fields=health_status`, signal);
    const idOf = (type: string) => health_status?.entities?.find(({ entity_type }) => entity_type === type)?.id;
    const [account, app] = [idOf("WABA"), idOf("APP")];
    if (!account) return undefined;
    type Apps = { data?: { whatsapp_business_api_data?: { id: string } }[] };
    const { data = [] } = await this.call<Apps>(`${account}/subscribed_apps`, signal);
    return data.some((each) => !app || each.whatsapp_business_api_data?.id === app) ? undefined : account;
  }

  async subscribe(signal: AbortSignal): Promise<void> {
    const account = await this.unsubscribedAccount(signal);
    if (account) await this.call(`${account}/subscribed_apps`, signal, {});
  }

  /** Resolves to the id of the message, if the request made one. */
  async post(fields: object, signal: AbortSignal): Promise<string> {
    const path = `${this.settings.phone_number_id}/messages`;
    const body = { messaging_product: "whatsapp", ...fields };
    return (await this.call<{ messages?: { id: string }[] }>(path, signal, body)).messages?.[0]?.id ?? "";
  }

  async upload(file: File, signal: AbortSignal): Promise<string> {
    const form = new FormData();
    form.set("messaging_product", "whatsapp");
    form.set("type", file.type);
    form.set("file", file);
    return (await this.call<{ id: string }>(`${this.settings.phone_number_id}/media`, signal, form)).id;
  }

  /** The address that is given for a file lasts five minutes, and needs the token too. */
  async download(mediaId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { url } = await this.call<{ url: string }>(encodeURIComponent(mediaId), signal);
    return (await requestFile("WhatsApp", url, signal, this.settings.token)).body;
  }

  private async call<Result>(path: string, signal: AbortSignal, body?: object): Promise<Result> {
    const { api_url = "https://graph.facebook.com/v23.0", token } = this.settings;
    const url = `${api_url}/${path}`;
    const answer = await requestJson<{ error: GraphError }>("WhatsApp", url, { body, signal, headers: bearer(token) });
    if (answer.status >= 300) throw new Refusal(answer);
    return answer.body as Result;
  }
}
