import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { Logger } from "pino";
import { formatAddress } from "../../channels/address.ts";
import { Halt } from "../agent/run.ts";
import { pause } from "../base/abort.ts";
import type { Config } from "../config/schema/index.ts";
import { explainFailure } from "../store/database.ts";
import type { Inbox, InboxItem } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import { say } from "./messages.ts";

const STORE_RETRY_MS = 5000;
const EXPRESS = "!";

/** Whether nobody but the sender speaks in the origin's session. */
export const hasOwnSession = ({ direct, thread }: Origin, { sessions }: Config): boolean =>
  direct || (thread ? sessions.thread_per_user : sessions.group_per_user);

export const laneOf = (origin: Origin, config: Config): string =>
  formatAddress(origin) + (!origin.direct && hasOwnSession(origin, config) ? ` ${origin.sender}` : "");

/** Commands that act at once have a queue of their own beside each lane, so they are stored like any message. */
export const expressLane = (lane: string): string => EXPRESS + lane;
export const isExpress = (lane: string): boolean => lane.startsWith(EXPRESS);
export const mainLane = (lane: string): string => (isExpress(lane) ? lane.slice(EXPRESS.length) : lane);

export interface Running {
  item: InboxItem;
  startedMs: number;
  /** Resolves once its end is committed. */
  stop(): Promise<void>;
}

/** One worker for each lane with unanswered messages. A lane goes in order, and lanes go side by side. */
export class Queue {
  private readonly workers = new Map<string, Promise<void>>();
  private readonly current = new Map<string, Running & { controller: AbortController }>();

  constructor(
    private readonly inbox: Inbox,
    private readonly log: Logger,
    /** Answers the lane's first message, and perhaps more. */
    private readonly handle: (item: InboxItem, signal: AbortSignal) => Promise<void>,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const { controller } of this.current.values()) controller.abort(signal.reason);
    });
  }

  wake(lane: string): void {
    if (!this.workers.has(lane)) this.workers.set(lane, this.work(lane));
  }

  running(): Running[] {
    return [...this.current.values()].filter(({ item }) => !isExpress(item.lane));
  }

  async settled(): Promise<void> {
    await Promise.all(this.workers.values());
  }

  private async work(lane: string): Promise<void> {
    // Lets the channel acknowledge, and store the rest of its batch, first.
    await setImmediate();
    while (!this.signal.aborted) {
      try {
        const [item] = this.inbox.open(lane, 1);
        if (!item) break;
        await this.take(item);
      } catch (error) {
        this.log.error({ err: error }, `A message in ${lane} has to wait: ${explainFailure(error)}`);
        await pause(STORE_RETRY_MS, this.signal);
      }
    }
    this.workers.delete(lane);
  }

  private async take(item: InboxItem): Promise<void> {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const handled = this.handle(item, controller.signal);
    const stop = (): Promise<void> => {
      controller.abort(new Halt("stopped", say.stopped()));
      return handled;
    };
    this.current.set(item.lane, { item, startedMs: Date.now(), stop, controller });
    await handled.finally(() => this.current.delete(item.lane));
  }
}
