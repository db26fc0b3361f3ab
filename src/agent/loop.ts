import { formatAddress } from "../../channels/address.ts";
import { folderFor } from "../access/audiences.ts";
import { isOwner, may } from "../access/policy.ts";
import { unlessAborted } from "../base/abort.ts";
import { messageOf } from "../base/errors.ts";
import { formatTime } from "../base/time.ts";
import { type CallOptions, ModelError, type ModelInfo, type Reply } from "../models/types.ts";
import { ToolCaller } from "./calls.ts";
import { type Compactor, isFull } from "./compaction.ts";
import { Conversation } from "./conversation.ts";
import type { Prefixes } from "./prefix.ts";
import { HALT_AT_REPEATS, Repeats, WARN_AT_REPEATS } from "./repeats.ts";
import { clip, roomFor } from "./room.ts";
import { type ActiveRun, Halt, type Services } from "./run.ts";

// Shares of the room for messages.
const WORDS_SHARE = 0.5;
const NOTES_SHARE = 0.25;
const RESULTS_SHARE = 0.4;
const MOST_FOR_RESULT = 8000;
const COMPACTIONS_PER_REQUEST = 2;
const GO_ON = "[Go on from where the summary ends.]";

export interface LoopParts extends Services {
  prefixes: Prefixes;
  compactor: Compactor;
}

/** One run's way from its input to its answer. All its state is in the log, so a new loop can take it up anywhere. */
export class Loop {
  private readonly conversation: Conversation;
  private readonly tools: ToolCaller;
  private readonly repeats = new Repeats();
  private compactionFailed = false;

  constructor(
    private readonly parts: LoopParts,
    private readonly run: ActiveRun,
    private readonly model: ModelInfo,
    private readonly callOptions: CallOptions,
  ) {
    this.conversation = new Conversation(parts.store.sessions, run.sessionId);
    this.tools = new ToolCaller(parts, run, this.conversation);
  }

  async answer(): Promise<string> {
    const { conversation, run } = this;
    await this.parts.prefixes.ensure(conversation, run, this.model);
    await this.takeInput(true);
    for (let step = 0; ; step++) {
      const answer = conversation.answer();
      if (answer !== undefined) return answer;
      if (await this.runCalls(step)) await this.takeInput(false);
      run.takeStep();
      await this.respond(step + 1);
    }
  }

  private get room(): number {
    return roomFor(this.model.contextLength, this.conversation.prefix);
  }

  private async takeInput(isStart: boolean): Promise<void> {
    const { conversation, run } = this;
    const { settings, store, prefixes } = this.parts;
    const input = await run.spec.nextInput(run, isStart);
    if (!input) return;
    const { timezone } = settings.config;
    const from = input.speaker ? `, from ${input.speaker} in ${formatAddress(run.origin)}` : "";
    const changes = prefixes.changes(conversation, run);
    const said = settings.secrets.mask(input.said);
    const notes = settings.secrets.mask([...changes.notes, ...(input.notes ?? [])].join("\n"));
    const text = [
      `[${formatTime(Date.now(), timezone)} ${timezone}${from}]`,
      await this.shorten(notes, this.room * NOTES_SHARE, "notes"),
      await this.shorten(said, this.room * WORDS_SHARE, "message"),
    ]
      .filter(Boolean)
      .join("\n");
    run.signal.throwIfAborted();
    store.db.withoutSync(() => {
      const { speaker, images } = input;
      conversation.append({
        type: "user",
        text,
        said,
        speaker,
        byGuest: !isOwner(run.origin) || undefined,
        images,
        steers: !isStart || undefined,
        briefed: changes.briefed,
      });
      if (input.outside || prefixes.showsOutsideText(run)) store.sessions.markOutside(run.sessionId);
      input.onLogged?.();
    });
  }

  /** Returns whether there were any. */
  private async runCalls(step: number): Promise<boolean> {
    const { conversation, run } = this;
    const { store, settings } = this.parts;
    const calls = conversation.openCalls();
    const tokens = Math.min((this.room * RESULTS_SHARE) / calls.length, MOST_FOR_RESULT);
    run.resultTokens = tokens;
    for (const call of calls) {
      const result = await this.tools.call(call, step);
      const repeats = this.repeats.count(call, result.text);
      const shown = await this.shorten(settings.secrets.mask(result.text) || "(no output)", tokens, "result");
      const warning =
        repeats >= WARN_AT_REPEATS ? "\n[The same call gave the same result before. Try another way, or answer.]" : "";
      const images = result.images?.map(({ data, mime }) => store.media.save(data, mime));
      store.db.withoutSync(() => {
        if (result.outside) store.sessions.markOutside(run.sessionId);
        conversation.append({
          type: "result",
          callId: call.id,
          name: call.name,
          text: shown + warning,
          images,
          failed: result.failed,
        });
      });
      if (repeats >= HALT_AT_REPEATS)
        throw new Halt(
          "repeats",
          `Stopped, because the model kept repeating the same ${call.name} call with the same result.`,
        );
    }
    return calls.length > 0;
  }

  private async respond(step: number): Promise<void> {
    const { conversation, run } = this;
    const { store, settings, extensions } = this.parts;
    await this.compactIfFull();
    await unlessAborted(extensions.fireHook("before_model_call", { ...run.hookContext, step }), run.signal);
    const { native, model, usage, ...reply } = await this.request();
    const { mask } = settings.secrets;
    const isCutAnswer = reply.cutOff && reply.calls.length === 0;
    const text = mask(reply.text);
    const calls = reply.calls.map((call) => ({ ...call, arguments: mask(call.arguments) }));
    store.db.withoutSync(() => conversation.append({ type: "assistant", text, calls, native, model, usage }));
    if (isCutAnswer && run.kind === "chat")
      run.announce("The model ran out of room for its reply, so it is cut off. Ask me to go on.");
    const { inputTokens, outputTokens } = usage;
    const event = { ...run.hookContext, step, model, text, inputTokens, outputTokens };
    await unlessAborted(extensions.fireHook("after_model_call", event), run.signal);
  }

  private async request(): Promise<Reply> {
    const { conversation, run } = this;
    const { models, compactor } = this.parts;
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
      await this.parts.compactor.compact(conversation, run, this.model);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // The request may still fit. If it does not, the provider says so and the user is told.
      this.compactionFailed = true;
      this.parts.log.warn(`Could not summarise session ${run.sessionId}: ${error.message}`);
    }
  }

  /** Cuts long text to its head and tail, and saves the whole where the model can read it. */
  private async shorten(text: string, tokens: number, label: string): Promise<string> {
    const { run, conversation } = this;
    const clipped = clip(text, tokens, `[… cut from ${text.length} characters …]`);
    // Guests and note-keeping runs have no file tools.
    if (clipped === text || !may.useFiles(run.origin) || run.kind === "flush" || run.kind === "review") return clipped;
    const path = `${folderFor(run.origin.audience, ".saved")}/${label}-${run.sessionId}-${conversation.lastId}.txt`;
    try {
      await this.parts.extensions.saveFile(path, Buffer.from(text), run);
      return clip(text, tokens, `[… cut from ${text.length} characters; the whole is in ${path} …]`);
    } catch (error) {
      this.parts.log.warn(`Could not save ${path}: ${messageOf(error)}`);
      return clipped;
    }
  }
}
