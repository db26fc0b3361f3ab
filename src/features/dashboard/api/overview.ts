import * as z from "zod";
import { formatAddress } from "../../../../channels/address.ts";
import { UserError } from "../../../base/errors.ts";
import { fromStored, keptAsMarkdown } from "../../../base/messages.ts";
import { shorten } from "../../../base/text.ts";
import { daysBefore } from "../../../base/time.ts";
import { question } from "../../../gateway/approvals.ts";
import { UNUSED, type UsageGroup, type UsageTotal } from "../../../store/usage.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { id, PAGE_ROWS, procedure } from "./procedure.ts";

const ROWS_SHOWN = 6;
const TEXT_CHARS = 140;

export function overviewApi({ settings, store, agent, models, gateway, outbox, jobs, mcp, tasks }: DashboardContext) {
  function overview() {
    return {
      model: models.nameOf({}),
      modelProblem: models.problem() ?? models.outage(),
      today: agent.budget.spentToday(),
      channels: gateway.channels.status(),
      mcp: mcp.status(),
      turns: gateway.queue.running().map(({ item, startedMs }) => ({
        id: item.id,
        chat: formatAddress(item.origin),
        text: shorten(settings.secrets.mask(item.message.wake?.note ?? item.message.text), TEXT_CHARS),
        startedMs,
      })),
      runs: jobs.runs.running().map(({ id, job, startedMs }) => ({ id, job, startedMs })),
      tasks: tasks.table.running().map((task) => ({
        ...{ id: task.id, title: task.title, startedMs: task.startedMs },
        label: tasks.labelOf(task),
        chat: formatAddress(task.origin),
      })),
      approvals: gateway.approvals.pending().map((approval) => ({
        id: approval.id,
        chat: formatAddress({ channel: approval.channel, chat: approval.chat }),
        markdown: keptAsMarkdown(question(approval)),
        offersAlways: approval.offersAlways === 1,
        expiresMs: approval.expiresMs,
      })),
      pendingChanges: store.db.get<{ n: number }>("SELECT count(*) AS n FROM changes WHERE status = 'pending'")?.n ?? 0,
      undelivered: store.outbox
        .undelivered(ROWS_SHOWN)
        .map(({ id, channel, chat, markdown, error, failed, createdMs }) => ({
          ...{ id, createdMs },
          error: error && fromStored(error),
          chat: formatAddress({ channel, chat }),
          text: shorten(markdown, TEXT_CHARS),
          isGivenUp: failed === 1,
        })),
      jobs: jobs.table
        .list(ROWS_SHOWN)
        .flatMap(({ spec, paused, nextRunMs }) => (paused ? [] : { name: spec.name, nextRunMs })),
      learned: store.journey.list({ limit: ROWS_SHOWN }).map(({ edits: _, ...change }) => change),
    };
  }

  function usage(count: number) {
    const { today } = agent.budget;
    const days = Array.from({ length: count }, (_, ago) => daysBefore(today, ago)).reverse();
    const by = (group: UsageGroup): UsageTotal[] => store.usage.totals(group, days[0] ?? "");
    const dearest = (group: UsageGroup) => by(group).slice(0, PAGE_ROWS);
    const used = by("day");
    const total = { ...UNUSED, name: "" };
    for (const day of used) for (const key of Object.keys(UNUSED) as (keyof typeof UNUSED)[]) total[key] += day[key];
    return {
      total,
      today: agent.budget.spentToday(),
      day: days.map((name) => used.find((day) => day.name === name) ?? { ...UNUSED, name }),
      model: dearest("model"),
      chat: dearest("chat"),
      job: dearest("job"),
    };
  }

  return {
    overview: procedure({}, overview),
    usage: procedure({ days: z.int().min(1).max(366) }, ({ days }) => usage(days)),
    stopTurn: procedure({ id }, ({ id }) =>
      gateway.queue
        .running()
        .find(({ item }) => item.id === id)
        ?.stop(),
    ),
    stopTask: procedure({ id }, ({ id }) => tasks.stop(id)),
    settleMessage: procedure({ id, verb: z.enum(["retry", "dismiss"]) }, ({ id, verb }) => {
      const row = store.outbox[verb](id);
      if (!row) throw new UserError(say.deliveredMeanwhile());
      outbox.emit("due", { channel: row.channel, chat: row.chat });
    }),
    answerApproval: procedure({ id, answer: z.enum(["once", "always", "no"]) }, ({ id, answer }) =>
      gateway.approvals.answer(id, answer),
    ),
  };
}
