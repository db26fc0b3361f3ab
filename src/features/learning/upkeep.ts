// The weekly look for new skills, and the curator.

import { clip } from "../../agent/room.ts";
import { toMs } from "../../base/duration.ts";
import type { Message } from "../../base/messages.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { DAILY_SUMMARY } from "../memory/passages.ts";
import { appliedNotice } from "../skills/chat.ts";
import { say as skillsSay } from "../skills/messages.ts";
import { applyRemoval } from "../skills/propose.ts";
import type { SkillListing } from "../skills/skills.ts";
import { type LearningContext, runReview, TASK_SUMMARY } from "./context.ts";
import { say } from "./messages.ts";
import curatePrompt from "./prompts/curate.md";
import savingPrompt from "./prompts/saving.md";
import weekPrompt from "./prompts/week.md";

const LAST_PASS = "upkeep.last";
const MATERIAL_TOKENS = 8000;
const CURATOR_STEPS = 24;

/** Does nothing until `skills.curate_every` has passed, counted in a new home from the first call. */
export async function keepUpSkills(app: LearningContext, nowMs: number): Promise<void> {
  const { store, settings } = app;
  const sinceMs = Math.min(Number(store.state.get(LAST_PASS) ?? nowMs), nowMs);
  const everyMs = toMs(settings.config.skills.curate_every);
  const isDue = everyMs > 0 && nowMs - sinceMs >= everyMs;
  // Noted before, so that a pass that fails is not tried again and again.
  store.state.set(LAST_PASS, String(isDue ? nowMs : sinceMs));
  if (!isDue) return;
  await lookForSkills(app);
  await curate(app, sinceMs, nowMs);
  // And after, so that the next pass does not take this one's changes for news.
  store.state.set(LAST_PASS, String(Math.max(nowMs, Date.now())));
}

async function lookForSkills(app: LearningContext): Promise<void> {
  const { store, memory } = app;
  const key = "upkeep.summary";
  // By id, since a day's summary is written after the time that it bears.
  const seenId = Number(store.state.get(key) ?? 0);
  const summaries = [DAILY_SUMMARY, TASK_SUMMARY]
    .flatMap((source) => memory.passages.list("document", { audience: "private", source }))
    .filter(({ id }) => id > seenId);
  if (summaries.length < 2) return;
  store.state.set(key, String(Math.max(...summaries.map(({ id }) => id))));
  const material = summaries.map(({ text }) => text).join("\n\n");
  const outside = summaries.some((summary) => summary.outside);
  await runPass(app, weekPrompt, material, say.weekly(), { outside });
}

async function curate(app: LearningContext, sinceMs: number, nowMs: number): Promise<void> {
  const { skills, store, settings, outbox } = app;
  const inJobs = app.jobs.table.list().flatMap(({ spec }) => spec.skills);
  const learned = skills
    .list("private")
    .filter((skill) => skill.learned && !skill.locked && !inJobs.includes(skill.name))
    .map((skill) => ({ ...skill, activeMs: Math.max(skill.lastUsedMs ?? 0, skill.changedMs) }));
  // While nobody uses Limpet, its skills do not go stale.
  const wasUsed = store.db.get("SELECT 1 FROM sessions WHERE updatedMs > ? AND kind IN ('chat', 'job')", sinceMs);
  const { archive_after } = settings.config.skills;
  const staleMs = (wasUsed ? toMs(archive_after) : 0) || Number.POSITIVE_INFINITY;
  const stale = learned.filter(({ activeMs }) => nowMs - activeMs > staleMs);
  for (const skill of stale) {
    const [summary, reason] = [skillsSay.archived({ name: skill.name }), say.unused({ duration: archive_after })];
    outbox.notifyOwner(appliedNotice(applyRemoval(skills, skill, summary, reason)));
  }
  const kept = learned.filter((skill) => !stale.includes(skill));
  if (!kept.some(({ activeMs }) => activeMs > sinceMs)) return;
  await runPass(app, curatePrompt, kept.map(describe).join("\n"), say.curator(), { steps: CURATOR_STEPS });
}

const describe = ({ name, uses, rating, description }: SkillListing): string =>
  `- ${name} (used ${uses} times${rating === null ? "" : `, rated ${rating.toFixed(1)}`}): ${description}`;

async function runPass(
  app: LearningContext,
  prompt: string,
  material: string,
  reason: Message,
  options: { outside?: boolean; steps?: number },
): Promise<void> {
  const spec = { ...options, origin: TERMINAL_ORIGIN, about: { reason }, announce: app.outbox.notifyOwner };
  await runReview(app, [prompt, savingPrompt, clip(material, MATERIAL_TOKENS)].join("\n"), spec);
}
