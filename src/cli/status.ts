import { formatAddress } from "../../channels/address.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { App } from "./app.ts";

/** What `limpet status` shows. Without a gateway, it is what the store alone can tell. */
export function statusOf({ settings, store, agent, models, mcp }: App, gateway?: Gateway) {
  const { today } = agent.budget;
  const { tokens_per_day, usd_per_day } = settings.config.limits;
  const [usage = { calls: 0, unpricedCalls: 0 }] = store.usage.totals("day", today);
  return {
    running: gateway !== undefined,
    pid: gateway && process.pid,
    uptimeMs: gateway && Math.round(process.uptime() * 1000),
    model: models.nameOf({}),
    channels: gateway?.channels.status() ?? [],
    mcp: mcp.status(),
    turns: (gateway?.queue.running() ?? []).map(({ item, startedMs }) => ({
      lane: item.lane,
      address: formatAddress(item.origin),
      startedMs,
    })),
    unanswered: store.inbox.busyLanes().reduce((sum, { waiting }) => sum + waiting, 0),
    unsent: store.outbox.dueChats().reduce((sum, { waiting }) => sum + waiting, 0),
    approvals: gateway?.approvals.pending().length ?? 0,
    today: {
      ...store.usage.spend(today),
      calls: usage.calls,
      unpricedCalls: usage.unpricedCalls,
      tokens_per_day,
      usd_per_day,
    },
  };
}

export type Status = ReturnType<typeof statusOf>;
