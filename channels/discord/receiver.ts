import {
  type APIChannel,
  type APIInteraction,
  type APIMessage,
  type Channel,
  type Client,
  Events,
  GatewayDispatchEvents,
  type GuildTextBasedChannel,
  type GatewayMessageCreateDispatchData as LiveMessage,
  PermissionFlagsBits,
  Routes,
} from "discord.js";
import { unlessUnreadable } from "../findings.ts";
import { recentIds } from "../recent.ts";
import type { Connection } from "../socket/connection.ts";
import { Cursors } from "../socket/cursors.ts";
import { laneOf, personOf } from "../socket/direct-chats.ts";
import { type Arrival, Lanes } from "../socket/lanes.ts";
import type { Bot } from "./bot.ts";
import { isOthersChat } from "./interactions.ts";
import { say } from "./messages.ts";
import { type Context, parseEdit, parseInteraction, parseMessage } from "./parse.ts";

const PAGE_SIZE = 100;
const REMEMBERED_CHATS = 30;
const DISCORD_EPOCH_MS = 1_420_070_400_000;

const snowflakeAt = (timeMs: number): bigint => BigInt(timeMs - DISCORD_EPOCH_MS) << 22n;

/** Shut to the bot by its own settings. Discord lists such channels too, and bans a client that is refused too often. */
const isClosed = (channel: Channel): boolean =>
  "viewable" in channel &&
  !channel.viewable &&
  !!channel.guild.members.me?.permissions.has(PermissionFlagsBits.ViewChannel);

/** Discord then gives an empty history, and no error. */
const hidesHistory = (channel: Channel): channel is GuildTextBasedChannel =>
  "viewable" in channel &&
  channel.viewable &&
  channel.permissionsFor(channel.client.user)?.has(PermissionFlagsBits.ReadMessageHistory) === false;

/** Passes one session's events to the host, after what was said since the session before. */
export function receive(bot: Bot, client: Client, connection: Connection): void {
  const { host, api, directChats, interactions } = bot;
  const { owners = [], guests = [] } = bot.settings;
  const { signal } = connection;
  const cursors = new Cursors(host.state, snowflakeAt);
  const lanes = new Lanes(connection, cursors, readMissed, host.log);
  // Discord lists only active threads, and one may have been archived since its last message.
  const recent = recentIds(host.state, "chats", REMEMBERED_CHATS);
  const archived = new Map<string, Partial<Record<"guild_id" | "parent_id", string | null>>>();
  const ready = new Promise((resolve) => client.once(Events.ClientReady, resolve));

  function contextOf(chat: string, direct: boolean): Context {
    const botId = client.user?.id ?? "";
    const channel = client.channels.cache.get(chat);
    const guildId = channel && "guildId" in channel ? channel.guildId : archived.get(chat)?.guild_id;
    const parentChat = channel?.isThread() ? channel.parentId : archived.get(chat)?.parent_id;
    const botRoleId = client.guilds.cache.get(guildId ?? "")?.roles.botRoleFor(botId)?.id;
    return { botId, botRoleId, direct, parentChat: parentChat ?? undefined };
  }

  function arrivalOf(lane: string, message: APIMessage): Arrival {
    const store = () => {
      const inbound = unlessUnreadable(host, () =>
        parseMessage(message, contextOf(message.channel_id, Boolean(personOf(lane)))),
      );
      if (!inbound) return;
      host.receive(inbound);
      if (host.knows(inbound.sender.id)) recent.add(lane);
    };
    return { mark: { stream: lane, position: BigInt(message.id) }, store };
  }

  async function mayHaveNews(chat: string): Promise<boolean> {
    const channel = client.channels.cache.get(chat);
    if (!channel) {
      const fetched = await api<APIChannel>("GET", Routes.channel(chat), signal);
      if ("thread_metadata" in fetched) archived.set(chat, fetched);
    }
    if (channel && isClosed(channel)) return false;
    const latest = channel?.isTextBased() ? channel.lastMessageId : undefined;
    return !latest || BigInt(latest) > cursors.of(chat);
  }

  async function* readMissed(lane: string): AsyncIterable<Arrival> {
    await ready;
    const person = personOf(lane);
    if (!(person ? host.knows(person) : await mayHaveNews(lane))) return;
    const chat = person ? await directChats.with(person, signal) : lane;
    for (let after = cursors.of(lane), more = true; more; ) {
      const query = new URLSearchParams({ after: String(after), limit: String(PAGE_SIZE) });
      const page = await api<APIMessage[]>("GET", Routes.channelMessages(chat), signal, { query });
      const missed = page.filter(({ id }) => BigInt(id) > after).sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
      for (const message of missed) {
        yield arrivalOf(lane, message);
        after = BigInt(message.id);
      }
      more = missed.length === PAGE_SIZE;
    }
  }

  /** It names all such channels at once, so that the warning stays the same and is not repeated. */
  function warnOfHiddenHistory(chats: Channel[]): void {
    const hidden = chats.filter(hidesHistory);
    if (!hidden.some(({ id, lastMessageId }) => BigInt(lastMessageId ?? 0) > cursors.of(id))) return;
    const names = new Set(hidden.map((chat) => `#${(chat.isThread() ? chat.parent : chat)?.name}`));
    host.warn(say.noHistory({ channels: [...names].sort().join(", ") }));
  }

  function onMessage(message: LiveMessage): void {
    const { guild_id, channel_id, author } = message;
    // Moving the cursor past a bot's message would cost a write and save only reading it again.
    if (author.bot) return;
    const lane = guild_id ? channel_id : laneOf(author.id);
    if (!guild_id) lanes.push(lane, { store: () => directChats.note(author.id, channel_id) });
    lanes.push(lane, arrivalOf(lane, message));
  }

  function onEdit(message: LiveMessage): void {
    if (!message.edited_timestamp || !message.author || message.author.bot) return;
    const store = () => {
      const inbound = parseEdit(message, contextOf(message.channel_id, !message.guild_id));
      if (inbound) host.receive(inbound);
    };
    lanes.push(message.guild_id ? message.channel_id : laneOf(message.author.id), { store });
  }

  function onInteraction(interaction: APIInteraction): void {
    if (isOthersChat(interaction)) return void interactions.refuse(interaction, signal);
    const { guild_id, user, channel } = interaction;
    const chat = channel?.id ?? interaction.channel_id ?? "";
    const store = () => {
      if (channel && "thread_metadata" in channel && !client.channels.cache.has(chat)) archived.set(chat, channel);
      const inbound = parseInteraction(interaction, chat, contextOf(chat, !guild_id));
      if (inbound) interactions.accept(interaction, inbound, signal);
    };
    lanes.push(guild_id || !user ? chat : laneOf(user.id), { store });
  }

  function noteName(chat: Channel): void {
    if (chat.isTextBased() && !chat.isDMBased() && !chat.isThread())
      host.chatNamed(chat.id, isClosed(chat) ? "" : chat.name);
  }
  /** A lane deals with a failure to store. */
  const inLane = (chat: Channel, store = () => noteName(chat)): void => lanes.push(chat.id, { store });

  client.on(Events.ChannelCreate, (chat) => inLane(chat));
  client.on(Events.ChannelUpdate, (_, chat) => inLane(chat));
  client.on(Events.ChannelDelete, (chat) => inLane(chat, () => host.chatNamed(chat.id, "")));
  client.on(Events.GuildCreate, ({ channels }) => {
    for (const chat of channels.cache.values()) inLane(chat);
  });
  // The raw events also fire for a direct chat that is not cached.
  client.ws.on(GatewayDispatchEvents.MessageCreate, onMessage);
  client.ws.on(GatewayDispatchEvents.MessageUpdate, onEdit);
  client.ws.on(GatewayDispatchEvents.InteractionCreate, onInteraction);
  ready
    .then(() => {
      const used = client.channels.cache.filter((chat) => chat.isTextBased() && !chat.isDMBased());
      for (const chat of used.values()) noteName(chat);
      warnOfHiddenHistory([...used.values()]);
      lanes.catchUp([...[...owners, ...guests].map(laneOf), ...recent.all(), ...used.keys()]);
      lanes.allListed();
    })
    .catch(connection.fail);
}
