import { may } from "../access/policy.ts";
import type { Outcome, RunSpec } from "../agent/run.ts";
import { withoutSilence } from "../agent/wording.ts";
import { pause } from "../base/abort.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Approvals } from "./approvals.ts";
import type { Channels } from "./channels.ts";
import type { Chats } from "./chats.ts";
import { parseCommand } from "./commands/command.ts";
import { Composer } from "./compose.ts";
import type { Core } from "./core.ts";
import { LiveView } from "./live.ts";
import { say } from "./messages.ts";
import { Slots } from "./slots.ts";

const CRASHES_AT_MOST = 3;
const WAIT_FOR_REST_MS = 1000;

export interface Handled {
  items: InboxItem[];
  end: Outcome["end"];
}

interface TurnOutcome extends Outcome {
  /** The chat has had part of the answer already. */
  sentEarly: boolean;
  /** The messages that it began with, and those that steered it. */
  items: InboxItem[];
}

/** Takes a lane's messages through the agent to a committed answer. */
export class Turns {
  readonly slots: Slots;
  private readonly composer: Composer;
  /** A crash marks every turn under way. Each takes its last try alone, so that only the guilty one is given up. */
  private readonly lastTries = new Slots(() => 1);
  /** The messages whose attempt this process has counted. Waiting for a full disk is no further attempt. */
  private readonly counted = new Set<number>();

  constructor(
    private readonly core: Core,
    private readonly channels: Channels,
    private readonly chats: Chats,
    private readonly approvals: Approvals,
    private readonly shutdown: AbortSignal,
  ) {
    this.composer = new Composer(core);
    this.slots = new Slots(() => core.settings.config.limits.parallel_turns);
  }

  async take(first: InboxItem, signal: AbortSignal): Promise<Handled> {
    const { chats } = this;
    const { store, outbox, events } = this.core;
    const resumed = store.sessions.get(first.sessionId)?.id;
    const opening = resumed
      ? store.inbox.open(first.lane).filter((item) => item.sessionId)
      : await this.gather(first, signal);
    const crashes = first.attempts - Number(this.counted.has(first.id));
    if (crashes >= CRASHES_AT_MOST) {
      outbox.answer(opening, "notice", say.crashed({ times: CRASHES_AT_MOST }));
      return { items: opening, end: "failed" };
    }
    const sessionId = resumed ?? chats.open(first);
    const run = (): Promise<TurnOutcome> =>
      this.slots.with(sessionId, signal, () => this.run(first, opening, sessionId, !!resumed, signal));
    const outcome = await (crashes === CRASHES_AT_MOST - 1 ? this.lastTries.with(sessionId, signal, run) : run());
    const { items } = outcome;
    if (outcome.end === "shutdown") return { items: [], end: outcome.end };
    if (outcome.end === "answered") store.db.transaction(() => this.reply(first, outcome));
    else outbox.answer(items, "notice", outcome.notice, sessionId);
    this.counted.delete(first.id);
    const said = items.map(({ message }) => message.text).join("\n");
    setImmediate(() => events.emit("turnEnded", { outcome, origin: first.origin, said, model: chats.modelOf(first) }));
    return { items, end: outcome.end };
  }

  private reply(first: InboxItem, { items, text, files, sessionId, sentEarly }: TurnOutcome): void {
    const { outbox } = this.core;
    const markdown = withoutSilence(text);
    const isAllSaid = sentEarly && !markdown;
    if (isAllSaid) for (const kind of ["reply", "progress"] as const) outbox.finishDraft(first, kind, "");
    outbox.answer(items, "reply", isAllSaid ? undefined : markdown, sessionId);
    if (files?.length) outbox.post({ to: first.origin, kind: "message", markdown: "", files, sessionId });
  }

  private async run(
    first: InboxItem,
    opening: InboxItem[],
    sessionId: string,
    isResumed: boolean,
    signal: AbortSignal,
  ): Promise<TurnOutcome> {
    const { chats, channels, approvals } = this;
    const { store, agent, people } = this.core;
    const { origin, message } = first;
    const channel = await channels.get(origin.channel);
    const model = chats.modelOf(first);
    const items = [...opening];
    const nextInput: RunSpec["nextInput"] = async (run, isStart) => {
      const fresh = isStart ? opening : this.steering(first);
      if (fresh.length === 0 || (isStart && isResumed)) return undefined;
      if (!isStart) items.push(...fresh);
      return this.composer.compose(fresh, run, { channel, model, steers: !isStart });
    };
    // Counted first and taken back at shutdown, so that only a crash leaves a mark.
    if (!this.counted.has(first.id)) store.inbox.countAttempt(first.id, 1);
    this.counted.add(first.id);
    const live = new LiveView(this.core, channel, first, this.shutdown);
    const outcome = await agent
      .run({
        kind: "chat",
        origin,
        sessionId,
        signal,
        choice: { model },
        persona: people.chatSettings(origin.channel, message).persona,
        nextInput,
        onEvent: live.show,
        sendEarly: message.headless ? undefined : (words) => live.send(words, sessionId),
        approve:
          may.approve(origin) && !message.headless
            ? (...request) => approvals.ask({ origin, sessionId }, ...request)
            : undefined,
      })
      .finally(() => live.close());
    if (outcome.end === "shutdown") store.inbox.countAttempt(first.id, -1);
    return { ...outcome, items, sentEarly: live.hasSent };
  }

  /** An album, or a paste that the client cut up, is one turn. */
  private async gather(first: InboxItem, signal: AbortSignal): Promise<InboxItem[]> {
    const items = [first];
    for (let last = first; last.message.moreMayFollow && !signal.aborted; ) {
      const after = (): InboxItem | undefined => this.core.store.inbox.open(first.lane, items.length + 1)[items.length];
      if (!after())
        await pause(Math.min(Math.max(last.receivedMs + WAIT_FOR_REST_MS - Date.now(), 0), WAIT_FOR_REST_MS), signal);
      const next = after();
      if (!next || !mayJoin(first, next) || next.message.sentAtMs - last.message.sentAtMs > 10 * WAIT_FOR_REST_MS)
        break;
      items.push(next);
      last = next;
    }
    return items;
  }

  /** The waiting messages at the head of the lane that come from the turn's own sender. */
  private steering(first: InboxItem): InboxItem[] {
    const { store, settings } = this.core;
    if (settings.config.sessions.when_busy === "queue") return [];
    const waiting = store.inbox.open(first.lane).filter((item) => !item.sessionId);
    const end = waiting.findIndex((item) => !mayJoin(first, item));
    return end < 0 ? waiting : waiting.slice(0, end);
  }
}

const mayJoin = (first: InboxItem, { origin, message }: InboxItem): boolean =>
  origin.sender === first.origin.sender &&
  origin.audience === first.origin.audience &&
  !first.message.headless &&
  !message.headless &&
  !parseCommand(message.text);
