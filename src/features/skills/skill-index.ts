import { may } from "../../access/policy.ts";
import { DAY_MS } from "../../base/duration.ts";
import type { Text } from "../../base/messages.ts";
import type { Audience, Origin } from "../../store/origin.ts";
import type { Place, Skill } from "./loader.ts";
import { aboutBundled } from "./messages.ts";
import { ratedNote, weightOf } from "./ratings.ts";
import type { Skills } from "./skills.ts";

const INDEX_BYTES = 2000;
const DESCRIPTION_CHARS = 150;
/** Places kept for the latest skills, which have had no chance to earn one. */
const NEWCOMERS = 3;
const THERE_ARE_MORE = "- There are more: give skill_view a few keywords to find them.";

const sizeOf = (line: string): number => Buffer.byteLength(line) + 1;

export function shortDescription({ description }: Pick<Skill, "description">, chars = DESCRIPTION_CHARS): string {
  return description.length > chars ? `${description.slice(0, chars - 1).toWellFormed()}…` : description;
}

export const descriptionForPeople = (skill: Pick<Skill, "name" | "source" | "description">, chars?: number): Text =>
  skill.source === "bundled" && skill.name in aboutBundled
    ? aboutBundled[skill.name as keyof typeof aboutBundled]()
    : shortDescription(skill, chars);

interface Index {
  /** It is rebuilt when this changes. */
  basis: string;
  lines: string[];
  /** The skills that were read for it. An edit to any other cannot change it. */
  names: string[];
}

/**
 * The skills that the prompt names. A changed line costs every open session a note, so use changes the index only
 * when a skill, a rating or a setting changes, and once a day.
 */
export function skillIndex(skills: Skills): { title: string; lines(origin: Origin): string[] } {
  const indexes = new Map<boolean, Index>();
  skills.app.settings.onChange(() => indexes.clear());
  skills.ratings.on("rated", () => indexes.clear());
  return {
    title: "Skills",
    lines({ audience }) {
      const old = indexes.get(may.seePrivate(audience));
      const basis = `${skills.loader.refresh(old?.names)} ${Math.floor(Date.now() / DAY_MS)} ${skills.toolNames.length}`;
      if (old?.basis === basis) return old.lines;
      skills.versions.noticeEdits();
      skills.copies.catchUp();
      const index = { basis, ...build(skills, audience) };
      indexes.set(may.seePrivate(audience), index);
      return index.lines;
    },
  };
}

function build(skills: Skills, audience: Audience): Omit<Index, "basis"> {
  const places = skills.loader.places(audience).sort((a, b) => b.changedMs - a.changedMs);
  const bundled = places.filter(({ source }) => source === "bundled");
  const others = places.filter(({ source }) => source !== "bundled");
  const candidates: Place[] = [...bundled, ...others.slice(0, NEWCOMERS), ...skills.ranked(others.slice(NEWCOMERS))];
  const usage = skills.ratings.byName();
  const lines: { line: string; weight: number }[] = [];
  const names: string[] = [];
  const bestFirst = (): string[] =>
    lines.sort((a, b) => b.weight - a.weight || (a.line < b.line ? -1 : 1)).map(({ line }) => line);
  let room = INDEX_BYTES - sizeOf(THERE_ARE_MORE);
  for (const { name } of candidates) {
    names.push(name);
    const skill = skills.loader.peek(name, audience);
    if (!skill || !skills.isListed(skill)) continue;
    const needs = shortDescription({ description: skills.needs(skill).join(", ") }, 60);
    const line = `- ${name}${ratedNote(usage.get(name))}${needs && ` (unavailable, needs ${needs})`}: ${shortDescription(skill)}`;
    room -= sizeOf(line);
    if (room < 0) return { lines: [...bestFirst(), THERE_ARE_MORE], names };
    lines.push({ line, weight: weightOf(usage.get(name)) });
  }
  return { lines: bestFirst(), names };
}
