import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { may } from "../../access/policy.ts";
import { outsideText } from "../../access/reach.ts";
import { ActiveRun, Halt, type Purse } from "../../agent/run.ts";
import type { Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import { asCode, fromStored, joined, type Message, toStored } from "../../base/messages.ts";
import { keepEnd, shorten } from "../../base/text.ts";
import type { CommandCall } from "../../gateway/commands/command.ts";
import type { Core } from "../../gateway/core.ts";
import { laneOf } from "../../gateway/queue.ts";
import type { Wake } from "../../store/inbox.ts";
import type { Origin } from "../../store/origin.ts";
import type { Source } from "../../store/sessions.ts";
import type { Spend } from "../../store/usage.ts";
import { say } from "./messages.ts";
import { TaskTable } from "./table.ts";
import { type Ending, isHalted, type NewTask, type Start, type Task, type TaskKind } from "./task.ts";

const RUNNING_OF_A_KIND = 16;
const TITLE_CHARS = 120;
const PURPOSE_CHARS = 600;
const ACCOUNT_CHARS = 2500;
const GO_ON =
  "[Go on with what was asked, and tell the user what they need to know. If that is nothing, reply [SILENT].]";

/**
 * Starts and ends tasks in the store, from any process and inside the caller's transaction.
 * A running gateway's `Worker` does the rest.
 */
export class Tasks extends EventEmitter<{ changed: []; woke: [lane: string] }> {
  readonly table: TaskTable;
  private readonly kinds = new Map<string, TaskKind>();

  constructor(private readonly core: Core) {
    super();
    this.setMaxListeners(0);
    this.table = new TaskTable(core.store.db);
  }

  /** Returns how to start a task of this kind, from a tool or a chat command. That throws at a limit. */
  register<State>(kind: TaskKind<State>): (from: Run | CommandCall, task: NewTask<State>) => Task<State> {
    this.kinds.set(kind.name, kind);
    return (from, task) => this.start(kind, from, task);
  }

  kindOf({ kind }: Task): TaskKind | undefined {
    return this.kinds.get(kind);
  }

  labelOf(task: Task): Message {
    return (this.kindOf(task)?.label ?? say.label)({ id: String(task.id) });
  }

  /** The running tasks that a chat may know of. */
  visibleTo(reader: Origin): Task[] {
    return this.table.running().filter(({ origin }) => may.seeJobOf(reader, origin));
  }

  isAllowed({ origin, start }: Task): boolean {
    // A job's origin says where it was made, which may not be where it reports.
    return this.core.people.isStillAllowed({ ...origin, direct: origin.direct && !start.job });
  }

  laneOf({ origin }: Pick<Task, "origin">): string {
    return laneOf(origin, this.core.settings.config);
  }

  /** Commits its end together with the turn or the account that follows. A task that has ended stays as it is. */
  end(id: number, ending: Ending): void {
    const { store, outbox } = this.core;
    store.db.transaction(() => {
      const running = this.table.get(id);
      if (running && !this.isAllowed(running)) return this.revoke(id);
      const ended = this.close(id, ending);
      if (!ended) return;
      const { task, sources } = ended;
      if (task.status !== "stopped" && !task.start.job && !this.kindOf(task)?.takesTurns) {
        const account = toStored(this.accountOf(task));
        const { purpose, isAwaited } = task.start;
        const taskId = task.parentId ?? undefined;
        return this.wake(task, { note: this.noteOn(task), sources, account, purpose, isAwaited, taskId });
      }
      // As a report, it reaches the model with the chat's next turn.
      const outside = sources.some((source) => source !== "command");
      outbox.post({ to: task.origin, kind: "report", markdown: this.accountOf(task), outside });
    });
  }

  /** For a person. The chat that started it is told. */
  stop(id: number): void {
    if (this.table.get(id)?.status !== "running") throw new UserError(say.notRunning({ id: String(id) }));
    this.end(id, { status: "stopped", how: say.stopped() });
  }

  /** Stops it and tells nobody, since whoever asked for that knows. */
  cancel(id: number): void {
    this.core.store.db.transaction(() => this.close(id, { status: "stopped", how: say.stopped() }));
  }

  /** What it had read by then must not be shown, so nothing of it is kept. */
  revoke(id: number): void {
    const { store, outbox } = this.core;
    store.db.transaction(() => {
      const task = this.close(id, { status: "stopped", how: say.stopped(), output: "" })?.task;
      if (task)
        outbox.post({ to: task.origin, kind: "notice", markdown: say.lostRights({ label: this.labelOf(task) }) });
    });
  }

  /** Puts a turn in the task's lane. Its sender's rights are looked up when that turn begins. */
  wake(task: Task, wake: Wake): void {
    const { origin, start } = task;
    const lane = this.laneOf(task);
    const { chat, thread, direct } = origin;
    const message = {
      ...{ chat, thread, direct, parentChat: start.parentChat, headless: start.headless },
      id: `task ${randomUUID()}`,
      sender: { id: origin.sender, name: origin.person },
      addressed: true,
      text: "",
      sentAtMs: Date.now(),
      moreMayFollow: this.table.running().some((other) => other.id !== wake.taskId && this.laneOf(other) === lane),
      wake,
    };
    this.core.store.inbox.add(lane, message, origin);
    this.emit("woke", lane);
  }

  /** It reads the store each time, since several runs may draw on one task. */
  purseOf(taskId: number): Purse {
    const payers = (): Task[] => {
      const task = this.table.get(taskId);
      return [task, this.table.get(task?.parentId)].flatMap((each) => each ?? []);
    };
    const left = (unit: keyof Spend, cap: "maxTokens" | "maxUsd"): number =>
      Math.min(
        ...payers().map((task) => (task.status === "running" ? (task[cap] ?? Infinity) - task[unit] : Infinity)),
      );
    return {
      taskId,
      check() {
        for (const task of payers()) {
          if (isHalted(task)) throw new Halt("stopped", say.stopped());
          const overspent = task.status === "running" && overspending(task);
          if (overspent) throw new Halt("budget", overspent);
        }
      },
      left: () => ({ tokens: left("tokens", "maxTokens"), usd: left("usd", "maxUsd") }),
      charge: (cost) => this.table.charge(taskId, cost),
    };
  }

  /** Whether a person has spoken in the turn that is under way in this run's chat. */
  isAskedFor(run: Run): boolean {
    return this.requestsTo(run).length > 0;
  }

  private requestsTo(from: Run | CommandCall) {
    if ("item" in from) return [from.item.message];
    const items = from.job ? [] : this.core.store.inbox.open(this.laneOf(from));
    return items.flatMap(({ sessionId, message }) => (sessionId && !message.wake ? message : []));
  }

  private start<State>(kind: TaskKind<State>, from: Run | CommandCall, draft: NewTask<State>): Task<State> {
    const { table } = this;
    if (table.running().filter((task) => task.kind === kind.name).length >= RUNNING_OF_A_KIND)
      throw new UserError(say.tooMany({ most: RUNNING_OF_A_KIND }));
    const payer = table.get(from instanceof ActiveRun ? from.purse?.taskId : undefined);
    const startedMs = Date.now();
    const id = table.add({
      kind: kind.name,
      title: shorten(this.core.settings.secrets.mask(draft.title), TITLE_CHARS),
      origin: from.origin,
      start: this.startOf(from, payer),
      state: draft.state,
      parentId: kind.takesTurns ? null : (payer?.parentId ?? payer?.id ?? null),
      maxTokens: draft.budget?.tokens ?? null,
      maxUsd: draft.budget?.usd ?? null,
      startedMs,
      deadlineMs: Math.min(Math.round(startedMs + draft.timeMs), Number.MAX_SAFE_INTEGER),
    });
    this.emit("changed");
    return table.get(id) as Task<State>;
  }

  private startOf(from: Run | CommandCall, payer: Task | undefined): Start {
    const { store, settings } = this.core;
    const { sessionId, origin } = from;
    const own = { sessionId, sources: sessionId ? store.sessions.sources(sessionId) : [] };
    if ("job" in from && from.job) return { ...own, purpose: "", chain: 0, job: from.job.name };
    const requests = this.requestsTo(from);
    const [request] = requests;
    if (request) {
      const purpose = shorten(settings.secrets.mask(requests.map(({ text }) => text).join("\n")), PURPOSE_CHARS);
      return { ...own, purpose, chain: 0, isAwaited: true, parentChat: request.parentChat, headless: request.headless };
    }
    // What works for another task is held by that one's budget.
    const chain = this.table.chainAt(origin) + (payer?.status === "running" ? 0 : 1);
    const most = settings.config.tasks.max_chain;
    if (chain > most && payer?.status !== "running") throw new Halt("steps", say.chainLimit({ most }));
    const turn = store.inbox.open(this.laneOf(from), 1)[0]?.message;
    const { parentChat, headless } = payer?.start ?? turn ?? {};
    return { ...own, purpose: payer?.start.purpose ?? turn?.wake?.purpose ?? "", chain, parentChat, headless };
  }

  private close(id: number, ending: Ending): { task: Task; sources: Source[] } | undefined {
    const { mask } = this.core.settings.secrets;
    const running = this.table.get(id);
    if (running?.status !== "running") return undefined;
    const result = this.kindOf(running)?.result?.(running);
    const output = mask(ending.output ?? result?.output ?? "");
    const task = { ...running, status: ending.status, how: toStored(ending.how, mask), output };
    this.table.end(task);
    this.kindOf(task)?.onEnd?.(task);
    const children = isHalted(task) ? this.table.running().filter(({ parentId }) => parentId === id) : [];
    for (const child of children)
      if (child.start.isAwaited) this.stop(child.id);
      else this.cancel(child.id);
    this.emit("changed");
    return { task, sources: [...new Set([...task.start.sources, ...(result?.sources ?? [])])] };
  }

  private accountOf(task: Task): Message {
    const { tailChars = ACCOUNT_CHARS, howToGoOn } = this.kindOf(task) ?? {};
    const output = keepEnd(task.output.trim(), tailChars);
    const heading = say.heading({ label: this.labelOf(task), title: task.title });
    return joined([heading, fromStored(task.how ?? ""), output && asCode(output), task.status !== "done" && howToGoOn]);
  }

  private noteOn(task: Task): string {
    const label = String(this.labelOf(task));
    const output = keepEnd(task.output.trim(), this.kindOf(task)?.tailChars ?? Infinity);
    const facts = [task.title, fromStored(task.how ?? ""), output || []].flat().join("\n");
    const purpose = task.start.purpose && ` It was started for this request: ${JSON.stringify(task.start.purpose)}`;
    return [`[${label} has ended.${purpose}]`, outsideText(label, facts), GO_ON].join("\n");
  }
}

/** Which of its caps a task has reached, if any. */
export function overspending({ tokens, usd, maxTokens, maxUsd }: Task): Message | undefined {
  if (maxUsd !== null && usd >= maxUsd) return say.outOfMoney({ dollars: `$${maxUsd}` });
  return maxTokens !== null && tokens >= maxTokens ? say.outOfTokens({ tokens: maxTokens }) : undefined;
}
