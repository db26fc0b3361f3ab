import { may } from "../access/policy.ts";
import { whileAllowed } from "../access/revocation.ts";
import { withDeadline } from "../base/abort.ts";
import { toMs, toTimerMs } from "../base/duration.ts";
import { textOf, UserError } from "../base/errors.ts";
import { asDuration, asMarkdown, joined, type Message } from "../base/messages.ts";
import { type CallOptions, type Choice, ModelError, type ModelInfo } from "../models/types.ts";
import { isStorageFailure } from "../store/database.ts";
import type { Image } from "../store/transcript.ts";
import { accountFromLog, accountPrompt } from "./account.ts";
import { type Account, Budget } from "./budget.ts";
import { Compactor } from "./compaction.ts";
import { Conversation } from "./conversation.ts";
import { Loop } from "./loop.ts";
import { say } from "./messages.ts";
import { clip, roomFor } from "./room.ts";
import {
  ActiveRun,
  type Answer,
  type Caller,
  Halt,
  type HaltReason,
  type IsolatedSpec,
  type Outcome,
  type RunSpec,
  type Services,
} from "./run.ts";
import { type Run, WORKING_RUNS } from "./tool.ts";
import { holdsCallMarkup, markedCutOff, withoutSilence } from "./wording.ts";

const LIMITS: HaltReason[] = ["steps", "deadline", "repeats", "budget", "daily-cap"];
const LAST_CALL_MS = { least: 10_000, most: 120_000 };
/** How often a turn's time is stored within its limit, besides at each step. */
const SAVES_OF_TIME = 20;

/** Every use of a model goes through here, under a deadline and the budget. */
export class Agent {
  readonly budget: Budget;
  private readonly compactor: Compactor;

  constructor(private readonly services: Services) {
    this.compactor = new Compactor(services, this);
    this.budget = new Budget(services);
  }

  /** Takes a turn in a session. It rejects only if the store fails; at shutdown the turn is left to be resumed. */
  run(spec: RunSpec): Promise<Outcome> {
    return this.supervise(spec, WORKING_RUNS.includes(spec.kind), (run, model) =>
      new Loop(this.services, this.compactor, run, model, this.callOptions(spec, run)).answer(),
    );
  }

  /** Answers `prompt` in a new session that ends with the answer. */
  async runIsolated(prompt: string, { notes, output, typed, ...spec }: IsolatedSpec): Promise<Outcome> {
    const { store, extensions } = this.services;
    const begun = store.sessions.get(spec.sessionId ?? null);
    const sessionId = begun?.id ?? store.db.withoutSync(() => this.openSession(spec));
    const context = { sessionId, channel: spec.origin.channel, chat: spec.origin.chat };
    if (!begun) await extensions.fireHook("session_start", { ...context, kind: spec.kind });
    const outcome = await this.run({
      ...spec,
      sessionId,
      lasting: spec.sessionId ? (begun ? "resumed" : "new") : undefined,
      nextInput: async () => (store.sessions.hasTurns(sessionId) ? undefined : { said: prompt, typed, notes, output }),
    });
    if (spec.sessionId && outcome.end === "shutdown") return outcome;
    store.db.withoutSync(() => {
      store.sessions.end(sessionId);
      if (spec.parent) store.sessions.passSources(sessionId, spec.parent.sessionId);
    });
    await extensions.fireHook("session_end", { ...context, reason: outcome.end });
    return outcome;
  }

  private openSession({
    kind,
    origin,
    sessionId,
    parent,
    startedBy,
    job = parent?.job,
    read = [],
    outside,
  }: IsolatedSpec): string {
    const { sessions } = this.services.store;
    const id = sessions.create(kind, origin, sessionId);
    sessions.setParent(id, parent?.sessionId ?? sessions.get(startedBy ?? null)?.id);
    if (parent) sessions.passSources(parent.sessionId, id);
    if (job) sessions.addFacts(id, "job", [job.name]);
    for (const source of read) sessions.noteRead(id, source);
    if (outside) sessions.noteRead(id, "outside");
    return id;
  }

  /** Summarises the older part of a session now. */
  compact(spec: Omit<RunSpec, "nextInput">): Promise<Outcome> {
    return this.supervise({ ...spec, nextInput: async () => undefined }, false, async (run, model) => {
      await this.compactor.compact(new Conversation(this.services.store.sessions, run.sessionId), run, model);
      return { text: String(say.compacted()), notice: say.compacted() };
    });
  }

  /** One question with no tools and no session, cut to fit the model. Throws a `ModelError` or a `Halt`. */
  ask(prompt: string, caller: Caller & { images?: Image[] }): Promise<string> {
    const { models, settings } = this.services;
    return this.withTimeLimit(caller.signal, undefined, 0, async (signal) => {
      const run = caller.parent instanceof ActiveRun ? caller.parent : undefined;
      const options = { ...this.callOptions(caller, run), signal, onEvent: undefined };
      const { contextLength } = await models.describe(options.choice, signal);
      const text = clip(settings.secrets.mask(prompt), roomFor(contextLength));
      const messages = [{ role: "user" as const, text, images: caller.images }];
      const reply = await models.respond({ system: "", tools: [], messages }, options);
      if (!reply.text.trim()) throw new ModelError("empty", say.noText({ model: reply.model }));
      return settings.secrets.mask(reply.cutOff ? markedCutOff(reply.text.trim()) : reply.text.trim());
    });
  }

  /** As `ask`, for a tool: on its run's budget, and stopped with it. */
  askWithin(run: Run, prompt: string, choice: Choice, images?: Image[]): Promise<string> {
    return this.ask(prompt, { origin: run.origin, signal: run.signal, parent: run, choice, images });
  }

  private async supervise(
    spec: RunSpec,
    givesAccount: boolean,
    work: (run: ActiveRun, model: ModelInfo) => Promise<Answer>,
  ): Promise<Outcome> {
    const { store, models, log, people } = this.services;
    let run: ActiveRun | undefined;
    const outcome = (end: Outcome["end"], notice?: Message): Outcome => {
      const { sessionId } = spec;
      const outside = store.sessions.get(sessionId)?.outside ?? false;
      return { end, text: String(notice), notice, sessionId, calls: run?.calls ?? [], outside };
    };
    const limited = (allowed: AbortSignal): Promise<Answer> => {
      // It may log nothing before its request, which another crash would then leave uncounted.
      if (spec.lasting === "resumed") store.sessions.touch(spec.sessionId);
      const used = (spec.lasting === "resumed" && store.sessions.turnUse(spec.sessionId)) || { steps: 0, ms: 0 };
      return this.withTimeLimit(allowed, spec.limits?.timeMs, used.ms, async (signal, abort) => {
        const active = new ActiveRun(this.services, spec, signal, abort, used);
        run = active;
        const saving = spec.lasting && setInterval(() => this.saveUse(active), this.timeOf(spec) / SAVES_OF_TIME);
        try {
          return await work(active, { ...(await models.describe(active.choice, signal)) });
        } catch (error) {
          throw signal.aborted ? signal.reason : error;
        } finally {
          clearInterval(saving);
        }
      });
    };
    try {
      // A job watches over its own rights, which depend on all its destinations, and a parent over its children's.
      const isAllowed = (): boolean => Boolean(spec.job ?? spec.parent) || people.isStillAllowed(spec.origin);
      return await whileAllowed(this.services.settings, isAllowed, spec.signal, (allowed) =>
        limited(allowed).then(
          (answer) => ({ ...outcome("answered"), ...answer }),
          async (error: unknown) => {
            if (!(error instanceof Halt && LIMITS.includes(error.reason) && run && givesAccount)) throw error;
            return outcome(error.reason, await this.accountOf(run, error, allowed));
          },
        ),
      );
    } catch (error) {
      if (isStorageFailure(error)) throw error;
      if (error instanceof Halt) return outcome(error.reason, error.text);
      if (spec.signal.aborted) return outcome("stopped", error instanceof UserError ? error.text : say.stopped());
      if (error instanceof ModelError || error instanceof UserError)
        log.warn(`A ${spec.kind} run failed: ${error.message}`);
      else log.error({ err: error }, `A ${spec.kind} run failed`);
      return { ...outcome("failed", textOf(error)), error };
    }
  }

  /** The limit that was met, what was done, and how to go on. */
  private async accountOf(run: ActiveRun, { reason, text }: Halt, signal: AbortSignal): Promise<Message> {
    const conversation = new Conversation(this.services.store.sessions, run.sessionId);
    const fromLog = accountFromLog(conversation);
    if (!fromLog) return text;
    const mayAsk = (reason === "steps" || reason === "deadline") && !signal.aborted && !run.spec.isUnread?.();
    const words = mayAsk && (await this.lastWords(run, conversation, signal));
    const account = joined([text, words ? asMarkdown(words) : fromLog, run.kind === "chat" && say.howToGoOn()], "\n\n");
    // The user may refer to it, and after a crash it stands as the answer.
    if (words) conversation.append({ type: "assistant", text: String(account), calls: [] });
    return account;
  }

  /** Nothing if the model fails to give them, or a cap forbids it. */
  private async lastWords(run: ActiveRun, conversation: Conversation, parent: AbortSignal): Promise<string> {
    const timeMs = Math.min(Math.max(this.timeOf(run.spec), LAST_CALL_MS.least), LAST_CALL_MS.most);
    try {
      const words = await this.withTimeLimit(parent, timeMs, 0, (signal) =>
        this.ask(accountPrompt(conversation), { origin: run.origin, signal, parent: run, choice: run.choice }),
      );
      return holdsCallMarkup(words) ? "" : withoutSilence(words);
    } catch (error) {
      parent.throwIfAborted();
      if (error instanceof ModelError || error instanceof Halt) return "";
      throw error;
    }
  }

  private saveUse(run: ActiveRun): void {
    try {
      run.saveUse();
    } catch (error) {
      // The run's own next write meets the same failure.
      this.services.log.debug({ err: error }, "Could not store a turn's time");
    }
  }

  private timeOf({ limits }: RunSpec): number {
    return limits?.timeMs ?? toTimerMs(this.services.settings.config.limits.turn_time);
  }

  private withTimeLimit<Result>(
    parent: AbortSignal,
    ownMs: number | undefined,
    usedMs: number,
    work: (signal: AbortSignal, abort: (reason: Error) => void) => Promise<Result>,
  ): Promise<Result> {
    const timeMs = ownMs ?? toMs(this.services.settings.config.limits.turn_time);
    const notice = ownMs === undefined ? say.timeLimit : say.ownTimeLimit;
    const overdue = (): Halt => new Halt("deadline", notice({ time: asDuration(timeMs) }));
    return withDeadline(parent, Math.max(timeMs - usedMs, 0), overdue, work);
  }

  private callOptions(caller: Caller, run?: ActiveRun): CallOptions {
    const account: Account = { origin: caller.origin, job: (caller.job ?? run?.job)?.name, run };
    return {
      choice: { model: run?.choice.model, ...caller.choice },
      signal: run?.signal ?? caller.signal,
      isInGroup: !caller.origin.direct,
      loadImage: this.services.store.media.load,
      beforeRequest: () => {
        try {
          this.budget.check(account);
        } catch (error) {
          // Ends the run's tools and subagents too.
          if (error instanceof Halt) run?.abort(error);
          throw error;
        }
        // The text of a request that broke off is void.
        run?.spec.onEvent?.({ kind: "text", text: "" });
      },
      allowance: () => this.budget.allowance(account),
      onUsage: (model, usage) => this.budget.record(account, model, usage),
      onEvent: (event) => {
        if (event.kind !== "fallback") run?.spec.onEvent?.(event);
        else if (run?.kind === "chat" && may.hearOfTrouble(run.origin)) run.announce(event.notice);
        else this.services.outbox.notifyOwner(event.notice);
      },
    };
  }
}
