import { countFromZero, duration, flag, section } from "./values.ts";

export const skillSettings = section({
  learn: flag.default(true),
  creation_nudge_interval: countFromZero.default(15),
  reviews_per_hour: countFromZero.default(6),
  curate_every: duration.default("7d"),
  archive_after: duration.default("90d"),
});
