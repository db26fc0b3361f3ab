import { manifests } from "../../../../channels/table.ts";
import type { Change } from "../../../config/settings.ts";
import type { OldChannel } from "../old-home.ts";
import type { Plan } from "./plan.ts";

/** An account's id, by channel. Names can be changed, and then taken by someone else. */
const ACCOUNT_IDS: Record<string, RegExp> = { telegram: /^\d+$/, discord: /^\d+$/, slack: /^[UW][A-Z\d]+$/ };

/** Nobody becomes an owner beside those who were named as such, or among several who were only paired. */
export function rolesOf({ admins, allowed, paired }: OldChannel): { owners: string[]; guests: string[] } {
  const named = (ids: string[]): string[] => [...new Set(ids)].filter((id) => id !== "*");
  const everyone = named([...(admins ?? []), ...allowed, ...paired]);
  const owners = named(admins ?? (everyone.length === 1 ? everyone : allowed));
  return { owners, guests: everyone.filter((id) => !owners.includes(id)) };
}

export function planChannels(plan: Plan, channels: OldChannel[]): void {
  for (const channel of channels) {
    const manifest = Object.hasOwn(manifests, channel.name) ? manifests[channel.name] : undefined;
    const what = `Channel ${channel.name}`;
    const missing = manifest?.credentials.filter(({ key }) => !channel.credentials[key]) ?? [];
    if (!manifest) plan.leave(what, "Limpet has no such channel.");
    else if (missing.length > 0) {
      const names = missing.map(({ variable }) => variable).join(", ");
      plan.leave(what, `Limpet needs ${names} for it, which was not found. \`limpet setup\` adds a channel.`);
    } else {
      const { credentials } = manifest;
      const changes = credentials.map(
        ({ key, variable }): Change => [["channels", channel.name, key], `\${${variable}}`],
      );
      const variables = credentials.map(({ key, variable }) => [variable, channel.credentials[key]]);
      // Limpet's own address for the service, such as a proxy's, stays.
      const apiPath = ["channels", channel.name, "api_url"];
      changes.push([apiPath, plan.app.settings.written(apiPath) ?? channel.apiUrl]);
      const detail = `${credentials.map(({ variable }) => variable).join(" and ")} to .env`;
      if (plan.set(what, detail, changes, Object.fromEntries(variables))) planPeople(plan, channel);
      else plan.leave(`People on ${channel.name}`, "They were allowed on another bot.");
    }
  }
}

function planPeople(plan: Plan, channel: OldChannel): void {
  const { name, admins = [], allowed, unprompted } = channel;
  const invite = "`limpet pair` invites a person.";
  if ([...admins, ...allowed].includes("*"))
    plan.leave(`Access for everyone on ${name}`, `Limpet answers only people it knows. ${invite}`);
  const isId = (id: string): boolean =>
    (ACCOUNT_IDS[name]?.test(id) ?? true) || !!plan.leave(`${id} on ${name}`, `It is not an account's id. ${invite}`);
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
