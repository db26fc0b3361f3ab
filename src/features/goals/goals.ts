import { once } from "node:events";
import { ActiveRun, type Outcome } from "../../agent/run.ts";
import type { Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { withDeadline } from "../../base/abort.ts";
import { toMs } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration, joined, type Message } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import type { CommandCall } from "../../gateway/commands/command.ts";
import type { TurnGuide } from "../../gateway/core.ts";
import { type InboxItem, replyTargetOf } from "../../store/inbox.ts";
import type { Origin } from "../../store/origin.ts";
import { type Ending, isHalted, type Task } from "../tasks/task.ts";
import { overspending, type Tasks } from "../tasks/tasks.ts";
import { say } from "./messages.ts";
import { type Notes, progressIn, recapOf, withNote } from "./notes.ts";
import goOn from "./prompts/go-on.md";

const KIND = "goal";
const IDLE_TURNS_AT_MOST = 3;
const GOAL_CHARS = 2000;
const LATEST_CHARS = 300;
/** Enough to find each person's goal in a group where they have a session each. */
const GOALS_SEARCHED = 32;
/** Nothing announces a new day. */
const CAP_RECHECK_MS = 600_000;
const SHOW_NOTES_EVERY_MS = 10_000;

interface State extends Notes {
  turns: number;
  /** The latest turns in a row that got nothing done. */
  idleTurns: number;
  /** A limit ended its last turn, so it has more to do than wait. */
  wasInterrupted?: boolean;
  /** The outbox row that shows its progress. */
  progressId?: number;
}

export type Goal = Task<State>;
type Phase = "working" | "waiting" | "capped" | "ended";

/** A goal is a task whose work is one turn of its chat after another. */
export class Goals {
  private readonly startTask;
  private shownMs = 0;

  constructor(
    private readonly app: App,
    private readonly tasks: Tasks,
  ) {
    this.startTask = tasks.register<State>({
      name: KIND,
      label: say.label,
      resumes: true,
      takesTurns: true,
      howToGoOn: say.howToResume(),
      run: ({ id }, { signal }) => this.pursue(id, signal),
      result: ({ state }) => ({ output: progressIn(state), sources: state.sources }),
      describe: (goal) => ({ text: goal.state.text, progress: this.tallyOf(goal, this.phaseOf(goal)) }),
      onEnd: (goal) => {
        app.store.inbox.withdrawTurnsOf(goal.id);
        this.show(goal);
      },
    });
  }

  /** The last goal of this origin's lane and audience, running or not. */
  latestAt(origin: Origin): Goal | undefined {
    const { tasks } = this;
    return tasks.table
      .latestAt<State>(origin, GOALS_SEARCHED, KIND)
      .find((goal) => goal.origin.audience === origin.audience && tasks.laneOf(goal) === tasks.laneOf({ origin }));
  }

  runningAt(origin: Origin): Goal | undefined {
    const goal = this.latestAt(origin);
    return goal?.status === "running" ? goal : undefined;
  }

  start(from: Run | CommandCall, notes: Notes): void {
    const { settings, store, outbox } = this.app;
    const running = this.runningAt(from.origin);
    if (running) throw new UserError(say.oneAtATime({ id: String(running.id) }));
    if (notes.text.length > GOAL_CHARS) throw new UserError(say.tooLong({ most: GOAL_CHARS }));
    const { max_time, max_tokens: tokens, max_usd: usd } = settings.config.goals;
    const text = settings.secrets.mask(notes.text);
    const state = { ...notes, text, turns: 0, idleTurns: 0, wasInterrupted: false };
    store.db.transaction(() => {
      const goal = this.startTask(from, { title: text, state, timeMs: toMs(max_time), budget: { tokens, usd } });
      const replyTo = "item" in from ? replyTargetOf(from.item) : undefined;
      const progressId = outbox.post({ to: goal.origin, kind: "notice", markdown: this.progressOf(goal), replyTo });
      this.save(goal, { progressId });
      // The rest of this turn works for the goal, and so do the tasks that it starts.
      if (from instanceof ActiveRun) from.purse = this.tasks.purseOf(goal.id);
    });
  }

  note(goal: Goal, note: string, { sessionId }: Run): void {
    const saved = this.save(goal, { ...withNote(goal.state, note), sources: this.sourcesOf(goal, sessionId) });
    if (Date.now() - this.shownMs >= SHOW_NOTES_EVERY_MS) this.show(saved);
  }

  finish(goal: Goal, ending: Ending, { sessionId }: Run): void {
    this.save(goal, { turns: goal.state.turns + 1, sources: this.sourcesOf(goal, sessionId) });
    this.tasks.end(goal.id, ending);
  }

  progressOf(goal: Goal): Message {
    const { id, title, state } = goal;
    const phase = this.phaseOf(goal);
    const latest = state.notes.at(-1) ?? state.plan;
    return joined([
      say.heading({ id: String(id), title }),
      this.tallyOf(goal, phase),
      phase !== "ended" && latest && say.latest({ note: shorten(latest, LATEST_CHARS) }),
      phase !== "ended" && say.howToSteer(),
    ]);
  }

  /** Every turn of its chat knows of the goal. Only its own are quiet, and at its cost. */
  guide({ origin, message }: InboxItem): TurnGuide {
    const recap = (run: Run): string => {
      const running = this.runningAt(origin);
      if (!running) return "";
      const { state } = running;
      if (!this.app.store.sessions.hasTurns(run.sessionId)) this.begins(running, run.sessionId);
      for (const source of state.sources) run.reach.noteRead(source);
      if (state.isTyped) run.reach.noteTyped(state.text);
      return recapOf(state);
    };
    const goal = this.get(message.wake?.taskId);
    // A task that outlives a finished goal wakes an ordinary turn.
    const isOver = goal && goal.status !== "running" && !isHalted(goal) && message.wake?.account;
    if (!goal || isOver) return { recap };
    return {
      recap,
      purse: this.tasks.purseOf(goal.id),
      isQuiet: true,
      // A call that failed beside the last one may belie what the user was just told.
      isDone: (calls) =>
        calls.some(({ name }) => name === KIND) &&
        calls.every(({ status }) => status === "ok") &&
        this.get(goal.id)?.status !== "running",
      onEnd: (end) => this.turnEnded(goal.id, end),
    };
  }

  /** `/goal` is no turn, so a session that it begins has no first words to be known by. */
  private begins({ id, title, state }: Goal, sessionId: string): void {
    this.app.store.db.run("UPDATE sessions SET title = ? WHERE id = ?", title, sessionId);
    if (state.turns === 0) this.tasks.table.startIn(id, sessionId);
  }

  private tallyOf({ state, tokens, startedMs }: Goal, phase: Phase): Message {
    return say.progress({ phase, turns: state.turns, tokens, time: asDuration(Date.now() - startedMs) });
  }

  private get(id: number | undefined): Goal | undefined {
    const task = this.tasks.table.get<State>(id);
    return task?.kind === KIND ? task : undefined;
  }

  private save(goal: Goal, changes: Partial<State>): Goal {
    const state = { ...goal.state, ...changes };
    this.tasks.table.save(goal.id, state);
    return { ...goal, state };
  }

  private sourcesOf({ state }: Goal, sessionId: string): Notes["sources"] {
    return [...new Set([...state.sources, ...this.app.store.sessions.sources(sessionId)])];
  }

  /** It keeps nothing in memory, so a restart may come anywhere. */
  private async pursue(id: number, signal: AbortSignal): Promise<Ending> {
    const { store } = this.app;
    for (let goal = this.get(id); goal?.status === "running"; goal = this.get(id)) {
      const phase = this.phaseOf(goal);
      if (!store.inbox.hasTurnOf(id)) {
        const overspent = overspending(goal);
        if (overspent) return { status: "cut-off", how: overspent };
        if (goal.state.idleTurns >= IDLE_TURNS_AT_MOST)
          return { status: "failed", how: say.stalled({ turns: IDLE_TURNS_AT_MOST }) };
        if (phase === "working") this.tasks.wake(goal, { note: goOn.trim(), sources: [], taskId: id });
        this.show(goal);
      }
      await this.nextChange(signal);
    }
    return { status: "stopped", how: say.stopped() };
  }

  private async nextChange(parent: AbortSignal): Promise<void> {
    const timeUp = (): Error => new Error("Time to look again.");
    await withDeadline(parent, CAP_RECHECK_MS, timeUp, (signal) => once(this.tasks, "changed", { signal })).catch(() =>
      parent.throwIfAborted(),
    );
  }

  private phaseOf(goal: Goal): Phase {
    if (goal.status !== "running") return "ended";
    const { tokens, usd } = this.app.agent.budget.allowance({ origin: goal.origin });
    if (tokens <= 0 || usd <= 0) return "capped";
    return this.hasTasks(goal) && !goal.state.wasInterrupted ? "waiting" : "working";
  }

  private hasTasks({ id }: Goal): boolean {
    return this.tasks.table.running().some(({ parentId }) => parentId === id);
  }

  /** Returns whether the chat can do without the turn's own words. */
  private turnEnded(id: number, { end, calls }: Outcome): boolean {
    const goal = this.get(id);
    if (goal?.status !== "running") return !goal || isHalted(goal);
    const hasWorked = calls.some(({ name, status }) => status === "ok" && name !== KIND && name !== "tool_search");
    const isWaiting = end === "daily-cap" || (end === "answered" && this.hasTasks(goal));
    const { turns, idleTurns } = goal.state;
    this.save(goal, {
      turns: turns + 1,
      idleTurns: hasWorked ? 0 : idleTurns + Number(!isWaiting),
      wasInterrupted: end !== "answered",
    });
    if (end === "stopped") this.tasks.stop(id);
    this.tasks.emit("changed");
    return end !== "failed" && end !== "daily-cap";
  }

  private show(goal: Goal): void {
    const { store, outbox } = this.app;
    // Its title and notes must not follow a chat that has lost the right to them.
    if (goal.state.progressId === undefined || !this.tasks.isAllowed(goal)) return;
    const { progressId } = goal.state;
    this.shownMs = Date.now();
    store.db.withoutSync(() => outbox.rewrite(progressId, this.progressOf(goal)));
  }
}
