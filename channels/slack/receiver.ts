import type { ChannelError, Inbound } from "../contract.ts";
import { unlessUnreadable } from "../findings.ts";
import { recentIds } from "../recent.ts";
import type { Connection } from "../socket/connection.ts";
import { Cursors } from "../socket/cursors.ts";
import { laneOf, personOf } from "../socket/direct-chats.ts";
import { type Arrival, Lanes } from "../socket/lanes.ts";
import type { Bot } from "./bot.ts";
import { HeldThreads } from "./held-threads.ts";
import { listChats, markOf, positionAt, readMissed } from "./history.ts";
import { say } from "./messages.ts";
import {
  isDirect,
  type MessageEvent,
  type Press,
  parseEdit,
  parseMessage,
  parsePress,
  parseSlashCommand,
  type SlackMessage,
  type SlashCommand,
  threadOf,
} from "./parse.ts";

const REMEMBERED_CHATS = 30;
const REMEMBERED_THREADS = 500;
const RENAMED = /^(channel|group)_name$/;
const JOINED = /^(channel|group)_join$/;

export type Envelope = { ack(): Promise<void> } & (
  | { type: "events_api"; body: { event?: MessageEvent } }
  | { type: "slash_commands"; body: SlashCommand }
  | { type: "interactive"; body: Press }
);

/** Passes one connection's envelopes to the host, after what was said since the connection before. */
export function createReceiver(bot: Bot, connection: Connection) {
  const { host, api, names, directChats, slashReplies, context } = bot;
  const { signal } = connection;
  const cursors = new Cursors(host.state, positionAt);
  const lanes = new Lanes(connection, cursors, missedIn, host.log);
  // For people who were paired just now, and for an app that may not list its channels.
  const recent = recentIds(host.state, "chats", REMEMBERED_CHATS);
  const joinedIn = (chat: string) => recentIds(host.state, `threads:${chat}`, REMEMBERED_THREADS);
  const laneFor = (chat: string, user = "") => (isDirect(chat) ? laneOf(user) : chat);
  const held = new Map<string, HeldThreads>();

  async function store(inbound: Inbound | undefined): Promise<void> {
    if (!inbound) return;
    const { chat, thread, sender, direct, addressed } = inbound;
    const known = host.knows(sender.id);
    if (known || !direct) await names.learn(sender.id, signal);
    signal.throwIfAborted();
    host.receive({ ...inbound, sender: { ...sender, name: names.of(sender.id) } });
    if (known && addressed && thread) joinedIn(chat).add(thread);
    if (host.knows(sender.id)) recent.add(laneFor(chat, sender.id));
  }

  const arrivalOf = (chat: string, message: SlackMessage): Arrival => ({
    mark: markOf(chat, message),
    store: () => store(unlessUnreadable(host, () => parseMessage(chat, message, context))),
  });

  async function* missedIn(lane: string): AsyncIterable<Arrival> {
    const person = personOf(lane);
    if (person && !host.knows(person)) return;
    const chat = person ? await directChats.with(person, signal) : lane;
    const threads = new HeldThreads();
    held.set(chat, threads);
    const warn = ({ text }: ChannelError) => host.warn(say.noHistory({ problem: text }));
    for await (const message of readMissed(api, chat, joinedIn(chat).all(), cursors, threads, warn, signal))
      yield arrivalOf(chat, message);
  }

  /** The ids of the bot's channels. Events do not carry their names. */
  async function learnChats(): Promise<string[] | undefined> {
    try {
      const chats = await listChats(api, signal);
      for (const { id, name } of chats) if (name) host.chatNamed(id, name);
      return chats.map(({ id }) => id);
    } catch (err) {
      return void host.log.debug({ err }, "Could not list channels");
    }
  }

  /** Slack offers again what is not acknowledged, so an envelope that holds a message is stored first. */
  function accept(envelope: Envelope): void {
    const acknowledge = (): void => void envelope.ack().catch(() => {});
    if (envelope.type === "slash_commands")
      return void queueRequest(parseSlashCommand(envelope.body, context), envelope.body.response_url, acknowledge);
    if (envelope.type === "interactive")
      return void queueRequest(parsePress(envelope.body, context), envelope.body.response_url, acknowledge);
    const event = envelope.body?.event;
    const subtype = event?.subtype ?? "";
    if (RENAMED.test(subtype) || (JOINED.test(subtype) && event?.user === context.botId)) void learnChats();
    if (event?.subtype === "message_changed") return void queueInbound(parseEdit(event, context), acknowledge);
    // A mention comes as both kinds of event, with one `ts`, and comes again when it is edited.
    const isMessage = event?.type === "message" || (event?.type === "app_mention" && !event.edited);
    if (!event?.user || !isMessage) return void acknowledge();
    const { channel, user } = event;
    // The bot's own replies move a thread's cursor, so that the thread does not look unread.
    if (user === context.botId && (isDirect(channel) || !threadOf(event))) return void acknowledge();
    const lane = laneFor(channel, user);
    if (isDirect(channel)) lanes.push(lane, { store: () => directChats.note(user, channel) });
    const { mark, store } = arrivalOf(channel, event);
    const inTurn = async (): Promise<void> => {
      if (held.get(channel)?.defers(threadOf(event), () => lanes.push(lane, { mark, store: inTurn }))) return;
      await store();
      acknowledge();
    };
    lanes.push(lane, { mark, store: inTurn });
  }

  /** Slack offers commands in every conversation, so one that looks direct may be with a colleague. */
  function queueRequest(request: Inbound | undefined, responseUrl: string | undefined, acknowledge: () => void) {
    queueInbound(request, acknowledge, async (inbound) => {
      const { chat, sender } = inbound;
      if (!host.knows(sender.id)) return inbound;
      if (responseUrl) slashReplies.expect(inbound, responseUrl);
      const own = inbound.direct && (await directChats.with(sender.id, signal).catch(() => undefined));
      return { ...inbound, direct: own === chat };
    });
  }

  function queueInbound(
    inbound: Inbound | undefined,
    acknowledge: () => void,
    settle = async (inbound: Inbound) => inbound,
  ): void {
    if (!inbound) return void acknowledge();
    const lane = laneFor(inbound.chat, inbound.sender.id);
    lanes.push(lane, { store: () => settle(inbound).then(store).then(acknowledge) });
  }

  async function catchUp(): Promise<void> {
    const { owners = [], guests = [] } = bot.settings;
    lanes.catchUp([...[...owners, ...guests].map(laneOf), ...recent.all()]);
    const chats = await learnChats();
    if (!chats) return;
    lanes.catchUp(chats);
    lanes.allListed();
  }

  return { accept, catchUp };
}
