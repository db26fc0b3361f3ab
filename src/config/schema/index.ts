import * as z from "zod";
import { languageFor, languages } from "../../base/languages.ts";
import { toStored } from "../../base/messages.ts";
import { parseProxy } from "../../base/proxy-address.ts";
import { guard } from "../guards.ts";
import { say } from "../messages.ts";
import { channelSettings } from "./channels.ts";
import { modelSettings } from "./models.ts";
import { address, amount, count, countFromZero, duration, flag, listOf, section, text, timeZone } from "./values.ts";

/** The keys of `config.yaml` that belong to no feature. */
export const coreSettings = {
  timezone: timeZone.default(() => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC"),
  language: z
    .string()
    .refine((name) => languageFor(name) === name, {
      error: () => toStored(say.mustBeOneOf({ values: languages().join(", ") })),
    })
    .optional(),
  ...modelSettings,
  limits: guard(
    section({
      steps_per_turn: count.default(60),
      turn_time: duration.default("30m"),
      model_silence: duration.default("120s"),
      parallel_turns: count.default(64),
      tokens_per_day: countFromZero.default(20_000_000),
      usd_per_day: amount.default(10),
      approval_time: duration.default("10m"),
      attachment_mb: amount.default(20),
      guest_messages_per_hour: countFromZero.default(60),
      guest_tokens_per_day: countFromZero.default(500_000),
      guest_usd_per_day: amount.default(0.5),
    }),
  ),
  channels: channelSettings,
  people: guard(z.record(z.string(), listOf(address)).default({})),
  grants: guard(z.record(z.string(), listOf(z.string().regex(/^[\w-]*\*?$/, toStored(say.mustBeTool())))).default({})),
  shares: guard(
    z.record(z.string().regex(/^(group|guest):./, toStored(say.mustBeAudience())), listOf(text)).default({}),
  ),
  sessions: section({
    group_per_user: guard(flag.default(true)),
    thread_per_user: guard(flag.default(false)),
    rollover_after: duration.default("8h"),
    keep_chats: guard(duration.default("0s")),
    keep_jobs: guard(duration.default("0s")),
    when_busy: z.enum(["steer", "queue"]).default("steer"),
  }),
  proxy: guard(z.string().refine(parseProxy, toStored(say.mustBeProxy())).optional()),
  log_level: z.enum(["debug", "info", "warn", "error"]).default("info"),
};

export type ValuesOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** Each feature's `settings.ts` adds its keys to this type. */
export interface Config extends ValuesOf<typeof coreSettings> {}
