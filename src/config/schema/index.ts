import * as z from "zod";
import { channelSettings } from "./channels.ts";
import { dashboardSettings } from "./dashboard.ts";
import { jobSettings } from "./jobs.ts";
import { mcpSettings } from "./mcp.ts";
import { memorySettings } from "./memory.ts";
import { modelSettings } from "./models.ts";
import { skillSettings } from "./skills.ts";
import { terminalSettings } from "./terminal.ts";
import { address, amount, count, countFromZero, duration, flag, listOf, mapping, section, timeZone } from "./values.ts";
import { webSettings } from "./web.ts";

const HOURS = /^([01]?\d|2[0-3]):[0-5]\d ?- ?(([01]?\d|2[0-3]):[0-5]\d|24:00)$/;

export const configSchema = mapping({
  timezone: timeZone.default(() => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC"),
  ...modelSettings,
  mixture: section({ reference_models: listOf(z.string()), aggregator: z.string().optional() }),
  limits: section({
    steps_per_turn: count.default(60),
    turn_time: duration.default("30m"),
    model_silence: duration.default("120s"),
    parallel_turns: count.default(32),
    tokens_per_day: countFromZero.default(20_000_000),
    usd_per_day: amount.default(10),
    approval_time: duration.default("10m"),
    attachment_mb: amount.default(20),
    guest_messages_per_hour: countFromZero.default(60),
    guest_tokens_per_day: countFromZero.default(500_000),
    guest_usd_per_day: amount.default(0.5),
  }),
  channels: channelSettings,
  people: z.record(z.string(), listOf(address)).default({}),
  sessions: section({
    group_per_user: flag.default(true),
    thread_per_user: flag.default(false),
    rollover_after: duration.default("8h"),
    when_busy: z.enum(["steer", "queue"]).default("steer"),
  }),
  memory: memorySettings,
  skills: skillSettings,
  jobs: jobSettings,
  heartbeat: section({
    every: duration.default("30m"),
    active_hours: z.string().regex(HOURS, 'must be two times, such as "08:00-22:00"').default("08:00-22:00"),
    deliver: address.optional(),
  }),
  terminal: terminalSettings,
  web: webSettings,
  mcp_servers: mcpSettings,
  hooks: section({ timeout: duration.default("5s") }),
  dashboard: dashboardSettings,
  log_level: z.enum(["debug", "info", "warn", "error"]).default("info"),
});

export type Config = z.output<typeof configSchema>;
