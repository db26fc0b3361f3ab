import type { Logger } from "pino";
import { isPrivate } from "../../../access/policy.ts";
import { unlessAborted, withDeadline } from "../../../base/abort.ts";
import { formatDuration, toMs } from "../../../base/duration.ts";
import { messageOf, rootCause } from "../../../base/errors.ts";
import { shorten } from "../../../base/text.ts";
import { dayOf, isAhead } from "../../../base/time.ts";
import type { Settings } from "../../../config/settings.ts";
import type { Audience } from "../../../store/origin.ts";
import type { Store } from "../../../store/store.ts";
import { type Embed, embedded } from "./embedded.ts";
import { honcho } from "./honcho.ts";
import { mem0 } from "./mem0.ts";
import type { Recaller, Recollection, Turn } from "./recaller.ts";

const RECALLERS = { embedded, mem0, honcho };
const NOTES = 3;
const NOTE_CHARS = 300;
const QUERY_CHARS = 1000;
const TURN_CHARS = 4000;
const SEARCH_MS = 5000;
const LEARNING_MS = 60_000;
/** After a failure, turns do not wait for recall for this long. */
const OUTAGE_MS = 60_000;

/** Recall by meaning, as the settings choose it. A failure is logged, and then it is as if nothing was recalled. */
export class Recall {
  private recaller?: Recaller;
  private outageUntilMs = 0;
  private catchingUp: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly log: Pick<Logger, "warn">,
    embed: Embed,
  ) {
    const choose = (): void => {
      const { memory, auxiliary } = settings.config;
      const name = memory.recall ?? (auxiliary.embedding ? "embedded" : "off");
      this.recaller = name === "off" ? undefined : RECALLERS[name](settings, store, embed);
      this.outageUntilMs = 0;
    };
    choose();
    settings.onChange(choose);
  }

  /** What to put before a message that is about to be answered. `outside` if that must mark the session. */
  async notes(
    sessionId: string,
    said: string,
    signal: AbortSignal,
    zoneOf: () => string,
  ): Promise<{ notes: string[]; outside: boolean }> {
    const session = this.recaller && this.store.sessions.get(sessionId);
    if (!session || !said.trim() || isAhead(this.outageUntilMs, OUTAGE_MS)) return { notes: [], outside: false };
    const forOwners = isPrivate(session.audience);
    const isNews = ({ passage }: Recollection): boolean =>
      !passage || (passage.kind !== "memory" && passage.sessionId !== sessionId && !(forOwners && passage.outside));
    const found = await this.ask(said, session.audience, signal, toMs(this.settings.config.memory.recall_timeout));
    const told = "SELECT 1 FROM log WHERE sessionId = ? AND id >= ? AND type = 'user' AND instr(body ->> 'text', ?)";
    const lines = [...new Set(found.filter(isNews).map((each) => this.toLine(each, zoneOf())))]
      .slice(0, NOTES)
      .filter((line) => !this.store.db.get(told, sessionId, session.liveFrom, line));
    if (lines.length === 0) return { notes: [], outside: false };
    return {
      notes: [`[Recalled from earlier, which may or may not bear on this:\n${lines.join("\n")}]`],
      outside: !forOwners,
    };
  }

  search(query: string, audience: Audience, signal: AbortSignal): Promise<Recollection[]> {
    return this.ask(query, audience, signal, SEARCH_MS);
  }

  async remember(turn: Turn, signal: AbortSignal): Promise<void> {
    const session = this.store.sessions.get(turn.sessionId);
    // A service cannot say where a memory came from, so outside text must not get into the owners'.
    if (!session || (session.outside && isPrivate(session.audience)) || !turn.said.trim()) return;
    const [said, answer] = [this.outgoing(turn.said, TURN_CHARS), this.outgoing(turn.answer, TURN_CHARS)];
    await this.attempt(signal, LEARNING_MS, async (recaller, signal) =>
      recaller.remember?.({ ...turn, said, answer }, session.audience, signal),
    );
  }

  /** One at a time, so that no passage is paid for twice. */
  async catchUp(signal: AbortSignal): Promise<void> {
    this.catchingUp = this.catchingUp.then(() =>
      this.attempt(signal, LEARNING_MS, async (recaller, signal) => recaller.catchUp?.(signal)),
    );
    await this.catchingUp;
  }

  private async ask(query: string, audience: Audience, signal: AbortSignal, ms: number): Promise<Recollection[]> {
    const text = this.outgoing(query, QUERY_CHARS);
    return (await this.attempt(signal, ms, (recaller, signal) => recaller.recall(text, audience, signal))) ?? [];
  }

  private async attempt<Result>(
    parent: AbortSignal,
    ms: number,
    work: (recaller: Recaller, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { recaller } = this;
    if (!recaller) return undefined;
    try {
      const overdue = (): Error => new Error(`no answer within ${ms < 1000 ? `${ms}ms` : formatDuration(ms)}`);
      return await withDeadline(parent, ms, overdue, (signal) => unlessAborted(work(recaller, signal), signal));
    } catch (error) {
      if (parent.aborted) return undefined;
      if (!isAhead(this.outageUntilMs, OUTAGE_MS))
        this.log.warn(`Recall by meaning failed: ${messageOf(rootCause(error))}`);
      this.outageUntilMs = Date.now() + OUTAGE_MS;
      return undefined;
    }
  }

  private outgoing(text: string, chars: number): string {
    return this.settings.secrets.mask(text).slice(0, chars).toWellFormed();
  }

  private toLine({ text, passage }: Recollection, timezone: string): string {
    const origin = passage ? `${dayOf(passage.atMs, timezone)}, ${passage.kind}: ` : "";
    return `- ${origin}${shorten(text, NOTE_CHARS)}`;
  }
}
