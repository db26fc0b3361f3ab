import type { Manifest } from "../../../../channels/contract.ts";
import { manifests } from "../../../../channels/table.ts";
import type { Change } from "../../../config/sources.ts";
import { counterparts } from "../channels.ts";
import { say } from "../messages.ts";
import type { OldChannel } from "../old-home.ts";
import type { Plan } from "./plan.ts";

/** Nobody becomes an owner beside those who were named as such, or among several who were only paired. */
export function rolesOf({ admins, allowed, paired }: OldChannel): { owners: string[]; guests: string[] } {
  const named = (ids: string[]): string[] => [...new Set(ids)].filter((id) => id !== "*");
  const everyone = named([...(admins ?? []), ...allowed, ...paired]);
  const owners = named(admins ?? (everyone.length === 1 ? everyone : allowed));
  return { owners, guests: everyone.filter((id) => !owners.includes(id)) };
}

export function planChannels(plan: Plan, channels: OldChannel[]): void {
  for (const channel of channels) {
    const { name, settings } = channel;
    const what = `Channel ${name}`;
    const credentials = Object.hasOwn(manifests, name) ? manifests[name]?.credentials : undefined;
    const missing = credentials?.filter(({ key }) => !settings[key]) ?? [];
    const names = missing.map(({ variable }) => variable).join(", ");
    for (const variable of channel.variables) plan.handled.add(variable);
    if (!credentials) plan.leave(what, "Limpet has no such channel.");
    else if (names && missing.length === credentials.length)
      plan.leave(what, `Limpet needs ${names} for it, which was not found. \`limpet setup\` adds a channel.`);
    else if (!planConnection(plan, what, channel, credentials))
      plan.leave(`People on ${name}`, "They were allowed on another bot.");
    else {
      planPeople(plan, channel);
      if (missing.some(({ key }) => !plan.config.channels[name]?.[key]))
        plan.leave(`The connection to ${name}`, String(say.channelOff({ names })));
    }
  }
}

/** Returns false if Limpet keeps another bot on that channel. */
function planConnection(
  plan: Plan,
  what: string,
  { name, settings }: OldChannel,
  credentials: Manifest["credentials"],
) {
  const variables: Record<string, string> = {};
  const changes = Object.entries({ ...settings, api_url: settings.api_url }).map(([key, value]): Change => {
    const [path, credential] = [["channels", name, key], credentials.find((each) => each.key === key)];
    // Limpet's own address for the service, such as a proxy's, stays.
    if (!credential) return [path, plan.app.settings.written(path) ?? value];
    if (!value || !(credential.secret || plan.variables[credential.variable])) return [path, value];
    variables[credential.variable] = value;
    return [path, `\${${credential.variable}}`];
  });
  const secrets = Object.keys(variables).join(" and ");
  return plan.set(what, secrets ? `${secrets} to .env` : "to config.yaml", changes, variables);
}

function planPeople(plan: Plan, channel: OldChannel): void {
  const { name, admins = [], allowed, unprompted } = channel;
  const invite = "`limpet pair` invites a person.";
  if ([...admins, ...allowed].includes("*"))
    plan.leave(`Access for everyone on ${name}`, `Limpet answers only people it knows. ${invite}`);
  const pattern = counterparts[name]?.account ?? manifests[name]?.idPattern ?? manifests[name]?.address.pattern;
  const isId = (id: string): boolean =>
    pattern?.test(id) || !!plan.leave(`${id} on ${name}`, `It is not an account's id. ${invite}`);
  const roles = rolesOf(channel);
  const [owners, guests] = [roles.owners.filter(isId), roles.guests.filter(isId)];
  plan.set(`Owners on ${name}`, `${owners.join(", ")}, who may use every tool and see private memory`, [
    [["channels", name, "owners"], owners],
  ]);
  plan.set(`Guests on ${name}`, `${guests.join(", ")}, who get web tools and a memory of their own`, [
    [["channels", name, "guests"], guests],
  ]);
  if (!plan.config.channels[name]?.owners.length) plan.leave(`An owner on ${name}`, `None was named. ${invite}`);
  for (const chat of unprompted)
    plan.set(`Chat ${name}:${chat}`, "is answered without a mention", [
      [["channels", name, "chats", chat, "require_mention"], false],
    ]);
}
