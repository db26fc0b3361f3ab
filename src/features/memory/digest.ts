// Fills a number of characters with the best of what a search found, set out for a model to read.
import { setImmediate } from "node:timers/promises";
import { formatAddress } from "../../../channels/address.ts";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import type { Sessions } from "../../store/sessions.ts";
import type { Found } from "./ranking.ts";
import { excerpt } from "./terms.ts";

/** A longer text is cut: to this if it matches, and to the next if it is only beside a match. */
export const HIT_CHARS = 600;
export const CONTEXT_CHARS = 240;
/** So many may be too long for the room that is left, before it counts as full. */
const MISSES = 5;
const GAP = "\n…";

export interface Digest {
  text: string;
  /** Some of it may be text that no owner wrote. */
  outside: boolean;
}

interface Line extends Found {
  heading: string;
  shown: string;
  chars: number;
}

export async function digest(
  found: Found[],
  terms: string[],
  budget: number,
  sessions: Sessions,
  timeZone: string,
): Promise<Digest> {
  const headingOf = headings(sessions, timeZone);
  const cut = async (line: Omit<Line, "shown">): Promise<Line> => {
    // Finding the place in a very long message takes a while, and other chats wait.
    if (line.text.length > line.chars) await setImmediate();
    return { ...line, shown: excerpt(line.text, terms, line.chars) };
  };
  let lines: Line[] = [];
  let misses = 0;
  for (const each of found) {
    const chars = each.isMatch || each.text.length <= HIT_CHARS ? HIT_CHARS : CONTEXT_CHARS;
    const more = [...lines, await cut({ ...each, heading: headingOf(each), chars })];
    if (layOut(more).length <= budget) lines = more;
    else if (++misses === MISSES) break;
  }
  // Room that is left goes to what was cut.
  const long = lines.filter(({ text, chars }) => text.length > chars);
  const spare = Math.floor((budget - layOut(lines).length) / long.length) - "……".length;
  for (const line of spare > CONTEXT_CHARS ? long : [])
    lines[lines.indexOf(line)] = await cut({ ...line, chars: line.shown.length + spare });
  return { text: layOut(lines), outside: lines.some(({ passage }) => passage?.outside === 1) };
}

/** One for each day of a session, and each other source. */
function headings(sessions: Sessions, timeZone: string): (found: Found) => string {
  const known = new Map<string, string>();
  return ({ passage }) => {
    if (!passage) return "[recalled]";
    const { atMs, source, sessionId } = passage;
    const time = formatTime(atMs, timeZone);
    const key = [time.slice(0, 10), source, sessionId].join();
    if (!known.has(key)) {
      const session = sessions.get(sessionId);
      const place = source ?? (session && formatAddress(session.origin));
      const parts = [time, place, session?.id, session?.title && shorten(session.title, 40)];
      known.set(key, `[${parts.filter(Boolean).join(" · ")}]`);
    }
    return known.get(key) ?? "";
  };
}

/** The heading with the best line comes first, and under each the lines are in the order that they were said. */
function layOut(lines: Line[]): string {
  const sections = new Map<string, Line[]>();
  for (const line of lines) sections.set(line.heading, [...(sections.get(line.heading) ?? []), line]);
  const write = ({ passage, previousId, shown }: Line, place: number, all: Line[]): string => {
    const above = all[place - 1]?.passage;
    const isAfterGap = above?.logId && passage?.logId && (previousId ?? passage.id - 1) > above.id;
    return `${isAfterGap ? GAP : ""}\n${passage?.kind ?? "recalled"}: ${shown}`;
  };
  const inOrder = (a: Line, b: Line): number => (a.passage?.id ?? 0) - (b.passage?.id ?? 0);
  return [...sections].map(([heading, own]) => heading + own.sort(inOrder).map(write).join("")).join("\n");
}
