import { manifests } from "../../../../channels/table.ts";
import { bareId, channelNamed, channelsSetUpBy, isVariable, settingsOf } from "../channels.ts";
import { at, entriesAt, type Fields, fieldsOf, listAt, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldChannel } from "../old-home.ts";
import type { Claw } from "./config.ts";

const WECHAT = "openclaw-weixin";

/** Tencent's plugin keeps each login in a file of its own, and lists the latest last. */
function weChatLogin({ source }: Claw): Fields {
  const id = textsAt({ ids: source.json(`${WECHAT}/accounts.json`) }, "ids").at(-1);
  const login = fieldsOf(id && source.json(`${WECHAT}/accounts/${id}.json`));
  return login.userId ? { ...login, allowFrom: [login.userId] } : login;
}

export function readChannels(claw: Claw): OldChannel[] {
  const { source, config } = claw;
  const sections = { ...fieldsOf(config.channels) };
  const known = Object.keys(sections).map((name) => channelNamed("openclaw", name));
  for (const name of channelsSetUpBy("openclaw", claw.variables))
    if (!known.includes(channelNamed("openclaw", name))) sections[name] = {};
  return Object.entries(sections).flatMap(([name, section]) => {
    if (["defaults", "modelByChannel"].includes(name)) return [];
    const accounts = entriesAt(section, "accounts");
    const account = accountOf(claw, name, section);
    if (!account) return source.leave(say.channel({ name }), say.otherAgents()) ?? [];
    for (const [other] of accounts.filter(([id]) => id !== account))
      source.leave(say.account({ id: other, name }), say.oneBot());
    const settings = {
      ...fieldsOf(section),
      ...fieldsOf(accounts.find(([id]) => id === account)?.[1]),
      ...(name === WECHAT && weChatLogin(claw)),
    };
    if (at(section, "enabled") === false || settings.enabled === false)
      return source.leave(say.channel({ name }), say.turnedOff()) ?? [];
    return readChannel(claw, name, account, settings);
  });
}

/** The default agent has the default account unless a binding says otherwise. */
function accountOf(claw: Claw, name: string, section: unknown): string | undefined {
  const binding = listAt(claw.config, "bindings").find(
    (each) =>
      textAt(each, "agentId") === claw.agentId && textAt(each, "match.channel") === name && !at(each, "match.peer"),
  );
  if (!binding && claw.agentId !== claw.defaultAgentId) return undefined;
  const ids = entriesAt(section, "accounts").map(([id]) => id);
  const own = settingsOf("openclaw", name, (key) => (at(section, key) ? key : undefined)).settings;
  const hasToken = manifests[channelNamed("openclaw", name)]?.credentials.some(({ key }) => own[key]);
  const hasOwn = ids.includes("default") || hasToken || at(section, "tokenFile");
  const named = [textAt(binding, "match.accountId"), textAt(section, "defaultAccount")].find((id) => id && id !== "*");
  return named ?? (hasOwn ? undefined : ids[0]) ?? "default";
}

function readChannel(claw: Claw, name: string, account: string, settings: unknown): OldChannel {
  const { source, config } = claw;
  const tokenFile = textAt(settings, "tokenFile");
  const lookUp = (key: string): string | undefined =>
    isVariable(key)
      ? claw.variables[key]
      : (key === "botToken" && tokenFile && source.text(source.locate(tokenFile))?.trim()) ||
        claw.secret(at(settings, key), say.tokenOf({ name }));
  const idsOf = (ids: string[]): string[] => ids.map((id) => bareId(id, name));
  const policy = textAt(settings, "dmPolicy", "dm.policy") ?? "pairing";
  const listed = idsOf(textsAt(settings, "allowFrom", "dm.allowFrom"));
  const sql = "SELECT entry FROM channel_pairing_allow_entries WHERE channel_key = ? AND account_id = ?";
  const files = [`${name}-${account}`, ...(account === "default" ? [name] : [])];
  const paired = [
    ...claw.stateDb.rows(sql, name, account).map(({ entry }) => String(entry)),
    ...files.flatMap((file) => textsAt(source.json(`credentials/${file}-allowFrom.json`), "allowFrom")),
  ];
  const owners = textsAt(config, "commands.ownerAllowFrom");
  // An id that names no channel counts only where it is known.
  const admins = idsOf(owners.filter((id) => id.startsWith(`${name}:`) || [...listed, ...paired].includes(id)));
  // Only `ownerAllowFrom` makes an owner there, so of several who are listed none is known to be one.
  const isOwnerImplied = owners.every((id) => id === "*") && new Set(listed.filter((id) => id !== "*")).size <= 1;
  const isClosed = policy === "disabled" || at(settings, "dm.enabled") === false;

  const groups = [
    ...entriesAt(settings, "groups"),
    ...entriesAt(settings, "channels"),
    ...entriesAt(settings, "guilds"),
    ...entriesAt(settings, "rooms"),
  ];
  const inGroups = idsOf([
    ...textsAt(settings, "groupAllowFrom"),
    ...groups.flatMap(([, group]) => textsAt(group, "allowFrom", "users")),
  ]);
  const onlyInGroups = [...inGroups, ...(isClosed ? listed : [])].filter(
    (id) => !admins.includes(id) && (isClosed || !listed.includes(id)),
  );
  if (onlyInGroups.length > 0)
    source.leave(say.idsOn({ ids: [...new Set(onlyInGroups)].join(", "), name }), say.onlyInGroups());
  if (groups.length > 0 || at(settings, "groupPolicy")) source.leave(say.groupRules({ name }), say.anyGroup());
  const chats = [...groups, ...groups.flatMap(([, guild]) => entriesAt(guild, "channels"))];
  return {
    name: channelNamed("openclaw", name),
    ...settingsOf("openclaw", name, lookUp),
    admins: isOwnerImplied ? undefined : admins,
    allowed: isClosed ? [] : [...listed, ...(policy === "open" ? ["*"] : [])],
    paired: policy === "pairing" && !isClosed ? idsOf(paired) : [],
    unprompted: chats
      .filter(([id, chat]) => /^(-?\d+|[CG][A-Z\d]+|oc_\w+|![^\s%]+)$/.test(id) && at(chat, "requireMention") === false)
      .map(([id]) => id),
  };
}
