import * as z from "zod";
import { toMs } from "../../base/duration.ts";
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
    active_hours: z.string().regex(HOURS, 'must be two times, such as "08:00-22:00"').default("08:00-22:00"),
    deliver: address.optional(),
  }),
};

const body = text.pipe(
  z
    .string()
    .trim()
    .min(1, "is empty")
    .max(LONGEST_TEXT, `may have ${LONGEST_TEXT} characters; put the rest in a skill or a file`),
);

const addresses = listOf(z.string("must be an address, such as telegram:1001 or slack:C0123"))
  .transform((items) => [...new Set(items.flatMap((item) => item.split(",")).flatMap((item) => item.trim() || []))])
  .refine((items) => items.length <= MOST_ADDRESSES, `may list ${MOST_ADDRESSES} addresses`);

/** A job as it is written in jobs.yaml. */
export const jobSchema = mapping({
  name: text.pipe(
    z
      .string()
      .trim()
      .regex(/^[^\p{Cc}]{1,120}$/u, "must be one line of 1 to 120 characters"),
  ),
  schedule: z.string().trim().max(200, "may have 200 characters"),
  timezone: timeZone.optional(),
  prompt: body.optional(),
  reminder: body.optional(),
  script: body.optional(),
  deliver: addresses,
  model: text.optional(),
  skills: listOf(text),
  secrets: listOf(z.string()),
  commands: listOf(body).refine((items) => items.length <= MOST_COMMANDS, `may list ${MOST_COMMANDS} commands`),
  deadline: guard(duration.refine((value) => toMs(value) > 0, "must be longer than 0s").optional()),
  max_usd: guard(amount.optional()),
  max_tokens: guard(count.optional()),
  missed: z.enum(["run", "skip"]).optional(),
  paused: guard(flag.optional()),
}).refine(
  ({ prompt, script, reminder }) => Boolean(prompt || script) !== Boolean(reminder),
  "needs either a reminder alone (leave out prompt and script), or a prompt, a script or both",
);

/** Any key may be left out here, since checking says what is missing. */
export type JobInput = Partial<z.output<typeof jobSchema>>;

export type JobSpec = Omit<z.output<typeof jobSchema>, "paused"> & { timezone: string };

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof jobSettings> {}
}
