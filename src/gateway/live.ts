import type { Channel } from "../../channels/contract.ts";
import type { RunEvent, Words } from "../agent/run.ts";
import { withoutSilence } from "../agent/wording.ts";
import { asDuration, fromStored, type Message, type Text } from "../base/messages.ts";
import { explainFailure } from "../store/database.ts";
import { type InboxItem, replyTargetOf } from "../store/inbox.ts";
import type { Core } from "./core.ts";
import { type Activity, LocalChannel } from "./local.ts";
import { say } from "./messages.ts";

/** The request to the model goes first, and an answer that is ready at once needs no sign. */
const TYPING_AFTER_MS = 100;
const TYPING_EVERY_MS = 4000;
const PROGRESS_AFTER_MS = 4000;
const PROGRESS_EVERY_MS = 2000;
/** A long turn is shown less and less often, since platforms count edits by the minute. */
const GAP_GROWS_EVERY_MS = 10_000;
const MOST_GAPS = 5;

/** What a chat sees while its turn runs: a typing sign, the reply as it grows, and a line on what is running. */
export class LiveView {
  private readonly startedMs = Date.now();
  private typing: NodeJS.Timeout;
  private typingShown?: Promise<void>;
  private previewTimer?: NodeJS.Timeout;
  private progressTimer?: NodeJS.Timeout;
  private text = "";
  private progress: Text = "";
  private questions = 0;
  hasSent = false;
  /** The last preview that stayed as a message when a tool call followed it. */
  private kept?: string;
  /** The latest words that have not become a message. Those of a request that broke off stay until there are new ones. */
  unfinished = "";

  constructor(
    private readonly core: Core,
    private readonly channel: Channel | undefined,
    private readonly item: InboxItem,
    private readonly signal: AbortSignal,
  ) {
    const showTyping = (): void => {
      this.typing = setTimeout(showTyping, TYPING_EVERY_MS);
      if (this.questions > 0) return;
      this.typingShown = channel?.showTyping?.(item.origin, item.message.id, signal).catch(() => undefined);
    };
    this.typing = setTimeout(showTyping, TYPING_AFTER_MS);
  }

  readonly show = (event: RunEvent): void => {
    const { channel, item } = this;
    if (event.kind === "text") this.unfinished = event.text || this.unfinished;
    else if (event.kind !== "waiting") this.unfinished = "";
    if (channel instanceof LocalChannel) channel.activity = event.kind === "text" ? undefined : event;
    if (!channel?.edit || item.message.headless) return;
    if (this.core.settings.config.channels[item.origin.channel]?.streaming === false) return;
    const growth = channel instanceof LocalChannel ? 1 : 1 + (Date.now() - this.startedMs) / GAP_GROWS_EVERY_MS;
    const gapMs = channel.gapMs(item.origin) * Math.min(Math.max(growth, 1), MOST_GAPS);
    if (event.kind === "text") {
      this.text = event.text;
      // The first preview waits too, so a reply that is ready at once is one message.
      if (this.text) this.previewTimer ??= setTimeout(() => this.draft("reply"), gapMs);
      return;
    }
    if (event.kind !== "waiting") this.closePreview();
    if (channel instanceof LocalChannel) {
      channel.tell({ type: "activity", activity: event });
      return;
    }
    if (event.kind !== "asking") this.progress = describeActivity(event);
    const dueInMs = Math.max(this.startedMs + PROGRESS_AFTER_MS - Date.now(), PROGRESS_EVERY_MS, gapMs);
    this.progressTimer ??= setTimeout(() => this.draft("progress"), dueInMs);
  };

  /** Until there is an answer, the chat is told that the turn waits, and not that it works. */
  async whileAsking(answer: Promise<boolean>): Promise<boolean> {
    const local = this.channel instanceof LocalChannel ? this.channel : undefined;
    const before = local?.activity;
    this.questions++;
    // A local chat reads this when the question reaches it.
    if (local) local.activity = { kind: "asking" };
    else this.show({ kind: "asking" });
    try {
      return await answer;
    } finally {
      this.questions--;
      if (local?.activity?.kind === "asking" && this.questions === 0)
        local.activity = before?.kind === "asking" ? undefined : before;
      if (this.core.store.outbox.draft(this.item.id, "progress")) this.draft("progress");
    }
  }

  /** Sends words that came beside a tool call as a message of their own, in place of their preview. */
  send({ text, files }: Words, sessionId: string): void {
    const { outbox } = this.core;
    const post = { to: this.item.origin, replyTo: replyTargetOf(this.item), sessionId };
    const markdown = withoutSilence(text);
    this.text = "";
    this.unfinished = "";
    this.hasSent = true;
    if (!outbox.finishDraft(this.item, "reply", markdown)) outbox.post({ ...post, kind: "reply", markdown });
    if (files.length > 0) outbox.post({ ...post, kind: "message", markdown: "", files });
  }

  hasShown(words: string): boolean {
    return this.kept !== undefined && this.core.settings.secrets.mask(this.kept).trim() === words.trim();
  }

  close(): void {
    const { channel, item, signal } = this;
    if (channel instanceof LocalChannel) channel.activity = undefined;
    clearTimeout(this.typing);
    clearTimeout(this.previewTimer);
    clearTimeout(this.progressTimer);
    this.typingShown?.then(() => channel?.hideTyping?.(item.origin, item.message.id, signal)).catch(() => undefined);
  }

  /**
   * Words that were shown before a tool call stay as a message of their own, so that the answer comes last.
   * Those of a request that broke off, in this process or the one before, are taken down.
   */
  private closePreview(): void {
    clearTimeout(this.previewTimer);
    this.previewTimer = undefined;
    if (this.core.outbox.finishDraft(this.item, "reply", this.text) && this.text) this.kept = this.text;
    this.text = "";
  }

  private draft(kind: "reply" | "progress"): void {
    if (kind === "reply") this.previewTimer = undefined;
    else {
      clearTimeout(this.progressTimer);
      this.progressTimer = undefined;
    }
    const progress = this.questions > 0 ? say.waitingForYou() : this.progress;
    try {
      this.core.outbox.draft(this.item, kind, kind === "reply" ? this.text : progress);
    } catch (error) {
      this.core.log.warn(`Could not show a ${kind} draft: ${explainFailure(error)}`);
    }
  }
}

export function describeActivity(event: Activity): Message {
  if (event.kind === "waiting")
    return say.waitingForModel({ cause: fromStored(event.cause), time: asDuration(event.waitMs) });
  if (event.kind === "asking") return say.waitingForYou();
  if (event.kind === "compacting") return say.compacting();
  return say.working({ step: event.step, call: `${event.name} ${event.detail}`.trim() });
}
