import { createHash } from "node:crypto";
import { manifests } from "../../channels/table.ts";
import type { RunSpec } from "../agent/run.ts";
import type { ApprovalRequest, Run } from "../agent/tool.ts";
import { toTimerMs } from "../base/duration.ts";
import { UserError } from "../base/errors.ts";
import { asMarkdown, asProse, joined, type Message, masked, toMarkdown, toPlain } from "../base/messages.ts";
import { codeBlock } from "../base/text.ts";
import { isAhead } from "../base/time.ts";
import type { InboxItem, Received } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { Core } from "./core.ts";
import { say } from "./messages.ts";

export type Answer = "once" | "always" | "no";

export interface Approval {
  id: number;
  channel: string;
  chat: string;
  thread: string | null;
  /** Markdown. */
  reason: string;
  action: string;
  offersAlways: number;
  answer: Answer | "lapsed" | null;
  outboxId: number;
  expiresMs: number;
}

interface Asker extends Pick<Run, "origin" | "sessionId"> {
  /** The person has written something else instead of an answer. */
  isOvertaken?(): boolean;
}

const VERDICTS = { once: say.approved, always: say.approvedAlways, no: say.denied, lapsed: say.lapsed };

const LAGS_KEPT = 20;
/** Past this, messages are taken to have been held up. */
const MOST_CLOCK_LEAD_MS = 30_000;

/** Asks an owner about one action. The question and its answer are stored, so both survive a restart. */
export class Approvals {
  private readonly waiters = new Map<number, { asker: Asker; finish(): void }>();
  /** By channel, how old its latest messages seemed when they came. */
  private readonly lags = new Map<string, number[]>();

  constructor(
    private readonly core: Core,
    private readonly shutdown: AbortSignal,
  ) {}

  pending(): Approval[] {
    // What is being waited for lapses by its timer, whatever the clock says.
    return this.core.store.db
      .all<Approval>("SELECT * FROM approvals WHERE answer IS NULL ORDER BY id")
      .filter(({ id, expiresMs }) => this.waiters.has(id) || isAhead(expiresMs, this.timeMs));
  }

  /** The waiting questions that have reached this chat or thread. */
  shownAt({ channel, chat, thread }: Origin): Approval[] {
    return this.pending()
      .filter((each) => each.channel === channel && each.chat === chat && each.thread === (thread ?? null))
      .filter(({ outboxId }) => this.core.store.outbox.get(outboxId)?.shownVersion);
  }

  /**
   * What a bare yes or no can be meant for: the question that it replies to, or else those put to its sender
   * before they wrote it, and since they last spoke of something else.
   */
  answerableBy({ replyTo, sentAtMs }: Received, origin: Origin, lane: string): Approval[] {
    const { outbox, inbox } = this.core.store;
    // Some platforms make every message of a thread a reply to its first.
    const quoted = replyTo?.id === origin.thread ? undefined : replyTo;
    return this.shownAt(origin).filter(({ id, outboxId }) => {
      if (quoted) return outbox.receipts(outboxId).some(({ messageId }) => messageId === quoted.id);
      const askedMs = outbox.get(outboxId)?.createdMs ?? 0;
      const isTheirs = origin.direct || this.waiters.get(id)?.asker.origin.sender === origin.sender;
      // Platforms round times down to the second.
      const isLater = sentAtMs + this.clockLeadMs(origin) + 1000 > askedMs;
      return isTheirs && isLater && inbox.lastSpokenMs(origin, lane) <= askedMs;
    });
  }

  noteArrival({ sentAtMs }: Received, { channel }: Origin): void {
    this.lags.set(channel, [...(this.lags.get(channel) ?? []), Date.now() - sentAtMs].slice(-LAGS_KEPT));
  }

  /** How far our clock is ahead of the platform's: the lag that even its quickest message had. */
  private clockLeadMs({ channel }: Origin): number {
    const leastMs = Math.min(...(this.lags.get(channel) ?? [0]));
    return leastMs > 0 && leastMs <= MOST_CLOCK_LEAD_MS ? leastMs : 0;
  }

  /** For a turn, whose questions would hold up its lane: whatever else the person writes meanwhile counts as a no. */
  approverFor({ lane, origin }: InboxItem, sessionId: string): NonNullable<RunSpec["approve"]> {
    const waiting = (): number[] =>
      this.core.store.inbox
        .open(lane)
        .filter((item) => !item.sessionId && !item.message.wake && item.origin.sender === origin.sender)
        .filter((item) => !item.message.followsCommand)
        .map(({ id }) => id);
    let [seenId, wasOvertaken] = [0, false];
    const isOvertaken = (): boolean => waiting().some((id) => id > seenId);
    return async (...request) => {
      // The same message answers further questions, until the turn has read it.
      if (!wasOvertaken) seenId = Math.max(seenId, ...waiting());
      const isApproved = await this.ask({ origin, sessionId, isOvertaken }, ...request);
      wasOvertaken = !isApproved && isOvertaken();
      return isApproved;
    };
  }

  /** Called when a message has come. */
  reconsider(): void {
    for (const { asker, finish } of this.waiters.values()) if (asker.isOvertaken?.()) finish();
  }

  /** Silence means no. */
  async ask(asker: Asker, request: ApprovalRequest, callKey: string, signal: AbortSignal): Promise<boolean> {
    const key = createHash("sha256").update(`${callKey}\n${request.action}`).digest("base64");
    const { id, answer, expiresMs } = this.find("key", key) ?? this.open(asker, request, key);
    if (!answer && !signal.aborted && !asker.isOvertaken?.()) await this.wait(id, asker, expiresMs, signal);
    // At shutdown the question stays open for the turn that resumes.
    if (!this.shutdown.aborted) this.settle(id, asker.isOvertaken?.() ? "no" : "lapsed");
    signal.throwIfAborted();
    const given = this.find("id", id)?.answer;
    if (given === "always") request.always?.();
    return given === "once" || given === "always";
  }

  /** The caller has checked that an owner is answering. */
  answer(id: number, answer: Answer): Message {
    const approval = this.pending().find((each) => each.id === id);
    if (!approval) throw new UserError(say.notWaiting({ id }));
    const given = answer === "always" && !approval.offersAlways ? "once" : answer;
    this.settle(id, given);
    this.waiters.get(id)?.finish();
    return VERDICTS[given]();
  }

  private get timeMs(): number {
    return toTimerMs(this.core.settings.config.limits.approval_time);
  }

  private find(column: "id" | "key", value: number | string): Approval | undefined {
    return this.core.store.db.get(`SELECT * FROM approvals WHERE ${column} = ?`, value);
  }

  private open({ origin, sessionId }: Asker, request: ApprovalRequest, key: string): Approval {
    const { store, settings, outbox, people } = this.core;
    const reader = people.readers.at(origin);
    const reason = toMarkdown(masked(asProse(request.reason), settings.secrets.mask), reader);
    const action = settings.secrets.mask(toPlain(request.action, reader));
    const expiresMs = Date.now() + this.timeMs;
    return store.db.transaction(() => {
      const id = store.db.insert(
        "INSERT INTO approvals (key, channel, chat, thread, reason, action, offersAlways, expiresMs) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ...[key, origin.channel, origin.chat, origin.thread, reason, action, request.always ? 1 : 0, expiresMs],
      );
      const buttons = [
        { label: request.lasts ? say.alwaysButton() : say.onceButton(), command: `/approve ${id}` },
        ...(request.always ? [{ label: say.alwaysButton(), command: `/approve ${id} always` }] : []),
        { label: say.denyButton(), command: `/deny ${id}` },
      ];
      const howToAnswer = request.always ? say.howToReplyAlways : say.howToReply;
      const markdown = joined([question({ reason, action }), howToAnswer({ id })]);
      const offered = (manifests[origin.channel]?.hasButtons ?? true) ? buttons : undefined;
      const outboxId = outbox.post({ to: origin, kind: "approval", sessionId, markdown, buttons: offered });
      store.db.run("UPDATE approvals SET outboxId = ? WHERE id = ?", outboxId, id);
      return this.find("id", id) as Approval;
    });
  }

  private wait(id: number, asker: Asker, expiresMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", finish);
        this.waiters.delete(id);
        resolve();
      };
      const timer = setTimeout(finish, Math.min(expiresMs - Date.now(), this.timeMs));
      signal.addEventListener("abort", finish);
      this.waiters.set(id, { asker, finish });
    });
  }

  private settle(id: number, answer: NonNullable<Approval["answer"]>): void {
    const { store, outbox } = this.core;
    const approval = this.find("id", id);
    if (!approval || approval.answer) return;
    store.db.transaction(() => {
      store.db.run("UPDATE approvals SET answer = ? WHERE id = ?", answer, id);
      outbox.rewrite(approval.outboxId, joined([question(approval), VERDICTS[answer]()]));
    });
  }
}

export function question({ reason, action }: Pick<Approval, "reason" | "action">): Message {
  // Control and direction characters could make the action look like another.
  const visible = action.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  return joined([say.approvalNeeded({ reason: asMarkdown(reason) }), asMarkdown(codeBlock(visible))]);
}
