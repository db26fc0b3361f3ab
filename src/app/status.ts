import { formatAddress } from "../../channels/address.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { App } from "./feature.ts";

/** What `limpet status` shows. Without a gateway, it is what the store alone can tell. */
export function statusOf({ store, agent, models, extensions }: App, gateway?: Gateway) {
  const features = extensions.all.flatMap((each) => each.status?.() ?? []);
  return {
    running: gateway !== undefined,
    chatOnly: gateway?.chatOnly ?? false,
    pid: gateway && process.pid,
    uptimeMs: gateway && Math.round(process.uptime() * 1000),
    model: models.nameOf({}),
    channels: gateway?.channels.status() ?? [],
    turns: (gateway?.queue.running() ?? []).map(({ item, startedMs }) => ({
      lane: item.lane,
      address: formatAddress(item.origin),
      startedMs,
    })),
    unanswered: store.inbox.busyLanes().reduce((sum, { waiting }) => sum + waiting, 0),
    unsent: store.outbox.dueChats().reduce((sum, { waiting }) => sum + waiting, 0),
    approvals: gateway?.approvals.pending().length ?? 0,
    today: agent.budget.spentToday(),
    features,
  };
}

export type Status = ReturnType<typeof statusOf>;
