import { estimateMessage, estimateTokens } from "../models/tokens.ts";
import type { ModelRequest } from "../models/types.ts";
import type { AssistantEntry, Briefed, Entry, Logged, PrefixEntry, ResultEntry, UserEntry } from "../store/entries.ts";
import type { Sessions } from "../store/sessions.ts";
import type { Message, ToolCall } from "../store/transcript.ts";

export type Spoken = Logged<UserEntry | AssistantEntry | ResultEntry>;

export const OUTCOME_UNKNOWN =
  "This call was interrupted, and its outcome is unknown: it may or may not have taken effect. Check before repeating it.";
const NEVER_RAN = "This call was not run, because the turn ended first.";

/** A session as the model sees it: a pure function of its log. */
export class Conversation {
  prefix?: Logged<PrefixEntry>;
  summary?: string;
  spoken: Spoken[] = [];
  lastId = 0;
  /** A fork keeps that of the session which it copies. */
  private cacheKey: string;
  private started = new Set<string>();

  /** The conversation now, or as it stood at entry `upTo`. */
  constructor(
    private readonly sessions: Sessions,
    readonly id: string,
    upTo?: number,
  ) {
    this.cacheKey = id;
    const from = upTo === undefined ? sessions.get(id)?.liveFrom : sessions.liveFromAt(id, upTo);
    for (const entry of sessions.entries(id, from, upTo)) this.apply(entry);
  }

  append(entry: Entry): void {
    this.apply(this.sessions.append(this.id, entry));
  }

  request(): ModelRequest {
    const messages: Message[] = [];
    let open: ToolCall[] = [];
    // A turn that was stopped leaves calls without results, which no provider accepts.
    const closeCalls = (): void => {
      for (const { id, name } of open.splice(0))
        messages.push({
          role: "tool",
          callId: id,
          name,
          text: this.started.has(id) ? OUTCOME_UNKNOWN : NEVER_RAN,
          failed: true,
        });
    };
    for (const entry of this.spoken) {
      if (entry.type === "result") open = open.filter((call) => call.id !== entry.callId);
      else closeCalls();
      if (entry.type === "assistant") open = [...entry.calls];
      messages.push(toMessage(entry));
    }
    closeCalls();
    const { system = "", tools = [] } = this.prefix ?? {};
    return { system, tools, messages: this.withSummary(messages), cacheKey: this.cacheKey };
  }

  /** The size of the next request: the provider's last count with an estimate of what came after, else all an estimate. */
  tokens(): number {
    const { prefix, spoken } = this;
    const estimated = estimateTokens(this.request());
    const index = spoken.findLastIndex(({ type }) => type === "assistant");
    const reply = spoken[index];
    // A count from before the prefix is of messages that have since been summarised, and a fallback's is of a window.
    if (reply?.type !== "assistant" || !reply.usage || reply.model !== prefix?.model || reply.id < (prefix?.id ?? 0))
      return estimated;
    const counted = spoken
      .slice(index)
      .reduce((sum, each) => sum + estimateMessage(toMessage(each)), reply.usage.inputTokens);
    // A figure far off is not this request's size: it may leave out what was cached, or add the provider's own tools.
    return counted > estimated / 2 && counted < estimated * 3 ? counted : estimated;
  }

  /** The calls of the latest step that have no result yet. */
  openCalls(): ToolCall[] {
    const index = this.spoken.findLastIndex((entry) => entry.type !== "result");
    const step = this.spoken[index];
    if (step?.type !== "assistant") return [];
    const results = this.spoken.slice(index + 1);
    return step.calls.filter((call) => !results.some((entry) => entry.type === "result" && entry.callId === call.id));
  }

  /** Whether a run's next step from here is a request to the model. */
  awaitsReply(): boolean {
    return this.spoken.length > 0 && this.answer() === undefined && this.openCalls().length === 0;
  }

  hasStarted(call: ToolCall): boolean {
    return this.started.has(call.id);
  }

  /** The text of the last message, if that ended a turn. */
  answer(): string | undefined {
    const last = this.spoken.at(-1);
    return last?.type === "assistant" && last.calls.length === 0 ? last.text : undefined;
  }

  /** What the model has been told of memory, skills and tools, by the prefix and by notes since. */
  briefed(): Briefed {
    const since = this.prefix?.id ?? 0;
    const note = this.spoken.findLast((entry) => entry.type === "user" && entry.briefed && entry.id > since);
    return (note?.type === "user" ? note.briefed : this.prefix?.briefed) ?? {};
  }

  private apply(entry: Logged): void {
    this.lastId = entry.id;
    switch (entry.type) {
      case "prefix":
        this.prefix = entry;
        this.spoken = this.spoken.map(outdate);
        break;
      case "started":
        this.started.add(entry.callId);
        break;
      case "attached":
      case "unanswered":
        break;
      case "compaction":
        this.summary = entry.summary;
        this.spoken = this.spoken.filter(({ id }) => id >= entry.keepFrom).map(outdate);
        break;
      case "rewind":
        this.spoken = this.spoken.filter(({ id }) => id < entry.from);
        break;
      case "fork": {
        const { prefix, summary, spoken, started, cacheKey } = new Conversation(
          this.sessions,
          entry.sessionId,
          entry.upTo,
        );
        Object.assign(this, { prefix, summary, spoken, started, cacheKey });
        break;
      }
      default:
        // A provider may use a call's id again once the earlier call has left the context.
        if (entry.type === "assistant") for (const call of entry.calls) this.started.delete(call.id);
        this.spoken.push(entry);
    }
  }

  private withSummary(messages: Message[]): Message[] {
    if (this.summary === undefined) return messages;
    const text = `[Summary of the conversation so far]\n${this.summary}\n[End of summary]`;
    const [first, ...rest] = messages;
    // Some chat templates insist that roles alternate.
    if (first?.role === "user") return [{ ...first, text: `${text}\n\n${first.text}` }, ...rest];
    return [{ role: "user", text }, ...messages];
  }
}

const outdate = (entry: Spoken): Spoken =>
  entry.type === "assistant" && entry.native ? { ...entry, native: { ...entry.native, outdated: true } } : entry;

export function toMessage(entry: Spoken): Message {
  if (entry.type === "user") return { role: "user", text: entry.text, images: entry.images };
  if (entry.type === "assistant")
    return { role: "assistant", text: entry.text, calls: entry.calls, native: entry.native };
  const { callId, name, text, introduction, images, failed } = entry;
  return { role: "tool", callId, name, text: text + (introduction ?? ""), images, failed };
}

/** Messages as plain text, for a model that reads about a conversation instead of taking part in it. */
export function toTranscript(entries: Spoken[]): string[] {
  return entries.map((entry) => {
    if (entry.type === "user") return `User: ${entry.text}`;
    if (entry.type === "result") return `Result of ${entry.name}: ${entry.text}`;
    const calls = entry.calls.map((call) => `[calls ${call.name} ${call.arguments}]`);
    return `Assistant: ${[entry.text, ...calls].join(" ").trim()}`;
  });
}
