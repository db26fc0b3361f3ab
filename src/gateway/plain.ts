// A message that is only yes, no or stop stands for a command, while there is something to answer or to stop.

import { POSTSCRIPT } from "../../channels/content.ts";
import { may } from "../access/policy.ts";
import { definePhrases } from "../base/phrases.ts";
import type { Received } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { Approvals } from "./approvals.ts";
import type { Core } from "./core.ts";
import { laneOf, type Queue } from "./queue.ts";

/**
 * Words that can mean either, such as いいです and 結構です, are left out. A yes comes last, since one language's yes may be
 * another's no.
 */
const WORDS = definePhrases("plain", "whole", {
  deny: [/n|no|no,? thanks|nope|deny/],
  stop: [/stop|please stop|cancel/],
  approve: [/y|yes|yes,? please|yeah|yep|ok|okay|approve/],
});
const LONGEST_CHARS = 40;
/** Mail programs put this line, with its space, above a signature. */
const SIGNATURE_LINE = "\n-- \n";

function meaningOf(text: string): string | undefined {
  const [unsigned = ""] = text.split(SIGNATURE_LINE, 1);
  if (unsigned.length > LONGEST_CHARS || (unsigned !== text && POSTSCRIPT.test(text))) return undefined;
  const word = unsigned
    .normalize("NFKC")
    .trim()
    .replace(/[.!。]+$/, "");
  return Object.entries(WORDS).find(([, isSaid]) => isSaid(word))?.[0];
}

/** An edit is no answer: what it changes was written before the question. */
const isOnlyTyped = ({ forwarded, embedded, attachments, editOf, headless }: Received): boolean =>
  !forwarded && !embedded?.text && !embedded?.attachments?.length && !attachments?.length && !editOf && !headless;

/** The command that `message` stands for. It names its request, so that it can never answer a later one. */
export function plainCommand(
  { core, queue, approvals }: { core: Core; queue: Queue; approvals: Approvals },
  message: Received,
  origin: Origin,
): string | undefined {
  const meaning = isOnlyTyped(message) && meaningOf(message.text);
  if (!meaning) {
    // Only other messages measure the platform's clock, or a late answer could make itself look timely.
    approvals.noteArrival(message, origin);
    return undefined;
  }
  const lane = laneOf(origin, core.settings.config);
  if (meaning === "stop") {
    const isRunning = queue.running().some(({ item }) => item.lane === lane && may.stopTurnOf(origin, item.origin));
    return isRunning ? "/stop" : undefined;
  }
  const ids = may.approve(origin) ? approvals.answerableBy(message, origin, lane).map(({ id }) => id) : [];
  return ids.length > 0 ? `/${meaning} ${ids.join(" ")}` : undefined;
}
