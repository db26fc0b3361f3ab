import type { Host, Inbound } from "../contract.ts";
import { recentIds } from "../recent.ts";
import type { Connection } from "../socket/connection.ts";
import type { Cursors } from "../socket/cursors.ts";
import { type DirectChats, laneOf, personOf } from "../socket/direct-chats.ts";
import { type Arrival, Lanes } from "../socket/lanes.ts";
import { unlessUnreadable } from "../unreadable.ts";
import type { Api } from "./api.ts";
import { listChats, markOf, readMissed } from "./history.ts";
import type { Names } from "./names.ts";
import {
  type Context,
  isDirect,
  type MessageEvent,
  type Press,
  parseEdit,
  parseMessage,
  parsePress,
  parseSlashCommand,
  readText,
  type SlackMessage,
  type SlashCommand,
  threadOf,
} from "./parse.ts";

const REMEMBERED_CHATS = 30;
const REMEMBERED_THREADS = 500;
const QUOTE_WAIT_MS = 1_000;

export type Envelope = { ack(): Promise<void> } & (
  | { type: "events_api"; body: { event?: MessageEvent } }
  | { type: "slash_commands"; body: SlashCommand }
  | { type: "interactive"; body: Press }
);

export interface Parts {
  host: Host;
  api: Api;
  names: Names;
  directChats: DirectChats;
}

/** Passes one connection's envelopes to the host, after what was said since the connection before. */
export function createReceiver(connection: Connection, cursors: Cursors, parts: Parts, context: Context) {
  const { host, api, names, directChats } = parts;
  const { signal } = connection;
  const lanes = new Lanes(connection, cursors, missedIn, host.log);
  // For people who were paired just now, and for an app that may not list its channels.
  const recent = recentIds(host.state, "chats", REMEMBERED_CHATS);
  const joinedIn = (chat: string) => recentIds(host.state, `threads:${chat}`, REMEMBERED_THREADS);
  const laneFor = (chat: string, user = "") => (isDirect(chat) ? laneOf(user) : chat);

  /** A thread's first message, which its replies do not carry. */
  async function quote(chat: string, ts: string): Promise<Inbound["replyTo"]> {
    const first = { channel: chat, ts, limit: 1 };
    const page = await api(signal, (web) => web.conversations.replies(first), { limitMs: QUOTE_WAIT_MS }).catch(
      () => {},
    );
    const { text, user = "" } = page?.messages?.find((message) => message.ts === ts) ?? {};
    if (!text) return;
    const fromBot = user === context.botId;
    return { id: ts, text: readText(text, context), senderId: user, senderName: names.of(user), fromBot };
  }

  async function store(inbound: Inbound | undefined): Promise<void> {
    if (!inbound) return;
    const { chat, thread, id, sender, direct, addressed } = inbound;
    const [known, joined] = [host.knows(sender.id), joinedIn(chat)];
    if (known || !direct) await names.learn(sender.id, signal);
    const joins = known && addressed && thread;
    const replyTo = joins && thread !== id && !joined.all().includes(thread) ? await quote(chat, thread) : undefined;
    signal.throwIfAborted();
    host.receive({ ...inbound, sender: { ...sender, name: names.of(sender.id) }, ...(replyTo && { replyTo }) });
    if (joins) joined.add(thread);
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
    for await (const message of readMissed(api, chat, joinedIn(chat).all(), cursors, signal))
      yield arrivalOf(chat, message);
  }

  /** Queues what the envelope holds, and names the lane that it went to. */
  function queue(envelope: Envelope): string | undefined {
    if (envelope.type === "slash_commands") return queueInbound(parseSlashCommand(envelope.body, context));
    if (envelope.type === "interactive") return queueInbound(parsePress(envelope.body, context));
    const event = envelope.body?.event;
    if (event?.subtype === "message_changed") return queueInbound(parseEdit(event, context));
    // A mention comes as both kinds of event, with one `ts`, and comes again when it is edited.
    if (!event?.user || !(event.type === "message" || (event.type === "app_mention" && !event.edited))) return;
    const { channel, user } = event;
    // The bot's own replies move a thread's cursor, so that the thread does not look unread.
    if (user === context.botId && (isDirect(channel) || !threadOf(event))) return;
    const lane = laneFor(channel, user);
    if (isDirect(channel)) lanes.push(lane, { store: () => directChats.note(user, channel) });
    lanes.push(lane, arrivalOf(channel, event));
    return lane;
  }

  function queueInbound(inbound: Inbound | undefined): string | undefined {
    const lane = inbound && laneFor(inbound.chat, inbound.sender.id);
    if (lane) lanes.push(lane, { store: () => store(inbound) });
    return lane;
  }

  return {
    /** Slack offers again what is not acknowledged. A lane that fails to store goes no further, so it is not. */
    accept(envelope: Envelope): void {
      const acknowledge = () => void envelope.ack().catch(() => {});
      const lane = queue(envelope);
      if (lane) lanes.push(lane, { store: acknowledge });
      else acknowledge();
    },

    async catchUp(people: string[]): Promise<void> {
      lanes.catchUp([...people.map(laneOf), ...recent.all()]);
      const chats = await listChats(api, signal).catch((err) => host.log.debug({ err }, "Could not list channels"));
      if (!chats) return;
      lanes.catchUp(chats);
      lanes.allListed();
    },
  };
}
