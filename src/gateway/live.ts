import type { Logger } from "pino";
import type { Channel } from "../../channels/contract.ts";
import type { RunEvent } from "../agent/run.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { explainFailure } from "../store/database.ts";
import type { InboxItem } from "../store/inbox.ts";
import { LocalChannel } from "./local.ts";

const TYPING_EVERY_MS = 4000;
const PROGRESS_AFTER_MS = 4000;
const PROGRESS_EVERY_MS = 2000;

/** What a chat sees while its turn runs: a typing sign, the reply as it grows, and a line on what is running. */
export class LiveView {
  private readonly startedMs = Date.now();
  private readonly typing: NodeJS.Timeout;
  private typingShown?: Promise<void>;
  private previewTimer?: NodeJS.Timeout;
  private progressTimer?: NodeJS.Timeout;
  private text = "";
  private progress = "";

  constructor(
    private readonly parts: { outbox: Outbox; log: Logger },
    private readonly channel: Channel | undefined,
    private readonly item: InboxItem,
    private readonly signal: AbortSignal,
  ) {
    const showTyping = (): void => {
      this.typingShown = channel?.showTyping?.(item.origin, item.message.id, signal).catch(() => undefined);
    };
    showTyping();
    this.typing = setInterval(showTyping, TYPING_EVERY_MS);
  }

  readonly show = (event: RunEvent): void => {
    const { channel, item } = this;
    if (!channel?.edit || item.message.headless) return;
    const gapMs = channel.gapMs(item.origin);
    if (event.kind === "text") {
      this.text = event.text;
      // The first preview waits too, so a reply that is ready at once is one message.
      if (this.text) this.previewTimer ??= setTimeout(() => this.draft("reply"), gapMs);
      return;
    }
    this.closePreview();
    if (channel instanceof LocalChannel) {
      channel.tell({ type: "activity", activity: event });
      return;
    }
    this.progress = describe(event);
    const dueInMs = Math.max(this.startedMs + PROGRESS_AFTER_MS - Date.now(), PROGRESS_EVERY_MS, gapMs);
    this.progressTimer ??= setTimeout(() => this.draft("progress"), dueInMs);
  };

  close(): void {
    const { channel, item, signal } = this;
    clearInterval(this.typing);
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
    this.parts.outbox.finishDraft(this.item, "reply", this.text);
    this.text = "";
  }

  private draft(kind: "reply" | "progress"): void {
    if (kind === "reply") this.previewTimer = undefined;
    else this.progressTimer = undefined;
    try {
      this.parts.outbox.draft(this.item, kind, kind === "reply" ? this.text : this.progress);
    } catch (error) {
      this.parts.log.warn(`Could not show a ${kind} draft: ${explainFailure(error)}`);
    }
  }
}

function describe(event: Exclude<RunEvent, { kind: "text" }>): string {
  if (event.kind === "compacting") return "Summarising the conversation so far…";
  const running = `${event.name} ${event.detail}`.trim().replaceAll("`", "'");
  return `Working, step ${event.step}: \`${running}\``;
}
