import { grantCovers } from "../../access/policy.ts";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { bulleted, joined, type Message } from "../../base/messages.ts";
import { type Change, readSources } from "../../config/sources.ts";
import { diffOf } from "../../store/journey.ts";
import type { Origin, Role } from "../../store/origin.ts";
import { say } from "./messages.ts";
import type { Strangers } from "./strangers.ts";

interface Account {
  channel: string;
  id: string;
  role: Role;
}

interface Member {
  /** As `Origin.person`. */
  person: string;
  name: string;
  accounts: Account[];
  /** Their entries under `grants`. */
  grants: [key: string, tools: string[]][];
}

/** A change that has been checked and not yet made. */
export interface Plan {
  summary: Message;
  diff: string;
  make(sessionId?: string): Message;
}

const addressOf = ({ channel, id }: Account): string => `${channel}:${id}`;
const isSame = (a: unknown, b: string): boolean => String(a).toLowerCase() === b.toLowerCase();
const isGuest = ({ accounts }: Member): boolean => accounts.some(({ role }) => role === "guest");

/** Those that would give nothing, whichever servers there are. */
export const ungrantable = (tools: string[]): string[] =>
  tools.filter((tool) => !tool.startsWith("mcp_") && !grantCovers(tool, { name: "mixture_of_agents" }));

/** The owners and guests, and changes to them. */
export class Roster {
  constructor(
    private readonly app: App,
    private readonly strangers: Strangers,
  ) {}

  listing(): Message {
    const lines = this.members().map((member) => {
      const { name, accounts, grants } = member;
      const tools = grants.flatMap(([, each]) => each).join(", ");
      const role = isGuest(member) ? "guest" : "owner";
      const line = say.member({ name, role, accounts: accounts.map(addressOf).join(", ") });
      return joined([line, tools && say.granted({ tools })], " · ");
    });
    return lines.length > 0 ? bulleted(lines) : say.nobody();
  }

  /** With all their accounts and grants. Their memory and history stay. */
  remove(who: string, by: Origin): Plan {
    const { settings, pairing } = this.app;
    const { person, name, accounts, grants } = this.find(who);
    if (person === by.person) throw new UserError(say.notYourself());
    const changes: Change[] = grants.map(([key]) => [["grants", key], undefined]);
    for (const [list, own] of groupBy(accounts, ({ channel, role }) => `${channel} ${role}s`)) {
      const [channel = "", key = ""] = list.split(" ");
      const written = [settings.written(["channels", channel, key]) ?? []].flat();
      const hidden = own.find(({ id }) => !written.some((each) => isSame(each, id)));
      if (hidden) throw new UserError(say.byVariable({ account: addressOf(hidden) }));
      const left = written.filter((each) => !own.some(({ id }) => isSame(each, id)));
      if (key === "owners" && left.length === 0) throw new UserError(say.lastOwner({ name, channel }));
      changes.push([["channels", channel, key], left]);
    }
    return this.plan(say.remove({ name }), changes, () => {
      for (const account of accounts) this.strangers.neverAskAbout(addressOf(account));
      // They may have made themselves a way back in.
      if (accounts.some(({ role }) => role === "owner")) pairing.closeAll();
    });
  }

  async grant(who: string, tool: string, signal: AbortSignal): Promise<Plan> {
    const { extensions, settings } = this.app;
    if (ungrantable([tool]).length > 0) throw new UserError(say.notGrantable({ tool }));
    await extensions.toolsReady("all", signal);
    const member = this.find(who);
    if (!isGuest(member)) throw new UserError(say.ownersHaveAll({ name: member.name }));
    const grantable = extensions.tools().filter((each) => each.grantable);
    if (!grantable.some((each) => grantCovers(tool, each))) {
      const known = [...new Set(grantable.map(({ name, group }) => group ?? name))].join(", ");
      throw new UserError(say.noSuchTool({ tool, known }));
    }
    const path = ["grants", member.grants[0]?.[0] ?? member.person];
    const tools = new Set([settings.written(path) ?? [], tool].flat());
    return this.plan(say.grant({ name: member.name, tool }), [[path, [...tools]]]);
  }

  revoke(who: string, tool: string): Plan {
    const { name, grants } = this.find(who);
    const changes = grants.flatMap(([key, tools]): Change[] => {
      const left = tools.filter((each) => each !== tool);
      return left.length < tools.length ? [[["grants", key], left.length > 0 ? left : undefined]] : [];
    });
    if (changes.length === 0) throw new UserError(say.notGranted({ name, tool }));
    return this.plan(say.revoke({ name, tool }), changes);
  }

  private members(): Member[] {
    const { settings, people } = this.app;
    const accounts = Object.entries(settings.config.channels).flatMap(([channel, listed]) =>
      (["owner", "guest"] as const).flatMap((role) => listed[`${role}s`].map((id) => ({ channel, id, role }))),
    );
    return [...groupBy(accounts, ({ channel, id }) => people.personOf(channel, id))].map(([person, own]) => ({
      person,
      name: Object.hasOwn(settings.config.people, person)
        ? person
        : (own.map(({ channel, id }) => people.nameOf(channel, id)).find(Boolean) ?? person),
      accounts: own,
      grants: Object.entries(settings.config.grants).filter(([key]) =>
        [person, ...(settings.config.people[person] ?? [])].some((each) => isSame(key, each)),
      ),
    }));
  }

  /** An account wins over a name, since people choose their own names. */
  private find(who: string): Member {
    const all = this.members();
    const byAccount = all.filter(({ accounts }) =>
      accounts.some((account) => isSame(addressOf(account), who) || isSame(account.id, who)),
    );
    const fitting = byAccount.length > 0 ? byAccount : all.filter(({ name }) => isSame(name, who));
    const [member, another] = fitting;
    if (!member) throw new UserError(say.unknown({ who }));
    if (!another) return member;
    const accounts = fitting.flatMap((each) => each.accounts.map(addressOf)).join(", ");
    throw new UserError(say.several({ who, accounts }));
  }

  private plan(summary: Message, changes: Change[], afterwards?: () => void): Plan {
    const { settings, store } = this.app;
    const edits = [
      { path: "config.yaml", before: readSources(settings.home).yaml, after: settings.preview(changes).yaml },
    ];
    return {
      summary,
      diff: diffOf(edits),
      make(sessionId) {
        const change = { audience: "private", kind: "settings", subject: "people", summary, edits, sessionId } as const;
        const { id } = store.journey.apply(change);
        afterwards?.();
        return say.done({ summary, id: String(id) });
      },
    };
  }
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}
