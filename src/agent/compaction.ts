import { estimateText, estimateTokens } from "../models/tokens.ts";
import type { Choice, ModelInfo } from "../models/types.ts";
import { type Conversation, type Spoken, toMessage, toTranscript } from "./conversation.ts";
import { Prefixes } from "./prefix.ts";
import flushPrompt from "./prompts/flush.md";
import summarisePrompt from "./prompts/summarise.md";
import { clip, roomFor } from "./room.ts";
import type { ActiveRun, IsolatedSpec, Outcome, Services } from "./run.ts";

// Shares of the room for messages.
const SPARE_SHARE = 0.15;
const KEPT_SHARE = 0.3;
const UNREAD_SHARE = 0.7;
const SUMMARY_SHARE = 0.25;
const PIECE_SHARE = 0.6;
const MOST_FOR_SUMMARY = 2500;
const FLUSH_STEPS = 3;

interface SideRuns {
  runIsolated(prompt: string, spec: IsolatedSpec): Promise<Outcome>;
  askWithin(run: ActiveRun, prompt: string, choice: Choice): Promise<string>;
}

const sizeOf = (entries: Spoken[]): number =>
  estimateTokens({ system: "", tools: [], messages: entries.map(toMessage) });

export function isFull(conversation: Conversation, { contextLength }: ModelInfo): boolean {
  const spare = roomFor(contextLength, conversation.prefix) * SPARE_SHARE;
  return conversation.tokens() > roomFor(contextLength) - spare;
}

/**
 * The index of the first entry to keep: as many as fit in `tokens`, and never a result without its call.
 * The message or the results that the model has yet to read are worth more than any summary, and may take `unreadTokens`.
 */
export function chooseCut(spoken: Spoken[], tokens: number, unreadTokens: number): number {
  let cut = spoken.length;
  let size = 0;
  for (let index = spoken.length - 1; index > 0; index--) {
    size += sizeOf(spoken.slice(index, index + 1));
    const isUnread = cut === spoken.length && spoken.at(-1)?.type !== "assistant";
    if (size > (isUnread ? unreadTokens : tokens)) break;
    if (spoken[index]?.type !== "result") cut = index;
  }
  return cut;
}

/** Replaces the older part of a conversation with a summary. The log keeps all of it. */
export class Compactor {
  constructor(
    private readonly services: Services,
    private readonly agent: SideRuns,
  ) {}

  /** If the summary cannot be had, this throws and the history is as it was. */
  async compact(conversation: Conversation, run: ActiveRun, model: ModelInfo): Promise<void> {
    run.spec.onEvent?.({ kind: "compacting" });
    const { spoken } = conversation;
    const room = roomFor(model.contextLength, conversation.prefix);
    const unreadTokens = spoken.at(-1)?.type === "user" ? Number.POSITIVE_INFINITY : room * UNREAD_SHARE;
    // A provider may find too long what the estimate allows, so shrink from the actual size.
    const cut = chooseCut(spoken, Math.min(room, sizeOf(spoken)) * KEPT_SHARE, unreadTokens);
    const older = toTranscript(spoken.slice(0, cut));
    if (run.kind === "chat") await this.flushMemory(older, run, conversation);
    const summaryTokens = Math.min(room * SUMMARY_SHARE, MOST_FOR_SUMMARY);
    const summarised = await this.summarise(conversation.summary, older, summaryTokens, run);
    const summary = [summarised, run.spec.recap?.(run) || []].flat().join("\n");
    this.services.store.db.withoutSync(() => {
      conversation.append({ type: "compaction", summary, keepFrom: spoken[cut]?.id ?? conversation.lastId + 1 });
      conversation.append(new Prefixes(this.services).build("compaction", run, model));
    });
  }

  /** One chance to save memories. Its failure is no reason to stop. */
  private async flushMemory(lines: string[], run: ActiveRun, conversation: Conversation): Promise<void> {
    const choice = { ...run.choice, task: "flush_memory" } as const;
    const { contextLength } = await this.services.models.describe(choice, run.signal);
    const transcript = clip(lines.join("\n"), roomFor(contextLength, conversation.prefix) * PIECE_SHARE);
    await this.agent.runIsolated(`${flushPrompt}\n${transcript}`, {
      kind: "flush",
      origin: run.origin,
      signal: run.signal,
      parent: run,
      choice,
      limits: { steps: FLUSH_STEPS },
    });
  }

  /** Reads in pieces that fit the summarising model, carrying the summary from one to the next. */
  private async summarise(
    earlier: string | undefined,
    lines: string[],
    tokens: number,
    run: ActiveRun,
  ): Promise<string> {
    const choice = { ...run.choice, task: "compression" } as const;
    const { contextLength } = await this.services.models.describe(choice, run.signal);
    const length = `Use at most ${Math.round(tokens / 2)} words.`;
    let summary = earlier ?? "";
    for (const piece of inPieces(lines, roomFor(contextLength) * PIECE_SHARE)) {
      const before = summary && `Summary of what came before:\n${clip(summary, contextLength * SUMMARY_SHARE)}\n\n`;
      const prompt = `${summarisePrompt.trim()} ${length}\n\n${before}${piece}`;
      summary = await this.agent.askWithin(run, prompt, choice);
    }
    return clip(summary, tokens);
  }
}

function inPieces(lines: string[], tokens: number): string[] {
  const pieces: string[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const line of lines.map((whole) => clip(whole, tokens))) {
    size += estimateText(line);
    if (size > tokens) {
      pieces.push([]);
      size = estimateText(line);
    }
    pieces.at(-1)?.push(line);
  }
  return pieces.map((piece) => piece.join("\n"));
}
