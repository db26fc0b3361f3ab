import { ChannelError, type Host } from "../contract.ts";
import { describe, type Graph, type GraphError, isPassingCode, Refusal, WINDOW_CLOSED } from "./graph.ts";
import { say } from "./messages.ts";
import type { Status } from "./parse.ts";
import type { WhatsAppSettings } from "./settings.ts";

// A template's whole body may have 1,024 characters.
const TEMPLATE_CHARS = 800;

/** A closed window is `announced` once a template has said that more waits, and `sealed` once a template has failed. */
type Window = "open" | "closed" | "announced" | "sealed";

/** One request. It travels with the message, and comes back in the news of it. */
type Tag = [to: string, sentMs: number, by: "text" | "template", key: string];

interface Parcel {
  key: string;
  to: string;
  /** Not called for a message that has to wait. */
  content(): object | Promise<object>;
  /** What a template could carry in its place. */
  text?: string;
}

/**
 * WhatsApp takes free text only within 24 hours of a person's last message, and may say so by webhook after a 200.
 * This keeps track of whose window is closed. The outbox holds their messages.
 */
export class Courier {
  /** Requests under way, with the failure if its webhook has overtaken the answer. */
  private readonly inFlight = new Map<string, ChannelError | undefined>();

  constructor(
    private readonly graph: Graph,
    private readonly settings: WhatsAppSettings,
    private readonly host: Host,
  ) {}

  async send({ key, to, content, text }: Parcel, signal: AbortSignal): Promise<string> {
    const window = this.windowOf(to);
    if (window === "open") return this.post([to, Date.now(), "text", key], await content(), signal);
    if (this.settings.template && text && window !== "sealed") {
      // A parameter may hold no line break, tab or run of spaces.
      const line = text.replace(/\s+/g, " ");
      const tag: Tag = [to, Date.now(), "template", key];
      if (line.length <= TEMPLATE_CHARS) return this.post(tag, this.templateWith(line), signal);
      if (window === "closed") {
        const start = this.host.wordsFor(
          to,
          say.replyForRest({ start: line.slice(0, TEMPLATE_CHARS - 30).toWellFormed() }),
        );
        await this.post(tag, this.templateWith(start), signal);
        if (this.windowOf(to) === "open") return this.send({ key, to, content, text }, signal);
        this.setWindow(to, "announced");
      }
    }
    throw new ChannelError("held", say.heldUntilTheyWrite());
  }

  noteStatus({ id, status, biz_opaque_callback_data: tag, errors: [error = {}] = [] }: Status): void {
    if (status === "delivered" || status === "read") this.host.deliveries.arrived(id);
    if (status !== "failed" || !tag) return;
    const [to = "", sentMs, by] = tag.split(" ");
    const failure = this.judge([to, Number(sentMs), by === "template" ? by : "text", ""], error);
    if (this.inFlight.has(tag)) this.inFlight.set(tag, failure);
    else this.host.deliveries.failed(id, failure);
  }

  noteWriter(ids: string[]): void {
    const isKnown = ids.some(this.host.knows);
    for (const id of ids) {
      if (isKnown) this.host.state.set(`wrote ${id}`, String(Date.now()));
      this.setWindow(id, "open");
      this.host.deliveries.release(id);
    }
  }

  private async post(tag: Tag, content: object, signal: AbortSignal): Promise<string> {
    const [[to, , by], data] = [tag, tag.join(" ")];
    // Without the plus, Meta may put the business's own country code in front.
    const recipient = /^\d+$/.test(to) ? { to: `+${to}` } : { recipient: to };
    this.inFlight.set(data, undefined);
    try {
      const id = await this.graph.post({ ...recipient, ...content, biz_opaque_callback_data: data }, signal);
      const failure = this.inFlight.get(data);
      if (failure) throw failure;
      return id;
    } catch (error) {
      const isRefused = error instanceof Refusal && error.failure === "permanent";
      throw isRefused && (by === "template" || error.reason.code === WINDOW_CLOSED)
        ? this.judge(tag, error.reason)
        : error;
    } finally {
      this.inFlight.delete(data);
    }
  }

  /** Notes what a failure says of the window. After a `transient` one, `send` finds the way that is left. */
  private judge([to, sentMs, by]: Tag, error: GraphError): ChannelError {
    const { host, settings } = this;
    const isWindow = error.code === WINDOW_CLOSED;
    const cause = isWindow ? say.windowClosed() : describe(error);
    const hasWrittenSince = Number(host.state.get(`wrote ${to}`)) >= sentMs;
    if (hasWrittenSince || isPassingCode(error.code)) return new ChannelError("transient", cause);
    if (by === "template") {
      this.setWindow(to, "sealed");
      host.warn(say.templateFailed({ template: String(settings.template), to, cause }));
    } else if (!isWindow || !settings.template) host.warn(say.waits({ to, cause }));
    if (isWindow && this.windowOf(to) === "open") this.setWindow(to, "closed");
    return new ChannelError(isWindow ? "transient" : "held", cause);
  }

  private templateWith(text: string): object {
    const { template: name, template_language: code } = this.settings;
    const components = [{ type: "body", parameters: [{ type: "text", text }] }];
    return { type: "template", template: { name, language: { code }, components } };
  }

  private windowOf(to: string): Window {
    return (this.host.state.get(`window ${to}`) as Window | undefined) ?? "open";
  }

  private setWindow(to: string, window: Window): void {
    this.host.state.set(`window ${to}`, window === "open" ? undefined : window);
  }
}
