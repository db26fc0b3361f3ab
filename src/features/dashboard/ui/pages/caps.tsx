import type { Output } from "../api.ts";
import { dollars, short } from "../format.ts";
import { Problem } from "../kit.tsx";
import { say } from "../messages.ts";

/** Nothing until one of today's caps is reached. */
export function CapReached({ usd, tokens, usd_per_day, tokens_per_day }: Output<"overview">["today"]) {
  if (usd >= usd_per_day) return <Problem>{say.costCapReached({ cap: dollars(usd_per_day) })}</Problem>;
  return tokens >= tokens_per_day ? <Problem>{say.tokenCapReached({ cap: short(tokens_per_day) })}</Problem> : null;
}
