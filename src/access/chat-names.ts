import { type Address, formatAddress, parseAddress } from "../../channels/address.ts";
import { UserError } from "../base/errors.ts";
import { joined } from "../base/messages.ts";
import type { Audience } from "../store/origin.ts";
import type { State } from "../store/state.ts";
import { say } from "./messages.ts";
import { may } from "./policy.ts";

const KEY = "name ";
const NAME_CHARS = 80;
const NAMES_SUGGESTED = 20;

/** "Book Club!" is `book-club`. Anyone may have chosen a title, so it keeps nothing that could pass for markup or a note. */
function nameFrom(title: string): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*/gu) ?? [];
  return words.join("-").slice(0, NAME_CHARS).toWellFormed();
}

/** What groups and channels are called, for addresses such as `slack:#blog`. */
export class ChatNames {
  constructor(private readonly state: State) {}

  remember(chat: Address, title: string): void {
    this.state.set(KEY + formatAddress(chat), nameFrom(title) || undefined);
  }

  move(channel: string, from: string, to: string): void {
    const name = this.state.get(KEY + formatAddress({ channel, chat: from }));
    if (name) this.remember({ channel, chat: to }, name);
    this.remember({ channel, chat: from }, "");
  }

  /** Each as an address by its name, and by its id. */
  on(channels: string[]): { named: string; id: string }[] {
    return this.state.under(KEY).flatMap(({ key: id, value: name }) => {
      const { channel } = parseAddress(id);
      return channels.includes(channel) ? { named: `${channel}:#${name}`, id } : [];
    });
  }

  /** The one chat that has this name. */
  find(name: string, channels: string[], reader: Audience): Address {
    const known = this.on(channels);
    const [first, ...others] = known.filter(({ named }) => named.endsWith(`:#${nameFrom(name)}`));
    if (first && others.length === 0) return parseAddress(first.id);
    if (first)
      throw new UserError(say.nameFitsSeveral({ name, ids: [first, ...others].map(({ id }) => id).join(", ") }));
    const names = may.seePrivate(reader) ? known.slice(0, NAMES_SUGGESTED).map(({ named }) => named) : [];
    throw new UserError(
      joined([say.noSuchChat({ name }), names.length > 0 && say.knownChats({ names: names.join(", ") })], " "),
    );
  }
}
