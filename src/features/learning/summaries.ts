// Titles and summaries of sessions and of days.

import { Conversation } from "../../agent/conversation.ts";
import { clip } from "../../agent/room.ts";
import { DAY_MS } from "../../base/duration.ts";
import { toPlain } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import { dayOf, daysBefore } from "../../base/time.ts";
import type { Logged } from "../../store/entries.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { DAILY_SUMMARY } from "../memory/passages.ts";
import type { LearningContext } from "./context.ts";
import { say } from "./messages.ts";
import { type Mask, passwordMask } from "./passwords.ts";
import dayPrompt from "./prompts/day.md";
import sessionPrompt from "./prompts/session.md";

const TITLE_CHARS = 60;
const SUMMARY_CHARS = 600;
const MESSAGE_TOKENS = 300;
const TRANSCRIPT_TOKENS = 8000;
/** A shorter session is described well enough by its own first words. */
const WORTH_A_MODEL_TURNS = 3;
const DAYS_CAUGHT_UP = 7;
const SESSIONS_READ = 200;
const ENTRIES_READ = 2000;
const LAST_DAY = "summaries.day";

/** What was said, and which tools were used, without their results. */
function linesOf(entry: Logged, mask: Mask): string[] {
  if (entry.type === "user") return [`User: ${clip(mask(entry.said), MESSAGE_TOKENS)}`];
  if (entry.type !== "assistant") return [];
  const calls = entry.calls.map(({ name, arguments: args }) => `[${name} ${shorten(mask(args), 160)}]`);
  return [`Assistant: ${clip([mask(entry.text), ...calls].join(" ").trim(), MESSAGE_TOKENS)}`];
}

/** Describes an ended session from its own words at once. For a longer one it returns the work of doing better. */
export function describeSession(app: LearningContext, sessionId: string): (() => Promise<void>) | undefined {
  const { store, agent, settings, signal } = app;
  const session = store.sessions.get(sessionId);
  const { spoken, summary: earlier } = new Conversation(store.sessions, sessionId);
  const asked = spoken.filter((entry) => entry.type === "user");
  if (!session || asked.length === 0) return undefined;
  const withoutPasswords = passwordMask(store.db, sessionId);
  // A key may have become known since it was logged.
  const mask: Mask = (text) => settings.secrets.mask(withoutPasswords(text));
  const save = (title: string, summary: string): void => {
    const values = [shorten(mask(title), TITLE_CHARS), shorten(mask(summary), SUMMARY_CHARS), sessionId];
    store.db.withoutSync(() => store.db.run("UPDATE sessions SET title = ?, summary = ? WHERE id = ?", ...values));
  };
  // One that a goal began has its title already.
  const given = asked[0]?.said ? null : session.title;
  const words = given ?? asked.find(({ said }) => said.trim())?.said;
  const opening = words ?? toPlain(say.untitled(), app.people.readers.at(session.origin));
  const answer = spoken.findLast((entry) => entry.type === "assistant" && entry.text)?.text ?? "";
  const excerpt = `${shorten(mask(opening), SUMMARY_CHARS / 2)}${answer && ` → ${answer}`}`;
  save(opening, excerpt);
  if (asked.length < WORTH_A_MODEL_TURNS || !settings.config.skills.learn) return undefined;

  const lines = [mask(earlier ?? ""), ...spoken.flatMap((entry) => linesOf(entry, mask))];
  const transcript = clip(lines.join("\n"), TRANSCRIPT_TOKENS);
  return async () => {
    const caller = { origin: session.origin, signal, choice: { task: "compression" } } as const;
    const [title = "", ...rest] = (await agent.ask(`${sessionPrompt}\n${transcript}`, caller)).split("\n");
    const bare = (text: string): string => text.replace(/^[\s#*"]*((title|summary)\**:)?[\s*"]*|[\s*"]+$/gi, "");
    save(bare(title) || opening, bare(rest.join("\n")) || excerpt);
  };
}

/** Archives a summary of each finished day on which the owners talked in private. */
export async function summariseDays(app: LearningContext, nowMs: number): Promise<void> {
  const { store, settings, agent, memory, signal } = app;
  const { timezone } = settings.config;
  const [noted = "", today] = [store.state.get(LAST_DAY), dayOf(nowMs, timezone)];
  // A day still to come was noted by a clock that has since been put right.
  const lastDay = noted > today ? daysBefore(today, 2) : noted;
  // A date is read as midnight in UTC, which in every zone comes before the next day starts.
  const sinceMs = Math.max(Date.parse(lastDay) || 0, nowMs - (DAYS_CAUGHT_UP + 1) * DAY_MS);
  const sessions = store.db.all<{ id: string; outside: number; firstId: number | null }>(
    `SELECT id, outside, (SELECT min(id) FROM log WHERE sessionId = s.id AND atMs >= :sinceMs) AS firstId FROM sessions s
     WHERE updatedMs >= :sinceMs AND kind = 'chat' AND audience = 'private' ORDER BY updatedMs LIMIT :limit`,
    { sinceMs, limit: SESSIONS_READ },
  );
  const days = new Map<string, { lines: string[]; outside: boolean; atMs: number }>();
  for (const { id, outside, firstId } of sessions) {
    const mask = passwordMask(store.db, id);
    for (const entry of store.sessions.entries(id, firstId ?? 0, undefined, ENTRIES_READ)) {
      const name = dayOf(entry.atMs, timezone);
      const lines = name > lastDay && name < today ? linesOf(entry, mask) : [];
      if (lines.length === 0) continue;
      const day = days.get(name) ?? { lines: [], outside: false, atMs: entry.atMs };
      day.lines.push(...lines);
      day.outside ||= outside === 1;
      days.set(name, day);
    }
  }

  for (const [name, { lines, outside, atMs }] of [...days].sort(([a], [b]) => a.localeCompare(b))) {
    const text = lines.join("\n");
    const caller = { origin: TERMINAL_ORIGIN, signal, choice: { task: "compression" } } as const;
    const summary =
      text.length > SUMMARY_CHARS ? await agent.ask(`${dayPrompt}\n${clip(text, TRANSCRIPT_TOKENS)}`, caller) : text;
    memory.archive({ audience: "private", source: DAILY_SUMMARY, text: `${name}\n${summary}`, atMs, outside });
    store.state.set(LAST_DAY, name);
  }
}
