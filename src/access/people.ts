import { type Address, formatAddress, parseAddress } from "../../channels/address.ts";
import type { Inbound, Person } from "../../channels/contract.ts";
import { manifests } from "../../channels/table.ts";
import { UserError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import type { ChatSettings } from "../config/schema/channels.ts";
import type { Settings } from "../config/settings.ts";
import type { Audience, Origin, Role } from "../store/origin.ts";
import type { State } from "../store/state.ts";
import { ChatNames } from "./chat-names.ts";
import { say } from "./messages.ts";
import { isPrivate, may } from "./policy.ts";
import { Readers } from "./readers.ts";

/** Channels that only someone with access to the home can use. */
export const LOCAL_CHANNELS = ["terminal", "dashboard"];

const NAME_CHARS = 40;

/** One short line, without the characters that could make it look like another. */
export const displayName = ({ id, name }: Person): string =>
  shorten(name.replace(/[\p{Cc}\p{Cf}]/gu, " "), NAME_CHARS).trim() || id;

const isListed = (ids: string[] | undefined, id: string): boolean =>
  ids?.some((listed) => listed.toLowerCase() === id.toLowerCase()) ?? false;

/** Who someone is, what they may see, and where they can be reached. */
export class People {
  readonly names: ChatNames;
  readonly readers: Readers;

  constructor(
    private readonly settings: Settings,
    private readonly state: State,
  ) {
    this.names = new ChatNames(state);
    this.readers = new Readers(settings, state, this);
  }

  roleOf(channel: string, sender: string): Role | undefined {
    const listed = this.settings.config.channels[channel];
    if (LOCAL_CHANNELS.includes(channel) || isListed(listed?.owners, sender)) return "owner";
    return isListed(listed?.guests, sender) ? "guest" : undefined;
  }

  /** An account's name under `people`, else the account itself. The terminal is the first owner's, unless it is listed. */
  personOf(channel: string, sender: string): string {
    const account = `${channel}:${sender}`;
    const linked = Object.entries(this.settings.config.people).find(([, accounts]) => isListed(accounts, account));
    if (linked || !LOCAL_CHANNELS.includes(channel)) return linked?.[0] ?? account;
    const [owner] = this.ownerAddresses();
    return owner ? this.personOf(owner.channel, owner.chat) : "owner";
  }

  /** Every account of this one's person. */
  accountsOf(channel: string, sender: string): string[] {
    const person = this.personOf(channel, sender);
    const local = LOCAL_CHANNELS.filter((name) => this.personOf(name, "owner") === person);
    return [...(this.settings.config.people[person] ?? [person]), ...local.map((name) => `${name}:owner`)];
  }

  /** Undefined for a stranger, and for a guest in a group that is private to its owners. */
  originOf(channel: string, message: Inbound): Origin | undefined {
    const { chat, thread, parentChat, sender } = message;
    const direct = message.direct && !this.isShared(channel, chat);
    const role = this.roleOf(channel, sender.id);
    if (!role) return undefined;
    const audience = direct
      ? this.audienceOfPerson(channel, sender.id)
      : this.audienceOfGroup(channel, chat, parentChat);
    if (!may.speakIn({ role }, audience)) return undefined;
    const person = this.personOf(channel, sender.id);
    const origin = { channel, chat, ...(thread && { thread }), sender: sender.id, person, role, audience, direct };
    const grants = role === "guest" ? this.grantsOf(origin) : [];
    return grants.length > 0 ? { ...origin, grants } : origin;
  }

  /** What is granted to any account of a person, or to their name under `people`. */
  private grantsOf({ channel, sender }: Origin): string[] {
    const names = [this.personOf(channel, sender), ...this.accountsOf(channel, sender)];
    return Object.entries(this.settings.config.grants).flatMap(([who, tools]) => (isListed(names, who) ? tools : []));
  }

  /** As they last called themselves on the platform. */
  nameOf(channel: string, sender: string): string | undefined {
    return this.state.get(`person ${channel}:${sender.toLowerCase()}`);
  }

  rememberName(channel: string, sender: Person): void {
    this.state.set(`person ${channel}:${sender.id.toLowerCase()}`, displayName(sender));
  }

  /** Whether the sender of an origin that was stored earlier still has the role that it names. */
  hasRole({ channel, sender, role }: Origin): boolean {
    const now = this.roleOf(channel, sender);
    return now === "owner" || now === role;
  }

  /** Whether it has lost nothing: neither that role, nor a grant, nor the owners' trust in its chat. */
  isStillAllowed(origin: Origin): boolean {
    if (!this.hasRole(origin) || origin.grants?.some((grant) => !this.grantsOf(origin).includes(grant))) return false;
    const isDirect = origin.direct && !this.isShared(origin.channel, origin.chat);
    return isDirect || !isPrivate(origin.audience) || this.isPrivateAt(origin);
  }

  /** Whether none but owners, or a group that they trust, read there now. */
  isPrivateAt(address: Address): boolean {
    return isPrivate(this.audienceAt(address));
  }

  /** Where a direct chat's id is not its person's, only this tells the two apart from a group. */
  rememberDirectChat(channel: string, chat: string, sender: string): void {
    if (chat !== sender) this.state.set(`direct ${channel}:${chat}`, sender);
  }

  /** It is a group from now on, for what was begun there earlier too. */
  rememberSharing(channel: string, chat: string): void {
    this.state.set(`shared ${channel}:${chat}`, "yes");
  }

  private isShared(channel: string, chat: string): boolean {
    return this.state.get(`shared ${channel}:${chat}`) !== undefined;
  }

  /** A thread that is a chat of its own, as on Discord, has the audience of the chat around it. */
  rememberParentChat(channel: string, chat: string, parentChat = chat): void {
    if (parentChat !== chat) this.state.set(`parent ${channel}:${chat}`, parentChat);
  }

  /** A group keeps its audience under a new id, and with it all that is filed by audience, here or at a service. */
  rememberMove(channel: string, from: string, to: string): void {
    this.names.move(channel, from, to);
    this.state.set(`moved ${channel}:${from}`, to);
    this.state.set(`first ${channel}:${to}`, this.state.get(`first ${channel}:${from}`) ?? from);
  }

  /** An address by its id, if it names a chat as `slack:#blog` and `#blog` do. Any other stays as it is. */
  byId(text: string, origin: Origin): string {
    const [, channel, name, thread] = /^(?:(\w+):)?(#[^:]+)(?::([^:]+))?$/.exec(text.trim()) ?? [];
    if (!name) return text;
    if (!may.writeToOtherChats(origin)) throw new UserError(say.guestSendsElsewhere());
    const channels = this.settings.channelsOn.filter((each) => each === (channel ?? each));
    // On some platforms an id may start so.
    if (channel && (channels.length === 0 || manifests[channel]?.address.pattern.test(name))) return text;
    return formatAddress({ ...this.names.find(name, channels, origin.audience), thread });
  }

  /** Checks an address that `origin` wants to write to, and says who reads there now. */
  resolve(text: string, origin: Origin): { address: Address; audience: Audience } {
    const address = parseAddress(this.byId(text, origin).trim());
    const { channel, chat } = address;
    if (channel === origin.channel && chat === origin.chat) return { address, audience: this.audienceAt(address) };
    if (!may.writeToOtherChats(origin)) throw new UserError(say.guestSendsElsewhere());
    if (LOCAL_CHANNELS.includes(channel)) {
      if (address.thread || !["", "local"].includes(chat))
        throw new UserError(say.badAddress({ text, platform: channel, example: `${channel}:local` }));
      return { address: { channel, chat: "local" }, audience: "private" };
    }
    const manifest = Object.hasOwn(manifests, channel) ? manifests[channel] : undefined;
    const on = this.settings.channelsOn;
    if (!manifest || !on.includes(channel)) {
      const problem = manifest ? say.channelNotSetUp({ channel }) : say.noChannel({ channel });
      const examples = [...on.map((name) => manifests[name]?.address.example), "terminal:local"];
      throw new UserError(say.cannotSend({ text, problem, examples: examples.join(", ") }));
    }
    if (!manifest.address.pattern.test(formatAddress(address).slice(channel.length + 1)))
      throw new UserError(say.badAddress({ text, platform: manifest.title, example: manifest.address.example }));
    return { address, audience: this.audienceAt(address) };
  }

  /** The first owner's direct chat on each channel that is on. */
  ownerAddresses(): Address[] {
    return this.settings.channelsOn.flatMap((channel) => {
      const [owner] = this.settings.config.channels[channel]?.owners ?? [];
      return owner ? [{ channel, chat: owner }] : [];
    });
  }

  /** A thread's own settings win over its chat's. */
  chatSettings(channel: string, { chat, thread, parentChat }: Inbound): ChatSettings {
    const chats = this.settings.config.channels[channel]?.chats ?? {};
    return { ...chats[parentChat ?? chat], ...chats[chat], ...chats[`${chat}:${thread}`] };
  }

  /** Whose direct chat this is. */
  senderAt({ channel, chat }: Address): string | undefined {
    if (LOCAL_CHANNELS.includes(channel)) return "owner";
    const sender = this.state.get(`direct ${channel}:${chat}`) ?? chat;
    return this.roleOf(channel, sender) && sender;
  }

  private audienceAt({ channel, chat }: Address): Audience {
    const sender = this.senderAt({ channel, chat });
    if (sender !== undefined && !this.isShared(channel, chat)) return this.audienceOfPerson(channel, sender);
    return this.audienceOfGroup(channel, chat, this.state.get(`parent ${channel}:${chat}`));
  }

  private audienceOfPerson(channel: string, sender: string): Audience {
    // Named after their first account, so that linking another keeps what they have.
    return this.roleOf(channel, sender) === "owner" ? "private" : `guest:${this.accountsOf(channel, sender)[0]}`;
  }

  audienceOfGroup(channel: string, chat: string, parentChat = chat): Audience {
    const trusted = this.settings.config.channels[channel]?.trusted_chats;
    const isTrusted = (id: string): boolean => isListed(trusted, this.state.get(`moved ${channel}:${id}`) ?? id);
    if (isTrusted(chat) || isTrusted(parentChat)) return "private";
    return `group:${channel}:${this.state.get(`first ${channel}:${parentChat}`) ?? parentChat}`;
  }
}
