// CalDAV and ICS links. Addresses come from the settings and the server, never from the model.

import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import { createAccount, fetchCalendarObjects, fetchCalendars } from "tsdav";
import { messageOf, rootCause, UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { unfold } from "./ical.ts";
import { say } from "./messages.ts";
import type { CalendarSettings } from "./settings.ts";

const LARGEST_MB = 30;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])$/;

export interface Calendar {
  /** Starts the ids of its events. */
  id: string;
  name: string;
  url: string;
}

export interface Stored {
  text: string;
  etag: string | null;
}

/** Errors name only the host, since a link's path is its secret. */
async function request(url: URL, init: RequestInit): Promise<{ response: Response; text: string }> {
  try {
    const response = await fetch(url, init);
    const body = await getStreamAsBuffer(response.body ?? new Blob([]).stream(), { maxBuffer: LARGEST_MB * 2 ** 20 });
    const isCalendar = /^.{0,3}BEGIN:/.test(body.toString("latin1", 0, 9));
    // Some programs fold a line in the middle of a character.
    const whole = isCalendar ? Buffer.from(unfold(body.toString("latin1")), "latin1") : body;
    return { response, text: whole.toString() };
  } catch (error) {
    init.signal?.throwIfAborted();
    if (error instanceof MaxBufferError) throw new UserError(say.tooLarge({ host: url.host, megabytes: LARGEST_MB }));
    throw new UserError(say.unreachable({ host: url.host, cause: messageOf(rootCause(error)) }));
  }
}

const refusal = (url: string | URL, { status }: Response): UserError =>
  new UserError(say.refused({ host: new URL(url).host, status }));

export async function fetchLink(link: string, signal: AbortSignal): Promise<string> {
  const url = new URL(link.replace(/^webcal:/, "https:"));
  const { response, text } = await request(url, { signal });
  if (!response.ok) throw refusal(url, response);
  return text;
}

export class CalDav {
  /** tsdav tries several addresses, and reports only the last one's failure. */
  private badLogin?: UserError;

  constructor(
    private readonly settings: Pick<CalendarSettings, "url" | "user" | "password">,
    private readonly signal: AbortSignal,
  ) {}

  private readonly fetch: typeof fetch = async (address, init) => {
    const url = new URL(String(address));
    if (url.protocol !== "https:" && !LOOPBACK.test(url.hostname))
      throw new UserError(say.needsTls({ host: url.host }));
    const headers = new Headers(init?.headers);
    const { user = "", password = "" } = this.settings;
    headers.set("authorization", `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`);
    const { response, text } = await request(url, { ...init, headers, signal: this.signal });
    if (response.status === 401) {
      this.badLogin = new UserError(say.badLogin({ host: url.host }));
      throw this.badLogin;
    }
    if (response.status >= 500 || response.status === 429) throw refusal(url, response);
    return Object.defineProperty(new Response(text || null, response), "url", { value: response.url });
  };

  async calendars(): Promise<Calendar[]> {
    const { fetch, settings } = this;
    if (!settings.url) return [];
    const account = await createAccount({ account: { serverUrl: settings.url, accountType: "caldav" }, fetch }).catch(
      (error: unknown) => Promise.reject(this.badLogin ?? error),
    );
    const found = (await fetchCalendars({ account, fetch }))
      .filter(({ components }) => !components?.length || components.includes("VEVENT"))
      .map(({ url, displayName }) => {
        const id = sha256(new URL(url).pathname).slice(0, 6);
        const name = typeof displayName === "object" ? id : String(displayName ?? id);
        return { id, name, url: url.replace(/\/?$/, "/") };
      });
    if (found.length === 0) throw new UserError(say.noCalendars({ host: new URL(settings.url).host }));
    return found.sort((a, b) => a.name.localeCompare(b.name));
  }

  /** The files with an event in a stretch of time, by their events' ids. */
  async files(calendar: Calendar, fromMs: number, toMs: number): Promise<{ id: string; text: string }[]> {
    const timeRange = { start: new Date(fromMs).toISOString(), end: new Date(toMs).toISOString() };
    const urlFilter = (url: string): boolean => !url.endsWith("/");
    const objects = await fetchCalendarObjects({ calendar, timeRange, urlFilter, fetch: this.fetch });
    return objects.map(({ url, data }) => ({ id: `${calendar.id}/${url.split("/").at(-1)}`, text: String(data) }));
  }

  async get(url: string): Promise<Stored | undefined> {
    // Apache and nginx alter the ETag of what they compress, which then matches nothing.
    const response = await this.fetch(url, { headers: { "accept-encoding": "identity" } });
    if (response.status === 404) return undefined;
    if (!response.ok) throw refusal(url, response);
    return { text: await response.text(), etag: response.headers.get("etag") };
  }

  /** Writes or removes a file, unless it is no longer as it was read. */
  async replace(url: string, old: Stored | undefined, text: string | null): Promise<void> {
    const condition: Record<string, string> = old ? { "if-match": old.etag ?? "*" } : { "if-none-match": "*" };
    const headers = { ...condition, "content-type": "text/calendar; charset=utf-8" };
    const response = await this.fetch(url, { method: text ? "PUT" : "DELETE", headers, body: text });
    if (response.status === 412) throw new UserError(say.changedSince());
    if (!response.ok) throw refusal(url, response);
  }
}
