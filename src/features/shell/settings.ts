import * as z from "zod";
import { toStored } from "../../base/messages.ts";
import { guard } from "../../config/guards.ts";
import type { ValuesOf } from "../../config/schema/index.ts";
import { count, duration, flag, hostName, listOf, port, section, text, url } from "../../config/schema/values.ts";
import { say } from "./messages.ts";

/** Has curl, git, Python and Node. */
const DEFAULT_IMAGE = "node:22-bookworm";

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, toStored(say.mustBeVariable()));
const mount = z.string().regex(/^[^:]+(:r[ow])?$/, toStored(say.mustBeFolder()));
const remoteName = z.string().regex(/^[a-z0-9][\w-]{0,47}$/i, toStored(say.mustBeName()));

const SIZE_HINT = toStored(say.mustBeSize());
const size = z.string(SIZE_HINT).regex(/^[1-9]\d{0,5}[mg]$/i, SIZE_HINT);

export const toBytes = (written: string): number =>
  Number.parseInt(written, 10) * 1024 ** (/g$/i.test(written) ? 3 : 2);

/** Whether this value of `terminal.network` puts commands behind the door. */
export const isFiltered = (network: string | boolean): boolean => typeof network === "string";

export const shellSettings = {
  terminal: section({
    backend: guard(z.enum(["sandbox", "local", "docker", "ssh", "singularity", "daytona", "modal"]).default("sandbox")),
    approval: guard(z.enum(["auto", "always", "never"]).default("auto")),
    allow: guard(listOf(text)),
    network: guard(z.union([z.enum(["ask", "filtered"]), flag], toStored(say.mustBeNetwork())).default("ask")),
    credentials: guard(z.record(variableName, listOf(hostName)).default({})),
    env: guard(listOf(variableName)),
    mounts: guard(listOf(mount)),
    limits: guard(section({ memory: size.default("4g"), processes: count.default(1024), tmp: size.default("1g") })),
    timeout: duration.default("2m"),
    docker: section({ image: text.default(DEFAULT_IMAGE), program: text.default("docker"), args: listOf(text) }),
    singularity: section({
      image: text.default(`docker://${DEFAULT_IMAGE}`),
      program: text.default("apptainer"),
      args: listOf(text),
    }),
    ssh: section({
      host: text.optional(),
      user: text.optional(),
      port: port.optional(),
      identity_file: text.optional(),
      folder: text.default("limpet-files"),
      args: listOf(text),
    }),
    daytona: section({
      name: remoteName.optional(),
      snapshot: text.optional(),
      api_url: url.default("https://app.daytona.io/api"),
      sleep_after: duration.default("5m"),
    }),
    modal: section({
      name: remoteName.optional(),
      image: text.default(DEFAULT_IMAGE),
      sleep_after: duration.default("5m"),
    }),
  }),
};

declare module "../../config/schema/index.ts" {
  interface Config extends ValuesOf<typeof shellSettings> {}
}
