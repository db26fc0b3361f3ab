import { formatAddress } from "../../channels/address.ts";
import { isOwner, may } from "../access/policy.ts";
import { unlessAborted } from "../base/abort.ts";
import { messageOf, UserError } from "../base/errors.ts";
import { formatTime } from "../base/time.ts";
import { estimateText } from "../models/tokens.ts";
import { type CallOptions, ModelError, type ModelInfo, type Reply } from "../models/types.ts";
import type { ToolCall } from "../store/transcript.ts";
import { asCalled, ToolCaller } from "./calls.ts";
import { introductionOf } from "./catalog.ts";
import { type Compactor, isFull } from "./compaction.ts";
import { Conversation } from "./conversation.ts";
import { say } from "./messages.ts";
import { Prefixes } from "./prefix.ts";
import { HALT_AT_REPEATS, Repeats, WARN_AT_REPEATS } from "./repeats.ts";
import { withFiles } from "./reply-files.ts";
import { clip, roomFor } from "./room.ts";
import { type ActiveRun, type Answer, Halt, type Services } from "./run.ts";
import type { Tool } from "./tool.ts";
import { holdsCallMarkup, isSpeech, isWorthSending, markedCutOff, withoutSilence } from "./wording.ts";

// Shares of the room for messages.
const WORDS_SHARE = 0.5;
const NOTES_SHARE = 0.25;
const RESULTS_SHARE = 0.4;
const LONG_RESULTS_SHARE = 0.5;
const MOST_FOR_RESULT = 8000;
const MOST_FOR_LONG_RESULT = 64_000;
/** A job pays for it in every run, and before its budget is first looked at. */
const MOST_FOR_OUTPUT = 20_000;
const MARKUP_RETRIES = 2;
const COMPACTIONS_PER_REQUEST = 2;
const GO_ON = "[Go on from where the summary ends.]";
const CALL_PROPERLY =
  "[Your reply held a tool call written as text, so nothing ran and nobody saw it. Make a real tool call, or answer without the markup. To show markup, put it in a code block.]";

/** One run's way from its input to its answer. All that it needs is in the log, so a new loop can take it up anywhere. */
export class Loop {
  private readonly conversation: Conversation;
  private readonly prefixes: Prefixes;
  private readonly tools: ToolCaller;
  private readonly repeats = new Repeats();
  private compactionFailed = false;
  /** What the model has said beside its tool calls that is worth reading. */
  private asides: string[] = [];
  /** The last reply's calls, which the log has with secrets masked. */
  private written: ToolCall[] = [];
  private cutOff = false;
  private markupRetries = 0;
  private hasObjected = false;

  constructor(
    private readonly services: Services,
    private readonly compactor: Compactor,
    private readonly run: ActiveRun,
    private readonly model: ModelInfo,
    private readonly callOptions: CallOptions,
  ) {
    this.conversation = new Conversation(services.store.sessions, run.sessionId);
    this.prefixes = new Prefixes(services);
    this.tools = new ToolCaller(services, run, this.conversation);
  }

  async answer(): Promise<Answer> {
    const { conversation, run } = this;
    await this.prefixes.ensure(conversation, run, this.model);
    await this.takeInput(true);
    for (let step = 0; ; step++) {
      const closing = conversation.answer();
      if (closing !== undefined) {
        const objection = this.objectionTo(closing);
        if (!objection) return this.finish(withoutSilence(closing) ? closing : (this.wordsLeftUnsent() ?? closing));
        conversation.append({ type: "user", text: objection, said: "", steers: true });
      }
      const earlierCalls = run.calls.length;
      if (await this.runCalls(step)) await this.takeInput(false);
      if (run.spec.isDone?.(run.calls.slice(earlierCalls))) return this.finish("");
      run.takeStep();
      try {
        await this.respond(step + 1);
      } catch (error) {
        // A model that answered beside its last call may have nothing to add.
        if (error instanceof ModelError && error.failure === "empty" && this.hasJustAnswered()) return this.finish("");
        throw error;
      }
    }
  }

  private hasJustAnswered(): boolean {
    const last = this.conversation.spoken.findLast((entry) => entry.type !== "result" || entry.failed);
    return last?.type === "assistant" && this.isForReader(last.text, last.calls);
  }

  private isForReader(text: string, calls: ToolCall[]): boolean {
    if (isWorthSending(text)) return true;
    const { kind, spec } = this.run;
    const isAnswerDue = kind === "chat" ? spec.isAwaited?.() : kind === "job";
    return !!isAnswerDue && isSpeech(text) && calls.every((call) => this.toolOf(call)?.onlyTakesNotes);
  }

  /** A model that falls silent on someone who waits takes its last words for the answer, however few they were. */
  private wordsLeftUnsent(): string | undefined {
    if (!this.run.spec.isAwaited?.() || this.asides.length > 0) return undefined;
    const last = this.conversation.spoken.slice(0, -1).findLast((entry) => entry.type !== "result" || entry.failed);
    return last?.type === "assistant" && isSpeech(last.text) && !this.isForReader(last.text, last.calls)
      ? last.text
      : undefined;
  }

  private toolOf(call: ToolCall): Tool | undefined {
    const meant = asCalled(call).tool;
    return this.services.extensions.tools().find(({ name }) => name === meant);
  }

  /** Why the model must answer again, if it must. */
  private objectionTo(closing: string): string | undefined {
    // The markup is never run: it may be quoted from a page.
    if (holdsCallMarkup(closing)) {
      if (this.markupRetries++ < MARKUP_RETRIES) return CALL_PROPERLY;
      throw new UserError(say.callsAsText({ model: this.model.name }));
    }
    const objection = this.hasObjected ? undefined : this.run.spec.objectTo?.(this.whole(closing));
    if (!objection) return undefined;
    this.hasObjected = true;
    this.asides = [];
    return objection;
  }

  /** All that the reader has yet to get, with nothing said twice. */
  private whole(closing: string): string {
    if (this.run.spec.sendEarly) return this.asides.includes(closing) ? "" : closing;
    // A job's silence is its answer, which a remark on a note does not undo.
    const isQuiet = this.run.kind === "job" && closing !== "" && !withoutSilence(closing);
    const asides = isQuiet ? this.asides.filter(isWorthSending) : this.asides;
    return [...new Set(asides.filter((aside) => !closing.includes(aside))), closing].filter(Boolean).join("\n\n");
  }

  private async finish(closing: string): Promise<Answer> {
    const { run, cutOff } = this;
    const { text, files } = await withFiles(this.whole(closing), run, this.services);
    return { text: cutOff && run.kind !== "chat" ? markedCutOff(text) : text, files, cutOff };
  }

  private get room(): number {
    return roomFor(this.model.contextLength, this.conversation.prefix);
  }

  private async takeInput(isStart: boolean): Promise<void> {
    const { conversation, run, prefixes } = this;
    const { settings, store } = this.services;
    const input = await run.spec.nextInput(run, isStart);
    if (!input) return;
    const timezone = this.services.people.readers.zoneAt(run.origin);
    const from = input.speaker ? `, from ${input.speaker} in ${formatAddress(run.origin)}` : "";
    const changes = prefixes.changes(conversation, run);
    const said = settings.secrets.mask(input.said);
    const notes = settings.secrets.mask([...changes.notes, ...(input.notes ?? [])].join("\n"));
    const output = settings.secrets.mask(input.output ?? "");
    const text = [
      `[${formatTime(Date.now(), timezone)} ${timezone}${from}]`,
      await this.shorten(notes, this.room * NOTES_SHARE, "notes"),
      await this.shorten(output, Math.min(this.room * NOTES_SHARE, MOST_FOR_OUTPUT), "output"),
      await this.shorten(said, this.room * WORDS_SHARE, "message"),
    ]
      .filter(Boolean)
      .join("\n");
    run.signal.throwIfAborted();
    store.db.withoutSync(() => {
      const { speaker, images, files, quotable } = input;
      conversation.append({
        type: "user",
        text,
        said,
        speaker,
        byGuest: !isOwner(run.origin) || undefined,
        images,
        files: files?.map(settings.secrets.mask),
        quotable: quotable && (JSON.parse(settings.secrets.maskInJson(JSON.stringify(quotable))) as typeof quotable),
        steers: !isStart || undefined,
        briefed: changes.briefed,
      });
      if (input.outside) run.reach.noteRead("outside");
      if (!isOwner(run.origin) || prefixes.showsOutsideText(run)) run.reach.noteRead("members");
      run.reach.noteTyped(settings.secrets.mask(input.typed ?? ""));
      input.onLogged?.();
    });
  }

  /** Returns whether there were any. */
  private async runCalls(step: number): Promise<boolean> {
    const { conversation, run } = this;
    const { store, settings } = this.services;
    const calls = conversation.openCalls();
    run.sharesRoom = calls.length > 1;
    let taken = 0;
    for (const [index, call] of calls.entries()) {
      const tool = this.toolOf(call);
      const [share, most] = tool?.longResults
        ? [LONG_RESULTS_SHARE, MOST_FOR_LONG_RESULT]
        : [RESULTS_SHARE, MOST_FOR_RESULT];
      // What a short result leaves over goes to those after it.
      const even = (this.room * share) / calls.length;
      const tokens = Math.min(Math.max(even, (this.room * share - taken) / (calls.length - index)), most);
      run.resultTokens = tokens;
      const result = await this.tools.call(this.asWritten(call), step);
      const repeats = this.repeats.count(call, result.text);
      const shown = await this.shorten(settings.secrets.mask(result.text) || "(no output)", tokens, "result");
      const introduction = result.failed ? undefined : introductionOf(tool, conversation.spoken);
      taken += estimateText(shown) + estimateText(introduction ?? "");
      const warning =
        repeats >= WARN_AT_REPEATS ? "\n[The same call gave the same result before. Try another way, or answer.]" : "";
      const images = result.images?.map(({ data, mime }) => store.media.save(data, mime));
      store.db.withoutSync(() => {
        if (result.outside) run.reach.noteRead("outside");
        conversation.append({
          type: "result",
          callId: call.id,
          name: call.name,
          text: shown + warning,
          introduction,
          images,
          failed: result.failed,
          outcome: result.outcome,
        });
      });
      if (repeats >= HALT_AT_REPEATS) throw new Halt("repeats", say.repeating({ tool: call.name }));
    }
    return calls.length > 0;
  }

  /** A mask is never run or written. One is in a call that the model copied, or that a restart took from the log. */
  private asWritten(logged: ToolCall): ToolCall {
    const call = this.written.find(({ id }) => id === logged.id) ?? logged;
    const mask = this.services.settings.secrets.findMask(call.arguments);
    const broken = `Nothing was done: ${mask} hides a real value. Leave it out: use the variable in a command, or edit the text around it.`;
    return mask ? { ...call, broken } : call;
  }

  private async respond(step: number): Promise<void> {
    const { conversation, run } = this;
    const { store, settings, extensions } = this.services;
    await this.compactIfFull();
    await unlessAborted(extensions.fireHook("before_model_call", { ...run.hookContext, step }), run.signal);
    const { native, model, usage, ...reply } = await this.request();
    const { mask } = settings.secrets;
    this.cutOff = reply.cutOff && reply.calls.length === 0;
    const text = mask(reply.text);
    const calls = reply.calls.map((call) => ({ ...call, arguments: settings.secrets.maskInJson(call.arguments) }));
    this.written = reply.calls;
    const isAside = calls.length > 0 && this.isForReader(text, calls) && !this.asides.includes(text);
    if (isAside) this.asides.push(text);
    const early = isAside && run.spec.sendEarly && (await withFiles(text, run, this.services));
    store.db.withoutSync(() => {
      conversation.append({ type: "assistant", text, calls, native, model, usage, asker: calls[0] && run.asker });
      if (early) run.spec.sendEarly?.(early);
    });
    if (this.cutOff && run.kind === "chat") run.announce(say.cutOff());
    const { inputTokens, outputTokens } = usage;
    const event = { ...run.hookContext, step, model, text, inputTokens, outputTokens };
    await unlessAborted(extensions.fireHook("after_model_call", event), run.signal);
  }

  private async request(): Promise<Reply> {
    const { conversation, run, compactor } = this;
    const { models } = this.services;
    for (let compactions = 0; ; compactions++) {
      // A compaction may keep nothing. The summary then needs a message to stand before, or the next would change it.
      if (conversation.spoken.length === 0) conversation.append({ type: "user", text: GO_ON, said: "", steers: true });
      try {
        return await models.respond(conversation.request(), this.callOptions);
      } catch (error) {
        const isTooLong = error instanceof ModelError && error.failure === "too-long";
        if (!isTooLong || compactions === COMPACTIONS_PER_REQUEST || run.kind === "flush") throw error;
        // The refusal may have revealed the real context length.
        Object.assign(this.model, await models.describe(run.choice, run.signal));
        await compactor.compact(conversation, run, this.model);
      }
    }
  }

  private async compactIfFull(): Promise<void> {
    const { conversation, run } = this;
    if (this.compactionFailed || run.kind === "flush" || conversation.spoken.length < 2) return;
    if (!isFull(conversation, this.model)) return;
    try {
      await this.compactor.compact(conversation, run, this.model);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // The request may still fit. If it does not, the provider says so and the user is told.
      this.compactionFailed = true;
      this.services.log.warn(`Could not summarise session ${run.sessionId}: ${error.message}`);
    }
  }

  /** Cuts long text to its head and tail, and saves the whole where the model can read it. */
  private async shorten(text: string, tokens: number, label: string): Promise<string> {
    const { run, conversation } = this;
    const clipped = clip(text, tokens, `[… cut from ${text.length} characters …]`);
    // Guests and note-keeping runs have no file tools.
    if (clipped === text || !may.useFiles(run.origin) || run.kind === "flush" || run.kind === "review") return clipped;
    const path = `.saved/${label}-${run.sessionId}-${conversation.lastId}.txt`;
    try {
      await this.services.extensions.saveFile(path, Buffer.from(text), run);
      return clip(text, tokens, `[… cut from ${text.length} characters; the whole is in ${path} …]`);
    } catch (error) {
      this.services.log.warn(`Could not save ${path}: ${messageOf(error)}`);
      return clipped;
    }
  }
}
