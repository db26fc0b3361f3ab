import { may } from "../access/policy.ts";
import type { Outcome, RunSpec, Words } from "../agent/run.ts";
import { withoutSilence } from "../agent/wording.ts";
import { pause } from "../base/abort.ts";
import { fromStored, joined } from "../base/messages.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Approvals } from "./approvals.ts";
import type { Channels } from "./channels.ts";
import type { Chats } from "./chats.ts";
import { parseCommand } from "./commands/command.ts";
import { Composer } from "./compose.ts";
import type { Core, TurnGuide } from "./core.ts";
import { LiveView } from "./live.ts";
import { say } from "./messages.ts";
import { Slots } from "./slots.ts";
import { recordUnanswered } from "./unanswered.ts";
import { spokenToo } from "./voice.ts";

const CRASHES_AT_MOST = 3;
const WAIT_FOR_REST_MS = 1000;

export interface Handled {
  items: InboxItem[];
  end: Outcome["end"];
}

interface TurnOutcome extends Outcome {
  /** The chat has had part of the answer already. */
  sentEarly: boolean;
  /** What the model was writing when the turn ended, if someone waited for it. */
  unfinished?: string;
  /** The messages that it began with, and those that steered it. */
  items: InboxItem[];
}

/** Takes a lane's messages through the agent to a committed answer. */
export class Turns {
  readonly slots: Slots;
  private readonly composer: Composer;
  /** A crash marks every turn under way. Each takes its last try alone, so that only the one that causes it is given up. */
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
    const { store, events, extensions } = this.core;
    const resumed = store.sessions.get(first.sessionId)?.id;
    const opening = resumed
      ? store.inbox.open(first.lane).filter((item) => item.sessionId)
      : await this.gather(first, signal);
    const sessionId = resumed ?? chats.open(first);
    const [guide = {}] = extensions.all.flatMap((each) => each.guideTurn?.(first) ?? []);
    const crashes = first.attempts - Number(this.counted.has(first.id));
    if (crashes >= CRASHES_AT_MOST) {
      const notice = say.crashed({ times: CRASHES_AT_MOST });
      const nothing = { text: "", calls: [], outside: false, sentEarly: false };
      this.conclude(first, { ...nothing, end: "failed", notice, sessionId, items: opening }, guide);
      return { items: opening, end: "failed" };
    }
    const run = (): Promise<TurnOutcome> =>
      this.slots.with(sessionId, signal, () => this.run(first, opening, sessionId, !!resumed, guide, signal));
    const outcome = await (crashes === CRASHES_AT_MOST - 1 ? this.lastTries.with(sessionId, signal, run) : run());
    const { items } = outcome;
    if (outcome.end === "shutdown") return { items: [], end: outcome.end };
    const speaks = outcome.end === "answered" && items.some(isVoiceNote) && chats.chosen(first, "voice") === "on";
    const spoken = speaks && (await spokenToo(this.core, outcome, first.origin, signal));
    this.conclude(first, { ...outcome, ...spoken }, guide);
    this.counted.delete(first.id);
    const said = items.flatMap(({ message }) => (message.wake ? [] : message.text)).join("\n");
    setImmediate(() => events.emit("turnEnded", { outcome, origin: first.origin, said, model: chats.modelOf(first) }));
    return { items, end: outcome.end };
  }

  private conclude(first: InboxItem, outcome: TurnOutcome, guide: TurnGuide): void {
    const { store, outbox } = this.core;
    const { items, end, text, notice, files, sessionId, sentEarly } = outcome;
    store.db.transaction(() => {
      const isUnwanted = guide.onEnd?.(outcome) && !isAwaited(items);
      const isAnswered = end === "answered";
      const markdown = withoutSilence(text);
      // What no model has passed on is told as it is.
      const accounts = items.flatMap(({ message: { wake } }) => (wake?.account ? fromStored(wake.account) : []));
      const words = isAnswered ? markdown : joined([...accounts, notice], "\n\n");
      const isSilent = isUnwanted || (isAnswered && !markdown && (sentEarly || isUnasked(items)));
      if (!isAnswered) recordUnanswered(this.core, first, outcome, isSilent ? undefined : outcome.unfinished);
      if (isSilent) for (const kind of ["reply", "progress"] as const) outbox.finishDraft(first, kind, "");
      outbox.answer(items, isAnswered ? "reply" : "notice", isSilent ? undefined : words, sessionId);
      if (files?.length) outbox.post({ to: first.origin, kind: "message", markdown: "", files, sessionId });
    });
  }

  private async run(
    first: InboxItem,
    opening: InboxItem[],
    sessionId: string,
    isResumed: boolean,
    { purse, recap, isQuiet, isDone }: TurnGuide,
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
      return this.composer.compose(fresh, run, { channel, model, steers: !isStart, recap });
    };
    // Counted first and taken back at shutdown, so that only a crash leaves a mark.
    if (!this.counted.has(first.id)) store.inbox.countAttempt(first.id, 1);
    this.counted.add(first.id);
    const live = new LiveView(this.core, isQuiet ? undefined : channel, first, this.shutdown);
    const sendEarly = (words: Words): void => {
      if (!isQuiet || isAwaited(items) || words.files.length > 0) live.send(words, sessionId);
    };
    const ask = may.approve(origin) && !message.headless ? approvals.approverFor(first, sessionId) : undefined;
    const outcome = await agent
      .run({
        kind: "chat",
        origin,
        sessionId,
        signal,
        choice: { model, effort: chats.chosen(first, "effort") },
        persona: people.chatSettings(origin.channel, message).persona,
        purse,
        recap,
        lasting: isResumed ? "resumed" : "new",
        isUnread: () => !!isQuiet && !isAwaited(items),
        isAwaited: () => isAwaited(items),
        isDone: (calls) => !isAwaited(items) && !!isDone?.(calls),
        nextInput,
        onEvent: live.show,
        sendEarly: message.headless ? undefined : sendEarly,
        approve: ask && ((...request) => live.whileAsking(ask(...request))),
      })
      .finally(() => live.close());
    if (outcome.end === "shutdown") store.inbox.countAttempt(first.id, -1);
    const isRead = !message.headless && (!isQuiet || isAwaited(items));
    if (outcome.end === "answered" && live.hasShown(outcome.text))
      return { ...outcome, items, text: "", sentEarly: true };
    return { ...outcome, items, sentEarly: live.hasSent, unfinished: isRead ? live.unfinished : undefined };
  }

  /** An album, a paste that the client cut up, or the ends of tasks that come together, are one turn. */
  private async gather(first: InboxItem, signal: AbortSignal): Promise<InboxItem[]> {
    const items = [first];
    const after = (): InboxItem | undefined =>
      this.core.store.inbox.open(first.lane, items.length + 1).find(({ id }) => items.every((item) => item.id !== id));
    for (let last = first; (last.message.moreMayFollow || last.message.wake) && !signal.aborted; ) {
      if (last.message.moreMayFollow && !after())
        await pause(Math.min(Math.max(last.receivedMs + WAIT_FOR_REST_MS - Date.now(), 0), WAIT_FOR_REST_MS), signal);
      const next = after();
      if (!next || !mayJoin(first, next)) break;
      const isLate = next.message.sentAtMs - last.message.sentAtMs > 10 * WAIT_FOR_REST_MS;
      // A person who spoke during the wait gets an answer of their own.
      if (first.message.wake ? !next.message.wake : isLate) break;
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

const isVoiceNote = ({ message }: InboxItem): boolean => !!message.attachments?.some(({ kind }) => kind === "voice");
const isUnasked = (items: InboxItem[]): boolean => items.every(({ message }) => message.wake);
const isAwaited = (items: InboxItem[]): boolean => items.some(({ message: { wake } }) => !wake || wake.isAwaited);

function mayJoin(first: InboxItem, { origin, message }: InboxItem): boolean {
  const { wake, headless } = first.message;
  if (origin.sender !== first.origin.sender || origin.audience !== first.origin.audience) return false;
  if (message.wake) return !!wake && wake.taskId === message.wake.taskId && headless === message.headless;
  return !headless && !message.headless && !parseCommand(message.text);
}
