import type { Origin } from "../store/origin.ts";

/**
 * A section of the prompt whose lines change over time, such as memory or the skill index. A session's prefix holds
 * the lines as they were at its start, and what is added or removed later reaches it as a note on its next turn.
 */
export interface Briefing {
  title: string;
  /** Called for every turn, so it must be quick. It returns only what this origin may see. */
  lines(origin: Origin): string[];
  /** Whether its lines may hold words of someone who is no owner. */
  isOutside?(origin: Origin): boolean;
}
