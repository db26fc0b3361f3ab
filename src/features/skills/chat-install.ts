// What `/skills` has to do with repositories.

import { bulleted, joined, type Message } from "../../base/messages.ts";
import { printable } from "../../base/text.ts";
import { Choice } from "../../outbox/choice.ts";
import { describeCandidate, inspect, installation } from "./install.ts";
import { say } from "./messages.ts";
import { searchRepositories } from "./repositories.ts";
import { shortDescription } from "./skill-index.ts";
import type { Skills } from "./skills.ts";

const FILES_LISTED = 20;

export const commandsFor = (id: number) => ({ yes: `/skills approve ${id}`, no: `/skills reject ${id}` });

export async function describeOffers(skills: Skills, query: string, signal: AbortSignal): Promise<Message[]> {
  const { offers, problems } = await searchRepositories(skills, query, signal);
  const lines = offers.map((offer) =>
    say.offer({ name: offer.name, description: shortDescription(offer, 100), origin: printable(offer.origin) }),
  );
  return lines.length > 0 ? [joined([say.offersHeading(), bulleted(lines)]), ...problems] : problems;
}

/** The change that waits holds the very files that were scanned, and their pin. */
export async function proposeInstall(skills: Skills, source: string, signal: AbortSignal): Promise<Message> {
  const candidate = await inspect(skills, source, signal);
  const { name, edits, diff, dangers } = candidate;
  if (edits.length === 0) return say.upToDate({ name });
  const change = installation(candidate);
  // It may be approved where the scan is not shown, as on the dashboard.
  const reason = joined([change.reason, dangers.length > 0 && say.dangerCount({ count: dangers.length })], ". ");
  const { id } = skills.app.store.journey.record({ ...change, reason, status: "pending" });
  const notice = joined(
    [
      describeCandidate({ ...candidate, diff: undefined }, FILES_LISTED),
      diff === undefined && skills.loader.find(name, "private")?.source === "workspace" && say.shadowed(),
      joined([say.readFirst({ id, isUpdate: diff !== undefined }), say.approveOrReject({ id })]),
    ],
    "\n\n",
  );
  return new Choice(notice, commandsFor(id));
}
