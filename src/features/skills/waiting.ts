// Tells a model of the changes that wait for approval, so that it does not propose them again.
// They may come from outside text that nobody has agreed to, so it learns their names and nothing else.

import type { Change } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import { search } from "./similarity.ts";
import type { Skills } from "./skills.ts";
import { SKILL } from "./versions.ts";

const MOST_NAMED = 10;

export function waitingNote(changes: Change[]): string {
  const names = changes.slice(0, MOST_NAMED).map(({ subject, id }) => `${subject} (change ${id})`);
  return names.length > 0 ? `[Waiting for the owner's approval, so do not propose again: ${names.join(", ")}.]` : "";
}

export function waitingLike(skills: Skills, query: string, audience: Audience): Change[] {
  const changes = skills.versions.pending(audience);
  const entries = changes.map((change) => ({ change, name: change.subject, description: "", tags: [] }));
  return search(entries, query).map(({ change }) => change);
}

/** Once for each, since a review proposes its skill behind the conversation's back. */
export function newlyWaiting({ app: { store } }: Skills, sessionId: string): string[] {
  const told = `SELECT 1 FROM log WHERE sessionId = :sessionId AND type = 'user' AND instr(body ->> 'text', :note)
    AND id >= (SELECT liveFrom FROM sessions WHERE id = :sessionId)`;
  return store.journey
    .list({ kind: SKILL, sessionId, status: "pending", limit: MOST_NAMED })
    .map((change) => waitingNote([change]))
    .filter((note) => !store.db.get(told, { sessionId, note }));
}
