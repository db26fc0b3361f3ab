import { formatAddress } from "../../channels/address.ts";
import { isOwner } from "../access/policy.ts";
import { type Message, toMessage } from "../base/messages.ts";
import { dayOf } from "../base/time.ts";
import type { CallOptions, Usage } from "../models/types.ts";
import type { Origin } from "../store/origin.ts";
import { EVERYONE, type Spend, UNUSED, type UsageRecord } from "../store/usage.ts";
import { say } from "./messages.ts";
import { ActiveRun, Halt, type Services } from "./run.ts";
import type { Run } from "./tool.ts";

const WARN_AT = 0.8;

/** On whose account a model is called. */
export interface Account {
  origin: Origin;
  job?: string;
  run?: ActiveRun;
}

/** How much of the nearer cap is used, from 0 up, and that cap in words. */
function usedShare(spent: Spend, cap: Partial<Spend>): { share: number; unit: "usd" | "tokens"; cap: Message } {
  const share = (used: number, limit = Number.POSITIVE_INFINITY): number => (limit === 0 ? 1 : used / limit);
  const [ofUsd, ofTokens] = [share(spent.usd, cap.usd), share(spent.tokens, cap.tokens)];
  return ofUsd > ofTokens
    ? { share: ofUsd, unit: "usd", cap: toMessage(`$${cap.usd}`) }
    : { share: ofTokens, unit: "tokens", cap: say.tokens({ count: cap.tokens ?? 0 }) };
}

/** Counts what models cost, and holds every kind of run to the caps. */
export class Budget {
  /** Spending that a full disk has kept out of the store. No model is called until it is in. */
  private readonly unrecorded: { usage: UsageRecord; payers: string[] }[] = [];

  constructor(private readonly services: Services) {}

  get today(): string {
    return dayOf(Date.now(), this.services.settings.config.timezone);
  }

  /** With the caps. */
  spentToday() {
    const { today, services } = this;
    const { tokens_per_day, usd_per_day } = services.settings.config.limits;
    const [total = { ...UNUSED, name: today }] = services.store.usage.totals("day", today);
    return { ...total, ...services.store.usage.spend(today), tokens_per_day, usd_per_day };
  }

  /** Throws a `Halt` if another request may not be made. */
  check({ origin, run }: Account): void {
    const { store, settings, outbox } = this.services;
    this.catchUp();
    const daily = this.dailyShare();
    if (daily.share >= 1) {
      const notice = say.dailyCap({ cap: daily.cap, setting: `limits.${daily.unit}_per_day` });
      // An owner's own turn ends with this notice anyway.
      const isTold = run?.lineage.at(-1)?.kind === "chat" && isOwner(origin);
      if (store.state.set("budget.capped", `${this.today} ${daily.cap}`) && !isTold) outbox.notifyOwner(notice);
      throw new Halt("daily-cap", notice);
    }
    if (!isOwner(origin)) {
      const { guest_tokens_per_day: tokens, guest_usd_per_day: usd } = settings.config.limits;
      const own = usedShare(store.usage.spend(this.today, origin.person), { tokens, usd });
      if (own.share >= 1) throw new Halt("daily-cap", say.guestCap({ cap: own.cap }));
    }
    run?.purse?.check();
    for (const { spent, spec } of run?.lineage ?? []) {
      const own = usedShare(spent, spec.limits ?? {});
      if (own.share >= 1) throw new Halt("budget", say.runBudget({ cap: own.cap }));
    }
  }

  /** What is left under the nearest caps. */
  allowance({ origin, run }: Account): Spend {
    const { usage } = this.services.store;
    const { limits } = this.services.settings.config;
    const held: [Spend, Partial<Spend> | undefined][] = [
      [usage.spend(this.today), { tokens: limits.tokens_per_day, usd: limits.usd_per_day }],
    ];
    if (!isOwner(origin))
      held.push([
        usage.spend(this.today, origin.person),
        { tokens: limits.guest_tokens_per_day, usd: limits.guest_usd_per_day },
      ]);
    for (const { spent, spec } of run?.lineage ?? []) held.push([spent, spec.limits]);
    held.push([{ tokens: 0, usd: 0 }, run?.purse?.left()]);
    const left = (unit: keyof Spend) =>
      Math.min(...held.map(([spent, cap]) => (cap?.[unit] ?? Infinity) - spent[unit]));
    return { tokens: left("tokens"), usd: left("usd") };
  }

  /** Without an origin, it is listed under no chat. */
  record({ origin, job = "", run }: Partial<Account>, model: string, usage: Usage): void {
    const cost = { tokens: usage.inputTokens + usage.outputTokens, usd: usage.usd ?? 0 };
    for (const { spent } of run?.lineage ?? []) {
      spent.tokens += cost.tokens;
      spent.usd += cost.usd;
    }
    const chat = origin ? formatAddress({ channel: origin.channel, chat: origin.chat }) : "";
    const payers = !origin || isOwner(origin) ? [EVERYONE] : [EVERYONE, origin.person];
    this.unrecorded.push({ usage: { ...usage, day: this.today, chat, job, model }, payers });
    this.catchUp();
    run?.purse?.charge(cost);
  }

  /** For speech, images and searches: held to the caps. Work that reports no usage is recorded with an unknown price. */
  async meter<Result>(
    run: Pick<Run, "origin" | "job">,
    task: string,
    work: (onUsage: CallOptions["onUsage"]) => Promise<Result>,
  ): Promise<Result> {
    const account = { origin: run.origin, job: run.job?.name, run: run instanceof ActiveRun ? run : undefined };
    this.check(account);
    let isRecorded = false;
    const result = await work((model, usage) => {
      isRecorded = true;
      this.record(account, model, usage);
    });
    if (!isRecorded) this.record(account, `auxiliary.${task}`, { inputTokens: 0, cachedTokens: 0, outputTokens: 0 });
    return result;
  }

  /** For embeddings, which belong to no run. At the cap they stop, and leave the notice to the next run. */
  async meterUnowned<Result>(work: (onUsage: CallOptions["onUsage"]) => Promise<Result>): Promise<Result> {
    this.catchUp();
    if (this.dailyShare().share >= 1) throw new Halt("daily-cap", say.dailyCapBriefly());
    return work((model, usage) => this.record({}, model, usage));
  }

  private catchUp(): void {
    const { store, outbox } = this.services;
    if (this.unrecorded.length === 0) return;
    store.db.withoutSync(() => {
      for (const { usage, payers } of this.unrecorded) store.usage.add(usage, payers);
      const { share, cap, unit } = this.dailyShare();
      if (share >= WARN_AT && share < 1 && store.state.set("budget.warned", `${this.today} ${cap}`))
        outbox.notifyOwner(say.dailyCapNear({ cap, setting: `limits.${unit}_per_day` }));
    });
    this.unrecorded.length = 0;
  }

  private dailyShare(): ReturnType<typeof usedShare> {
    const { tokens_per_day: tokens, usd_per_day: usd } = this.services.settings.config.limits;
    return usedShare(this.services.store.usage.spend(this.today), { tokens, usd });
  }
}
