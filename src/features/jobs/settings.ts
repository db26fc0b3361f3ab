import * as z from "zod";
import { toMs } from "../../base/duration.ts";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import {
  address,
  amount,
  count,
  duration,
  flag,
  listOf,
  mapping,
  section,
  text,
  timeZone,
} from "../../config/schema/values.ts";
import { say } from "./messages.ts";

const MOST_COMMANDS = 10;
const MOST_ADDRESSES = 10;
const LONGEST_TEXT = 20_000;

const HOURS = /^([01]?\d|2[0-3]):[0-5]\d ?- ?(([01]?\d|2[0-3]):[0-5]\d|24:00)$/;

export const jobSettings = {
  jobs: section({
    max: guard(count.default(2000)),
    parallel: count.default(4),
    min_interval: guard(duration.default("1m")),
  }),
  heartbeat: section({
    every: duration.default("30m"),
    active_hours: z.string().regex(HOURS, toStored(say.mustBeHours())).default("08:00-22:00"),
    deliver: address.optional(),
  }),
};

const body = text.pipe(
  z
    .string()
    .trim()
    .min(1, { error: toStored(say.mustBeFilled()), abort: true })
    .max(LONGEST_TEXT, toStored(say.mustBeMovedOut({ most: LONGEST_TEXT }))),
);

const addresses = listOf(z.string(toStored(say.mustBeAddress())))
  .transform((items) => [...new Set(items.flatMap((item) => item.split(",")).flatMap((item) => item.trim() || []))])
  .refine(
    (items) => items.length <= MOST_ADDRESSES,
    toStored(say.mustBeFewer({ most: MOST_ADDRESSES, what: "addresses" })),
  );

/** A job as it is written in jobs.yaml. */
export const jobSchema = mapping({
  name: text.pipe(
    z
      .string()
      .trim()
      .regex(/^[^\p{Cc}]{1,120}$/u, toStored(say.mustBeOneLine())),
  ),
  schedule: z
    .string()
    .trim()
    .max(200, toStored(say.mustBeShorter({ most: 200 }))),
  timezone: timeZone.optional(),
  prompt: body.optional(),
  reminder: body.optional(),
  script: body.optional(),
  deliver: addresses,
  model: text.optional(),
  skills: listOf(text),
  secrets: listOf(z.string()),
  commands: listOf(body).refine(
    (items) => items.length <= MOST_COMMANDS,
    toStored(say.mustBeFewer({ most: MOST_COMMANDS, what: "commands" })),
  ),
  deadline: guard(duration.refine((value) => toMs(value) > 0, toStored(say.mustBeLonger())).optional()),
  max_usd: guard(amount.optional()),
  max_tokens: guard(count.optional()),
  missed: z.enum(["run", "skip"]).optional(),
  paused: guard(flag.optional()),
}).refine(
  ({ prompt, script, reminder }) => Boolean(prompt || script) !== Boolean(reminder),
  toStored(say.mustBeOneKind()),
);

/** Any key may be left out here, since checking says what is missing. */
export type JobInput = Partial<z.output<typeof jobSchema>>;

export type JobSpec = Omit<z.output<typeof jobSchema>, "paused"> & { timezone: string };

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof jobSettings> {}
}
