import { formatAddress } from "../../channels/address.ts";
import { manifests } from "../../channels/table.ts";
import type { Config } from "../config/schema/index.ts";
import type { Path, Problem } from "../config/yaml.ts";
import { say } from "./messages.ts";
import { LOCAL_CHANNELS } from "./people.ts";

type Complaint = typeof say.notAccountId;

function checkId(path: Path, channel: string, id: string, message: Complaint): Problem[] {
  if (LOCAL_CHANNELS.includes(channel)) return [];
  const manifest = Object.hasOwn(manifests, channel) ? manifests[channel] : undefined;
  if (!manifest) return [{ path, message: say.notOnChannel({ names: Object.keys(manifests).join(", ") }) }];
  const { address, idPattern = address.pattern } = manifest;
  const spellings = [id, id.toLowerCase(), formatAddress({ channel, chat: id }).slice(channel.length + 1)];
  return spellings.some((each) => idPattern.test(each)) ? [] : [{ path, message: message(address) }];
}

function checkAddress(path: Path, text: string, message: Complaint): Problem[] {
  const [channel = "", ...id] = text.split(":");
  return checkId(path, channel, id.join(":"), message);
}

const LISTS = [
  ["owners", say.notAccountId],
  ["guests", say.notAccountId],
  ["trusted_chats", say.notChatId],
] as const;

/** A name where an id belongs would match nobody, in silence. */
export function idProblems({ channels, people, grants, shares }: Config): Problem[] {
  return [
    ...Object.entries(channels).flatMap(([name, own]) => [
      ...LISTS.flatMap(([key, message]) =>
        own[key].flatMap((id, at) => checkId(["channels", name, key, at], name, id, message)),
      ),
      ...Object.keys(own.chats).flatMap((id) => checkId(["channels", name, "chats", id], name, id, say.notChatId)),
    ]),
    ...Object.entries(people).flatMap(([person, accounts]) =>
      accounts.flatMap((account, at) => checkAddress(["people", person, at], account, say.notAccountId)),
    ),
    ...Object.keys(grants).flatMap((who) => {
      if (who.includes(":")) return checkAddress(["grants", who], who, say.notAccountId);
      return Object.hasOwn(people, who) ? [] : [{ path: ["grants", who], message: say.notPerson() }];
    }),
    ...Object.keys(shares).flatMap((audience) =>
      checkAddress(
        ["shares", audience],
        audience.replace(/^\w+:/, ""),
        audience.startsWith("guest:") ? say.notAccountId : say.notChatId,
      ),
    ),
  ];
}
