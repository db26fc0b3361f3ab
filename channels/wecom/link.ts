import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { unlessAborted } from "../../src/base/abort.ts";
import { ChannelError } from "../contract.ts";
import { refusedBy } from "../findings.ts";
import { JsonSocket } from "../socket/json-socket.ts";
import { say } from "./messages.ts";
import type { Callback } from "./parse.ts";

export interface WeComSettings {
  bot_id: string;
  secret: string;
  api_url?: string;
}

const ANSWER_DEADLINE_MS = 30_000;
const BAD_SECRET = 853000;
// Busy, three rate limits, and a connection that has lost its subscription.
const PASSING = [-1, 45009, 45033, 846607, 846609];

interface Frame {
  cmd?: string;
  headers?: { req_id: string };
  body?: { event?: { eventtype: string } };
  errcode?: number;
  errmsg?: string;
}

export interface LinkEvents {
  message(callback: Callback, requestId: string): void;
  /** WeCom answered a heartbeat. */
  alive(): void;
}

/** WeCom gives a bot one connection, and ends the old one when a new one subscribes. */
export class Evicted extends ChannelError {
  constructor(retryAfterMs?: number) {
    super("transient", say.inUse(), retryAfterMs);
  }
}

function refusalOf({ errcode = 0, errmsg = "" }: Frame): ChannelError {
  if (errcode === BAD_SECRET) return new ChannelError("fatal", say.badKeys());
  const problem = refusedBy("WeCom", errmsg.split(", hint:")[0], errcode);
  return new ChannelError(PASSING.includes(errcode) ? "transient" : "permanent", problem);
}

/** One subscribed connection, which carries messages in both directions and uploads too. */
export class Link {
  readonly ready: Promise<unknown>;
  readonly #life = new AbortController();
  readonly #socket: JsonSocket<Frame>;
  readonly #waiting = new Map<string, (answer: Frame) => void>();
  /** Its reason says why. */
  readonly ended = this.#life.signal;

  constructor({ api_url, bot_id, secret }: WeComSettings, events: LinkEvents) {
    setMaxListeners(0, this.ended);
    const fail = (error: unknown) => this.#life.abort(error);
    const url = api_url ?? "wss://openws.work.weixin.qq.com";
    this.#socket = new JsonSocket<Frame>(
      "WeCom",
      url,
      { signal: this.ended, fail },
      {
        beat: () => void this.request("ping", undefined, this.ended).then(events.alive).catch(fail),
        take: (frame) => {
          const requestId = frame.headers?.req_id ?? "";
          if (frame.cmd === "aibot_msg_callback") events.message(frame.body as Callback, requestId);
          else if (frame.body?.event?.eventtype === "disconnected_event") fail(new Evicted());
          else this.#waiting.get(requestId)?.(frame);
        },
      },
    );
    this.ready = this.#socket.opened.then(() => this.request("aibot_subscribe", { bot_id, secret }, this.ended));
    this.ready.catch(fail);
  }

  /** Resolves to the body of WeCom's answer. A reply to a message goes under that message's `requestId`. */
  async request<Result>(
    cmd: string,
    body: object | undefined,
    signal: AbortSignal,
    requestId = `${cmd}_${randomUUID()}`,
  ): Promise<Result> {
    const silence = new ChannelError("transient", say.noAnswer());
    const timer = setTimeout(() => this.#life.abort(silence), ANSWER_DEADLINE_MS);
    const answered = new Promise<Frame>((resolve) => this.#waiting.set(requestId, resolve));
    try {
      signal.throwIfAborted();
      this.#socket.send({ cmd, headers: { req_id: requestId }, body });
      const answer = await this.whileOpen(answered, signal);
      if (answer.errcode) throw refusalOf(answer);
      return answer.body as Result;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(requestId);
    }
  }

  /** Settles as `work` does, unless the link ends or `signal` aborts first. */
  whileOpen<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
    return unlessAborted(unlessAborted(work, this.ended), signal);
  }

  close(): Promise<void> {
    this.#life.abort(new ChannelError("transient", say.closed()));
    return this.#socket.closed;
  }
}

/** Listening and sending share one link, since a second would evict the first. It is open while anyone uses it. */
export class SharedLink {
  #current?: { link: Link; users: number };

  constructor(private readonly open: () => Link) {}

  async use<Result>(signal: AbortSignal, work: (link: Link) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    if (!this.#current || this.#current.link.ended.aborted) this.#current = { link: this.open(), users: 0 };
    const current = this.#current;
    current.users++;
    try {
      await current.link.whileOpen(current.link.ready, signal);
      return await work(current.link);
    } finally {
      if (--current.users === 0) await current.link.close();
    }
  }
}
