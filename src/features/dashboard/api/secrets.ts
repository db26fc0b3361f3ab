import { parse as parseEnv } from "dotenv";
import * as z from "zod";
import { joined, toStored } from "../../../base/messages.ts";
import { hostName } from "../../../config/schema/values.ts";
import { SHORTEST_SECRET } from "../../../config/secrets.ts";
import { type Change, readSources } from "../../../config/sources.ts";
import { networkCautions } from "../../shell/network/modes.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { procedure } from "./procedure.ts";

const name = z.string().regex(/^[A-Za-z_]\w*$/, toStored(say.mustBeVariable()));

/** Values go in, and none comes out. They pass through no session, and the journey does not record them. */
export function secretsApi({ settings }: DashboardContext) {
  const hostsAt = (name: string, hosts?: string[]): Change => [["terminal", "credentials", name], hosts];

  function secrets() {
    const { credentials, env } = settings.config.terminal;
    const names = new Set([...Object.keys(credentials), ...Object.keys(parseEnv(readSources(settings.home).env))]);
    return [...names].sort().map((name) => ({
      name,
      hosts: credentials[name] ?? [],
      isSet: settings.variable(name) !== undefined,
      isSeen: env.includes(name) && !(name in credentials),
    }));
  }

  return {
    secrets: procedure({}, secrets),
    saveSecret: procedure(
      { name, value: z.string().min(SHORTEST_SECRET), hosts: z.array(hostName).default([]) },
      ({ name, value, hosts }) => {
        settings.change(hosts.length > 0 ? [hostsAt(name, hosts)] : [], { [name]: value });
        const outcome = settings.variable(name) === value ? say.secretSaved : say.secretOverridden;
        const cautions = hosts.length > 0 ? networkCautions(settings.config) : [];
        return joined([outcome({ name }), ...cautions.map(({ message }) => message)], " ");
      },
    ),
  };
}
