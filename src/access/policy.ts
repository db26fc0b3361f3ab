// Every answer to "may they?". A right that is not given here is withheld.

import type { Config } from "../config/schema/index.ts";
import type { Audience, Origin } from "../store/origin.ts";

export type RunKind = "chat" | "job" | "subagent" | "review" | "flush";

/** Who may call a tool. Without more, it is for owners. */
export interface ToolAccess {
  name: string;
  /** Tools of one group share a line in the prompt. An MCP server's is `mcp_NAME_*`. */
  group?: string;
  /** The runs that may call it. */
  runs: readonly RunKind[];
  /** Guests may call it too, and it keeps them to what is theirs. */
  guests?: boolean;
  /** An owner may give it to a guest, under `grants`. Never for what runs commands or reaches files, settings or mail. */
  grantable?: boolean;
  /** Only where none but owners read the answer. */
  privateOnly?: boolean;
}

/** Who may use a chat command. Without more, it is for owners. */
export interface CommandAccess {
  /** Guests may use it: anywhere, or only in a session that nobody shares with them. */
  guests?: "anywhere" | "own-session";
}

type Person = Pick<Origin, "role">;

export const isOwner = ({ role }: Person): boolean => role === "owner";

/** None but owners, and groups that they trust, read here or have written here. */
export const isPrivate = (audience: Audience): boolean => audience === "private";

/** A grant is a tool's name, or its start and a `*`. `mcp_home_*` does not take in a server called `home_office`. */
export function grantCovers(grant: string, { name, group = "" }: Pick<ToolAccess, "name" | "group">): boolean {
  if (!grant.endsWith("*")) return grant === name;
  const start = grant.slice(0, -1);
  return name.startsWith(start) && (!/^mcp_./.test(start) || start.startsWith(group.slice(0, -1)));
}

const isGranted = (tool: ToolAccess, { grants = [] }: Origin): boolean =>
  !!tool.grantable && grants.some((grant) => grantCovers(grant, tool));

/** Why a run may not call a tool, if it may not. */
export function obstacleTo(tool: ToolAccess, kind: RunKind, origin: Origin): "run" | "role" | "audience" | undefined {
  if (!tool.runs.includes(kind)) return "run";
  if (!isOwner(origin) && !tool.guests && !isGranted(tool, origin)) return "role";
  return tool.privateOnly && !isPrivate(origin.audience) ? "audience" : undefined;
}

/** The mounts, variables and MCP servers that an owner has let an audience use. */
export const sharedWith = (audience: Audience, { shares }: Config): string[] => shares[audience] ?? [];

export const may = {
  callTool: (tool: ToolAccess, kind: RunKind, origin: Origin): boolean => !obstacleTo(tool, kind, origin),

  useCommand: ({ guests }: CommandAccess, person: Person, hasOwnSession: boolean): boolean =>
    isOwner(person) || guests === "anywhere" || (guests === "own-session" && hasOwnSession),

  /** Guests are not served in a group that is private to its owners. */
  speakIn: (person: Person, audience: Audience): boolean => isOwner(person) || !isPrivate(audience),

  /** The owners see every audience's memory, history and jobs. Any other audience sees only its own. */
  see: (reader: Audience, of: Audience): boolean => isPrivate(reader) || reader === of,

  /** The owners' memory, instructions, skills, folders and keys, and errors that could quote them. */
  seePrivate: isPrivate,

  /** Use a mount, a variable of `terminal.env` or an MCP server without an owner's yes. */
  use: (audience: Audience, name: string, config: Config): boolean =>
    isPrivate(audience) || sharedWith(audience, config).includes(name),

  /** Use a granted tool without a yes. In a group, others would read its results and could steer its calls. */
  useGranted: (tool: ToolAccess, origin: Origin): boolean => origin.direct && isGranted(tool, origin),

  /** Have a working folder, and so files that are saved for them. */
  useFiles: isOwner,

  /** Be asked for a yes, and decide on changes. */
  approve: isOwner,

  writeToOtherChats: isOwner,

  /** Make jobs that run a model or a script. Others make plain reminders. */
  scheduleWork: isOwner,

  /** Other chats see only the jobs made for their own audience, and guests only their own. */
  seeJobOf: (reader: Origin, maker: Origin): boolean =>
    isOwner(reader)
      ? may.see(reader.audience, maker.audience)
      : !isOwner(maker) && maker.person === reader.person && maker.audience === reader.audience,

  /** Be told of trouble with models and deliveries in this chat, in place of the first owner. */
  hearOfTrouble: isOwner,

  stopTurnOf: (person: Origin, other: Origin): boolean => isOwner(person) || person.sender === other.sender,

  /** Reach the addresses in `web.allow_private`. */
  reachPrivateAddresses: (origin: Origin): boolean => isOwner(origin) && isPrivate(origin.audience),
};
