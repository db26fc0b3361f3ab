import { manifests } from "../../../../channels/table.ts";
import { at, entriesAt, type Fields, fieldsOf, textAt, textsAt } from "../loose.ts";
import type { OldChannel } from "../old-home.ts";
import { type Hermes, isOff, isOn } from "./config.ts";

const SIGN_OF_PLATFORM = /^(?!GATEWAY_)([A-Z]+)_(BOT_TOKEN|ALLOWED_USERS|HOME_CHANNEL)$|^(MATRIX)_ACCESS_TOKEN$/;

const idsIn = (...lists: (string | undefined)[]): string[] =>
  lists.flatMap((list) => list?.split(",") ?? []).flatMap((id) => id.trim() || []);

/** A platform's settings may stand in three places, and under `extra` in each. */
function sectionOf({ config }: Hermes, name: string): Fields {
  const sections = [`gateway.platforms.${name}`, `platforms.${name}`, name].map((path) => at(config, path));
  return Object.assign({}, ...sections.flatMap((section) => [fieldsOf(section), fieldsOf(at(section, "extra"))]));
}

export const homeChatOf = (hermes: Hermes, name: string): string | undefined =>
  hermes.variables[`${name.toUpperCase()}_HOME_CHANNEL`] ??
  textAt(hermes.config, `${name.toUpperCase()}_HOME_CHANNEL`) ??
  textAt(sectionOf(hermes, name), "home_channel.chat_id");

export function readChannels(hermes: Hermes): OldChannel[] {
  const { source, config, variables } = hermes;
  const names = new Set([
    ...[...entriesAt(config, "platforms"), ...entriesAt(config, "gateway.platforms")].map(([name]) => name),
    ...Object.keys(variables).flatMap((name) => SIGN_OF_PLATFORM.exec(name)?.[0].split("_")[0]?.toLowerCase() ?? []),
  ]);
  return [...names].flatMap((name) => {
    const section = sectionOf(hermes, name);
    if (isOff(section)) return source.leave(`Channel ${name}`, "It was turned off.") ?? [];
    const own = (suffix: string): string | undefined => variables[`${name.toUpperCase()}_${suffix}`];
    const credentials = (manifests[name]?.credentials ?? []).map(({ key, variable }) => [
      key,
      variables[variable] ?? textAt(section, key),
    ]);
    const isOpen = isOn(own("ALLOW_ALL_USERS")) || isOn(variables.GATEWAY_ALLOW_ALL_USERS);
    const allowed = idsIn(own("ALLOWED_USERS"), variables.GATEWAY_ALLOWED_USERS, ...textsAt(section, "allow_from"));
    const paired = ["pairing", "platforms/pairing"].flatMap((folder) =>
      Object.keys(fieldsOf(source.json(`${folder}/${name}-approved.json`))),
    );
    const inGroups = idsIn(
      own("GROUP_ALLOWED_USERS"),
      own("GROUP_ALLOWED_CHATS"),
      ...textsAt(section, "group_allow_from", "group_allowed_chats"),
    );
    if (inGroups.length > 0)
      source.leave(
        `Access in groups for ${inGroups.join(", ")} on ${name}`,
        "Limpet answers only its owners and guests, in any group.",
      );
    const admins = idsIn(...textsAt(section, "allow_admin_from"));
    // Among people who were only paired, the one who gets the reports is the owner.
    const atHome = allowed.length === 0 ? paired.filter((id) => id === homeChatOf(hermes, name)) : [];
    return {
      name,
      credentials: Object.fromEntries(credentials),
      apiUrl: name === "telegram" ? textAt(section, "base_url")?.replace(/\/bot$/, "") : undefined,
      admins: [admins, atHome].find((ids) => ids.length > 0),
      allowed: isOpen ? [...allowed, "*"] : allowed,
      paired,
      unprompted: idsIn(
        own("FREE_RESPONSE_CHANNELS"),
        ...textsAt(section, "free_response_channels", "free_response_chats"),
      ),
    };
  });
}
