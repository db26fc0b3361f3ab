import { asMarkdown, defineMessages, type Message } from "../base/messages.ts";
import type { Database } from "./database.ts";

export interface Spend {
  tokens: number;
  usd: number;
}

export interface UsageRecord {
  day: string;
  chat: string;
  job: string;
  model: string;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  usd?: number;
  isEstimate?: boolean;
}

export const USAGE_GROUPS = ["day", "chat", "job", "model"] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

export interface UsageTotal {
  name: string;
  calls: number;
  /** Calls whose price is unknown, and which `usd` therefore leaves out. */
  unpricedCalls: number;
  /** Calls at a guessed price, or with guessed tokens. */
  estimatedCalls: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  usd: number;
}

export const UNUSED = {
  calls: 0,
  unpricedCalls: 0,
  estimatedCalls: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  usd: 0,
};
export const EVERYONE = "";

export class UsageTable {
  constructor(private readonly db: Database) {}

  add({ isEstimate, ...record }: UsageRecord, payers: string[]): void {
    const usd = record.usd ?? 0;
    this.db.run(
      `INSERT INTO usage VALUES (:day, :chat, :job, :model, 1, :unpriced, :inputTokens, :cachedTokens, :outputTokens, :usd, :estimated)
       ON CONFLICT DO UPDATE SET calls = calls + 1, unpricedCalls = unpricedCalls + :unpriced, usd = usd + :usd,
         inputTokens = inputTokens + :inputTokens, cachedTokens = cachedTokens + :cachedTokens,
         outputTokens = outputTokens + :outputTokens, estimatedCalls = estimatedCalls + :estimated`,
      { ...record, usd, unpriced: record.usd === undefined ? 1 : 0, estimated: isEstimate ? 1 : 0 },
    );
    for (const payer of payers)
      this.db.run(
        "INSERT INTO spend VALUES (:day, :payer, :tokens, :usd) ON CONFLICT DO UPDATE SET tokens = tokens + :tokens, usd = usd + :usd",
        { day: record.day, payer, tokens: record.inputTokens + record.outputTokens, usd },
      );
  }

  spend(day: string, payer = EVERYONE): Spend {
    const sql = "SELECT tokens, usd FROM spend WHERE day = ? AND payer = ?";
    return this.db.get<Spend>(sql, day, payer) ?? { tokens: 0, usd: 0 };
  }

  /** Days come newest first, and the rest by cost. */
  totals(group: UsageGroup, sinceDay: string, chat?: string): UsageTotal[] {
    return this.db.all(
      `SELECT ${group} AS name, sum(calls) AS calls, sum(unpricedCalls) AS unpricedCalls, sum(inputTokens) AS inputTokens,
         sum(cachedTokens) AS cachedTokens, sum(outputTokens) AS outputTokens, sum(usd) AS usd, sum(estimatedCalls) AS estimatedCalls
       FROM usage WHERE day >= ? AND chat = coalesce(?, chat) AND ${group} != '' GROUP BY 1
       ORDER BY ${group === "day" ? "1 DESC" : "7 DESC, 4 DESC"}`,
      ...[sinceDay, chat],
    );
  }
}

const say = defineMessages("cost", {
  estimate: "{amount} (estimate)",
  unknownCost: "unknown",
  partlyUnknown: "{known} + unknown",
});

type Cost = Pick<UsageTotal, "usd" | "calls" | "unpricedCalls"> & { estimatedCalls?: number };

export function formatCost({ usd, calls, unpricedCalls, estimatedCalls }: Cost): Message {
  const amount = `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
  const known = estimatedCalls ? say.estimate({ amount }) : asMarkdown(amount);
  if (unpricedCalls === 0) return known;
  return unpricedCalls === calls ? say.unknownCost() : say.partlyUnknown({ known });
}
