import { ChannelError, type Failure } from "../contract.ts";
import type { WhatsAppSettings } from "./settings.ts";

export const WINDOW_CLOSED = 131047;
const BAD_TOKEN = [0, 190];
// Outages and rate limits, most of which come with status 400.
const PASSING = [1, 2, 4, 80007, 130429, 131000, 131016, 131056, 131057, 133004];

export interface GraphError {
  code?: number;
  title?: string;
  message?: string;
  error_data?: { details?: string };
}

export const describe = ({ code, title, message, error_data }: GraphError): string =>
  `${error_data?.details ?? message ?? title ?? "no reason given"} (${code})`;

/** Meta's own no to a request. */
export class Refusal extends ChannelError {
  readonly code?: number;

  constructor({ status, headers }: Response, error: GraphError = { code: status }) {
    const { code = status } = error;
    const failure: Failure = status >= 500 || status === 429 || PASSING.includes(code) ? "transient" : "permanent";
    if (BAD_TOKEN.includes(code))
      super(
        "fatal",
        "WhatsApp does not accept the access token. Set WHATSAPP_TOKEN to a system user's token, which does not expire.",
      );
    else super(failure, `WhatsApp refused: ${describe(error)}`, Number(headers.get("retry-after")) * 1000 || undefined);
    this.code = code;
  }
}

function unreachable(error: unknown): never {
  throw new ChannelError(
    "transient",
    `Could not reach WhatsApp: ${Object(error).cause?.code ?? "the request failed"}.`,
  );
}

/** The Cloud API, for one business number. Calls fail only with a `ChannelError`. */
export class Graph {
  constructor(private readonly settings: WhatsAppSettings) {}

  async profile(signal: AbortSignal): Promise<{ display_phone_number: string; verified_name: string }> {
    const path = `${this.settings.phone_number_id}?fields=display_phone_number,verified_name`;
    return this.json<{ display_phone_number: string; verified_name: string }>(path, { signal }).catch(
      (error: ChannelError) => {
        if (error.failure !== "permanent") throw error;
        const fix =
          "Set WHATSAPP_PHONE_NUMBER_ID to the ID under API Setup, not the number, and give the token's user access to it.";
        throw new ChannelError("fatal", `WhatsApp does not show this phone number ID to this token. ${fix}`);
      },
    );
  }

  /** Resolves to the id of the message, if the request made one. */
  async post(fields: object, signal: AbortSignal): Promise<string> {
    const body = JSON.stringify({ messaging_product: "whatsapp", ...fields });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body, signal };
    const { messages } = await this.json<{ messages?: { id: string }[] }>(
      `${this.settings.phone_number_id}/messages`,
      init,
    );
    return messages?.[0]?.id ?? "";
  }

  async upload(file: File, signal: AbortSignal): Promise<string> {
    const body = new FormData();
    body.set("messaging_product", "whatsapp");
    body.set("type", file.type);
    body.set("file", file);
    return (await this.json<{ id: string }>(`${this.settings.phone_number_id}/media`, { method: "POST", body, signal }))
      .id;
  }

  /** The address that is given for a file lasts five minutes, and needs the token too. */
  async download(mediaId: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    const { url } = await this.json<{ url: string }>(encodeURIComponent(mediaId), { signal });
    return (await this.fetch(url, { signal })).body ?? unreachable(undefined);
  }

  private async json<Result>(path: string, init: RequestInit): Promise<Result> {
    const root = (this.settings.api_url ?? "https://graph.facebook.com/v23.0").replace(/\/+$/, "");
    return (await this.fetch(`${root}/${path}`, init)).json().catch(unreachable) as Promise<Result>;
  }

  private async fetch(url: string, init: RequestInit): Promise<Response> {
    const headers = { ...init.headers, authorization: `Bearer ${this.settings.token}` };
    const response = await fetch(url, { ...init, headers }).catch(unreachable);
    if (response.ok) return response;
    throw new Refusal(response, Object(await response.json().catch(() => undefined)).error);
  }
}
