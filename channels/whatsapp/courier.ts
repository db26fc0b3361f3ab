import { setTimeout as sleep } from "node:timers/promises";
import { ChannelError, type Host } from "../contract.ts";
import { describe, type Graph, Refusal, WINDOW_CLOSED } from "./graph.ts";
import type { Status } from "./parse.ts";
import type { WhatsAppSettings } from "./settings.ts";

// Meta gives up on a phone that stays off for this long.
const AWAIT_RECEIPT_MS = 30 * 86_400_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
const REFUSALS_AT_MOST = 3;
// A template's whole body may have 1,024 characters.
const TEMPLATE_CHARS = 800;

/** A message that has not been seen to arrive. Its tries are numbered, since news of them comes in any order. */
interface Parcel {
  key: string;
  to: string;
  content: object;
  /** What a template could carry in its place. Gone once that has been tried. */
  text?: string;
  sentMs: number;
  acceptedTry: number;
  failedTry: number;
  /** The last try that the person's messages have opened the window for. */
  allowedTry: number;
  /** Failures that the window does not explain. */
  refusals: number;
}

const isHeld = ({ acceptedTry, failedTry }: Parcel): boolean => failedTry > 0 && failedTry >= acceptedTry;
const isReleased = ({ failedTry, allowedTry }: Parcel): boolean => failedTry < allowedTry;

/**
 * WhatsApp takes free text only within 24 hours of a person's last message, and may say so by webhook after a 200.
 * So each message is kept until its delivery receipt, and one that fails is held until the person writes.
 */
export class Courier {
  private wake = (): void => undefined;

  constructor(
    private readonly graph: Graph,
    private readonly settings: WhatsAppSettings,
    private readonly host: Host,
  ) {}

  held(): Parcel[] {
    return this.parcels().filter(isHeld);
  }

  async send(message: Pick<Parcel, "key" | "to" | "content" | "text">, signal: AbortSignal): Promise<string> {
    const parcel = { ...message, sentMs: Date.now(), acceptedTry: 0, failedTry: 0, allowedTry: 0, refusals: 0 };
    const others = this.parcels().filter(
      (each) => each.key !== parcel.key && (isHeld(each) || each.sentMs > Date.now() - AWAIT_RECEIPT_MS),
    );
    this.save([...others, parcel]);
    try {
      return await this.attempt(parcel, parcel.content, signal);
    } catch (error) {
      if (error instanceof Refusal && error.code === WINDOW_CLOSED)
        this.noteFailure(parcel.key, 1, error.code, error.message);
      else {
        this.forget(parcel.key);
        throw error;
      }
      return `held-${parcel.key}`;
    }
  }

  noteStatus({ status, biz_opaque_callback_data: tag = "", errors: [error = {}] = [] }: Status): void {
    const [key = "", tryNumber] = tag.split(" ");
    if (status === "failed") this.noteFailure(key, Number(tryNumber), error.code, describe(error));
    else if (status !== "sent") this.forget(key);
  }

  /** Also counts for a message that is on its way, whose failure may be reported later. */
  noteWriter(ids: string[]): void {
    const allow = (parcel: Parcel) => ({
      ...parcel,
      allowedTry: Math.max(parcel.acceptedTry, parcel.failedTry, 1) + 1,
    });
    this.save(this.parcels().map((parcel) => (ids.includes(parcel.to) ? allow(parcel) : parcel)));
    this.wake();
  }

  /** Sends what is held as soon as it may go, until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.wake());
    for (let waitMs = FIRST_RETRY_MS; !signal.aborted; ) {
      const parcel = this.held().find((each) => isReleased(each) || (this.settings.template && each.text));
      try {
        if (!parcel) await new Promise<void>((resolve) => (this.wake = resolve));
        else await (isReleased(parcel) ? this.release(parcel, signal) : this.sendByTemplate(parcel, signal));
        waitMs = FIRST_RETRY_MS;
      } catch (error) {
        if (!(error instanceof ChannelError)) throw error;
        await sleep(error.retryAfterMs ?? waitMs, undefined, { signal });
        waitMs = Math.min(waitMs * 2, LONGEST_RETRY_MS);
      }
    }
  }

  private async release(parcel: Parcel, signal: AbortSignal): Promise<void> {
    await this.attempt(parcel, parcel.content, signal).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.failure === "permanent")) throw error;
      this.noteFailure(parcel.key, parcel.failedTry + 1, error.code, error.message);
    });
  }

  /** A text that does not fit stays held. Its start is sent, unless the person has such a message waiting already. */
  private async sendByTemplate(parcel: Parcel, signal: AbortSignal): Promise<void> {
    // A parameter may hold no line break, tab or run of spaces.
    const line = (parcel.text ?? "").replace(/\s+/g, " ");
    const fits = line.length <= TEMPLATE_CHARS;
    const text = fits ? line : `${line.slice(0, TEMPLATE_CHARS - 30).toWellFormed()}… (reply to get the rest)`;
    const { template: name, template_language: code } = this.settings;
    const components = [{ type: "body", parameters: [{ type: "text", text }] }];
    const content = { type: "template", template: { name, language: { code }, components } };
    try {
      if (fits) await this.attempt(parcel, content, signal);
      else if (this.held().find(({ to }) => to === parcel.to)?.key === parcel.key)
        await this.post(parcel.to, content, signal);
    } catch (error) {
      if (!(error instanceof Refusal && error.failure === "permanent")) throw error;
      this.host.warn(
        `The template ${name} failed, so a message to ${parcel.to} waits until they write. ${error.message}`,
      );
    }
    this.change(parcel.key, { text: undefined });
  }

  private async attempt({ key, to, failedTry }: Parcel, content: object, signal: AbortSignal): Promise<string> {
    const id = await this.post(to, { ...content, biz_opaque_callback_data: `${key} ${failedTry + 1}` }, signal);
    this.change(key, { acceptedTry: failedTry + 1, sentMs: Date.now() });
    return id;
  }

  private post(to: string, content: object, signal: AbortSignal): Promise<string> {
    // Without the plus, Meta may put the business's own country code in front.
    return this.graph.post({ ...(/^\d+$/.test(to) ? { to: `+${to}` } : { recipient: to }), ...content }, signal);
  }

  private noteFailure(key: string, failedTry: number, code: number | undefined, reason: string): void {
    const parcel = this.parcels().find((each) => each.key === key);
    if (!parcel || !(failedTry > parcel.failedTry)) return;
    const isWindow = code === WINDOW_CLOSED;
    const refusals = parcel.refusals + (isWindow ? 0 : 1);
    if (refusals >= REFUSALS_AT_MOST) {
      this.host.warn(`Gave up on a message to ${parcel.to} after ${refusals} tries: ${reason}`);
      this.forget(key);
      return;
    }
    this.change(key, { failedTry, refusals, text: isWindow ? parcel.text : undefined });
    const cause = isWindow ? "WhatsApp's 24-hour window is closed." : reason;
    if (!(isWindow && this.settings.template && parcel.text))
      this.host.warn(`A message to ${parcel.to} waits until they write: ${cause}`);
    this.wake();
  }

  private parcels(): Parcel[] {
    return JSON.parse(this.host.state.get("undelivered") ?? "[]");
  }

  private save(parcels: Parcel[]): void {
    this.host.state.set("undelivered", JSON.stringify(parcels));
  }

  private change(key: string, fields: Partial<Parcel>): void {
    this.save(this.parcels().map((parcel) => (parcel.key === key ? { ...parcel, ...fields } : parcel)));
  }

  private forget(key: string): void {
    this.save(this.parcels().filter((parcel) => parcel.key !== key));
  }
}
