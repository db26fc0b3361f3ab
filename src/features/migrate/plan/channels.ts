import type { Manifest } from "../../../../channels/contract.ts";
import { manifests } from "../../../../channels/table.ts";
import type { Message } from "../../../base/messages.ts";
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
    const what = say.channel({ name });
    const credentials = Object.hasOwn(manifests, name) ? manifests[name]?.credentials : undefined;
    const missing = credentials?.filter(({ key }) => !settings[key]) ?? [];
    const names = missing.map(({ variable }) => variable).join(", ");
    for (const variable of channel.variables) plan.handled.add(variable);
    if (!credentials) plan.leave(what, say.unknownChannel());
    else if (names && missing.length === credentials.length) plan.leave(what, say.noCredentials({ names }));
    else if (!planConnection(plan, what, channel, credentials)) plan.leave(say.people({ name }), say.otherBot());
    else {
      planPeople(plan, channel);
      if (missing.some(({ key }) => !plan.config.channels[name]?.[key]))
        plan.leave(say.connection({ name }), say.channelOff({ names }));
    }
  }
}

/** Returns false if Limpet keeps another bot on that channel. */
function planConnection(
  plan: Plan,
  what: Message,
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
  const secrets = Object.keys(variables).join(", ");
  return plan.set(what, secrets ? say.secretsToEnv({ names: secrets }) : say.toConfig(), changes, variables);
}

function planPeople(plan: Plan, channel: OldChannel): void {
  const { name, admins = [], allowed, unprompted } = channel;
  if ([...admins, ...allowed].includes("*")) plan.leave(say.everyone({ name }), say.onlyKnown());
  const pattern = counterparts[name]?.account ?? manifests[name]?.idPattern ?? manifests[name]?.address.pattern;
  const isId = (id: string): boolean => pattern?.test(id) || !!plan.leave(say.idsOn({ ids: id, name }), say.notAnId());
  const roles = rolesOf(channel);
  const [owners, guests] = [roles.owners.filter(isId), roles.guests.filter(isId)];
  plan.set(say.owners({ name }), say.asOwners({ ids: owners.join(", ") }), [[["channels", name, "owners"], owners]]);
  plan.set(say.guests({ name }), say.asGuests({ ids: guests.join(", ") }), [[["channels", name, "guests"], guests]]);
  if (!plan.config.channels[name]?.owners.length) plan.leave(say.anOwner({ name }), say.noOwner());
  for (const chat of unprompted)
    plan.set(say.chat({ address: `${name}:${chat}` }), say.unprompted(), [
      [["channels", name, "chats", chat, "require_mention"], false],
    ]);
}
