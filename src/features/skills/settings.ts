import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { countFromZero, duration, flag, listOf, section, text } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

export const GIT_URL = /^([a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i;

const repository = text.refine((url) => GIT_URL.test(url) && !url.includes("#"), toStored(say.mustBeGitUrl()));

export const skillSettings = {
  skills: section({
    repositories: guard(listOf(repository).default(["https://github.com/anthropics/skills"])),
    learn: guard(flag.default(true)),
    creation_nudge_interval: countFromZero.default(15),
    reviews_per_hour: guard(countFromZero.default(6)),
    curate_every: duration.default("7d"),
    archive_after: duration.default("90d"),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof skillSettings> {}
}
