import { bareId, channelNamed, channelsSetUpBy, isVariable, settingsOf } from "../channels.ts";
import { at, entriesAt, type Fields, fieldsOf, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldChannel } from "../old-home.ts";
import { type Hermes, isOff, isOn } from "./config.ts";

const SIGN_OF_PLATFORM = /^(?!GATEWAY_)([A-Z_]+?)(?:_GROUP)?_(BOT_TOKEN|ALLOWED_USERS|HOME_(CHANNEL|ROOM))$/;

const idsIn = (...lists: (string | undefined)[]): string[] =>
  lists.flatMap((list) => list?.split(",") ?? []).flatMap((id) => id.trim() || []);

/** A platform's settings may stand in three places, and under `extra` in each. */
function sectionOf({ config }: Hermes, name: string): Fields {
  const sections = [`gateway.platforms.${name}`, `platforms.${name}`, name].map((path) => at(config, path));
  return Object.assign({}, ...sections.flatMap((section) => [fieldsOf(section), fieldsOf(at(section, "extra"))]));
}

export const homeChatOf = (hermes: Hermes, name: string): string | undefined =>
  textAt(hermes.variables, ...["CHANNEL", "ADDRESS", "ROOM"].map((kind) => `${name.toUpperCase()}_HOME_${kind}`)) ??
  textAt(hermes.config, `${name.toUpperCase()}_HOME_CHANNEL`) ??
  textAt(sectionOf(hermes, name), "home_channel.chat_id");

/** By Hermes's names. */
export const platformsOf = ({ config, variables }: Hermes): string[] => [
  ...new Set([
    ...[...entriesAt(config, "platforms"), ...entriesAt(config, "gateway.platforms")].map(([name]) => name),
    ...Object.keys(variables).flatMap((name) => SIGN_OF_PLATFORM.exec(name)?.[1]?.toLowerCase() ?? []),
    ...channelsSetUpBy("hermes", variables),
  ]),
];

export function readChannels(hermes: Hermes): OldChannel[] {
  const { source, variables } = hermes;
  return platformsOf(hermes).flatMap((name) => {
    const section = sectionOf(hermes, name);
    if (isOff(section)) return source.leave(say.channel({ name }), say.turnedOff()) ?? [];
    const own = (suffix: string): string | undefined => variables[`${name.toUpperCase()}_${suffix}`];
    const isOpen = isOn(own("ALLOW_ALL_USERS")) || isOn(variables.GATEWAY_ALLOW_ALL_USERS);
    const listed = textsAt(section, "allow_from", "allowFrom", "allowed_users");
    const allowed = idsIn(own("ALLOWED_USERS"), own("ALLOW_FROM"), variables.GATEWAY_ALLOWED_USERS, ...listed).map(
      (id) => bareId(id, name),
    );
    const paired = ["pairing", "platforms/pairing"].flatMap((folder) =>
      Object.keys(fieldsOf(source.json(`${folder}/${name}-approved.json`))),
    );
    const inGroups = idsIn(
      own("GROUP_ALLOWED_USERS"),
      own("GROUP_ALLOWED_CHATS"),
      ...textsAt(section, "group_allow_from", "group_allowed_chats"),
    );
    if (inGroups.length > 0) source.leave(say.inGroups({ ids: inGroups.join(", "), name }), say.onlyListed());
    const admins = idsIn(...textsAt(section, "allow_admin_from"));
    // Among people who were only paired, the one who gets the reports is the owner.
    const atHome = allowed.length === 0 ? paired.filter((id) => id === homeChatOf(hermes, name)) : [];
    return {
      name: channelNamed("hermes", name),
      ...settingsOf("hermes", name, (key) => (isVariable(key) ? variables[key] : textAt(section, key))),
      admins: [admins, atHome].find((ids) => ids.length > 0),
      allowed: isOpen ? [...allowed, "*"] : allowed,
      paired,
      unprompted: idsIn(
        own("FREE_RESPONSE_CHANNELS"),
        own("FREE_RESPONSE_ROOMS"),
        ...textsAt(section, "free_response_channels", "free_response_chats", "free_response_rooms"),
      ),
    };
  });
}
