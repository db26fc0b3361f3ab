import { randomUUID } from "node:crypto";
import type { SharedLink } from "./link.ts";

/** The app draws this as a bot at work. */
const THINKING = "<think></think>";
/** WeCom takes no more of a stream after six minutes. */
const SIGN_LASTS_MS = 5 * 60_000;
const ANSWER_FOLLOWS_MS = 10_000;

/** A message that can be answered in place. Its sign of work is an unfinished stream, which the answer replaces. */
export class Question {
  #ticks = 0;
  #sign?: { id: string; timer?: NodeJS.Timeout };
  /** All that answers one message shares a request id, so one request is made at a time. */
  #tail: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shared: SharedLink,
    private readonly requestId: string,
    /** Aborts when the channel stops listening. */
    private readonly life: AbortSignal,
    private readonly stillWorking: string,
  ) {}

  /** A quick answer needs no sign. */
  async showWork(signal: AbortSignal): Promise<void> {
    if (++this.#ticks !== 2) return;
    this.#sign = { id: randomUUID() };
    this.#endSignIn(SIGN_LASTS_MS, this.stillWorking);
    await this.#stream({ id: this.#sign.id, content: THINKING, finish: false }, signal);
  }

  /** A turn may end without an answer, and the sign cannot be taken away. */
  endWork(): void {
    this.#endSignIn(ANSWER_FOLLOWS_MS, "✓");
  }

  async answer(key: string, content: string, signal: AbortSignal): Promise<void> {
    const sign = this.#sign;
    clearTimeout(sign?.timer);
    await this.#stream({ id: sign?.id ?? key, content, finish: true }, signal).catch((error) => {
      if (error.failure === "permanent") this.#sign = undefined;
      throw error;
    });
    if (sign) this.#sign = undefined;
  }

  #endSignIn(delayMs: number, content: string): void {
    const sign = this.#sign;
    if (!sign) return;
    clearTimeout(sign.timer);
    sign.timer = setTimeout(() => {
      this.#sign = undefined;
      this.#stream({ id: sign.id, content, finish: true }, this.life).catch(() => undefined);
    }, delayMs).unref();
  }

  #stream(stream: { id: string; content: string; finish: boolean }, signal: AbortSignal): Promise<unknown> {
    const sent = this.#tail.then(() =>
      this.shared.use(signal, (link) =>
        link.request("aibot_respond_msg", { msgtype: "stream", stream }, signal, this.requestId),
      ),
    );
    this.#tail = sent.catch(() => undefined);
    return sent;
  }
}
