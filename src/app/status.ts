import { formatAddress } from "../../channels/address.ts";
import { nextRunOf } from "../features/jobs/describe.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { App } from "./app.ts";

const JOBS_SHOWN = 3;

/** What `limpet status` shows. Without a gateway, it is what the store alone can tell. */
export function statusOf({ store, agent, models, mcp, jobs, scheduler }: App, gateway?: Gateway) {
  return {
    running: gateway !== undefined,
    /** It runs for a terminal, and serves neither channels nor schedules. */
    chatOnly: gateway !== undefined && !scheduler.keepsTime,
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
    jobs: jobs.table.list(JOBS_SHOWN).map((job) => ({ name: job.spec.name, next: nextRunOf(job) })),
    today: agent.budget.spentToday(),
  };
}

export type Status = ReturnType<typeof statusOf>;
