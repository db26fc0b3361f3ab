// A message that is only yes, no or stop stands for a command, while there is something to answer or to stop.

import { may } from "../access/policy.ts";
import type { Received } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { Approvals } from "./approvals.ts";
import type { Core } from "./core.ts";
import { laneOf, type Queue } from "./queue.ts";

/** Everyone may use every language. Words that can mean either, such as いいです and 結構です, are left out. */
const WORDS = {
  approve:
    /^(y|yes|yes,? please|yeah|yep|ok|okay|approve|はい|うん|オーケー|承認|承認します|是|是的|好|好的|可以|同意|批准)$/,
  deny: /^(n|no|no,? thanks|nope|deny|いいえ|いや|だめ|ダメ|駄目|拒否|拒否します|不|否|不是|不要|不用|不行|不可以|不同意|拒绝|拒絕)$/,
  stop: /^(stop|please stop|cancel|(止め|とめ|やめ)て(ください)?|ストップ|中止|キャンセル|停|停止|停下|停下来|取消)$/,
};
const LONGEST_CHARS = 40;

function meaningOf(text: string): string | undefined {
  if (text.length > LONGEST_CHARS) return undefined;
  const word = text
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replace(/[.!。]+$/, "");
  return Object.entries(WORDS).find(([, words]) => words.test(word))?.[0];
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
