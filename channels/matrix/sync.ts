import { type Host, isRefusal } from "../contract.ts";
import { ifRefused } from "../http.ts";
import { type MatrixApi, path, type RoomEvent } from "./api.ts";
import { Invitations } from "./invitations.ts";
import { say } from "./messages.ts";
import { MESSAGE_TYPES, parseMessage, relationsOf } from "./parse.ts";
import type { Room, Rooms } from "./rooms.ts";

const POLL_MS = 30_000;
const PAGE = 50;
/** How far before the bot's joining its invitation is looked for. */
const INVITED_WITHIN = 500;
const NOTHING = { not_types: ["*"] };
const FILTER = JSON.stringify({
  presence: NOTHING,
  account_data: NOTHING,
  room: { ephemeral: NOTHING, account_data: NOTHING, timeline: { limit: PAGE } },
});

interface Update {
  state?: { events?: RoomEvent[] };
  timeline?: { events?: RoomEvent[]; limited?: boolean; prev_batch?: string };
}

interface Batch {
  next_batch: string;
  rooms?: { join?: Record<string, Update>; invite?: Parameters<Invitations["settle"]>[0]; leave?: object };
}

/** Reads the bot's rooms. Its place is stored only after all before it is, so a crash repeats and never skips. */
export class Sync {
  readonly #invitations: Invitations;

  constructor(
    private readonly api: MatrixApi,
    private readonly rooms: Rooms,
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {
    this.#invitations = new Invitations(api, rooms, host);
  }

  async run(): Promise<void> {
    const { api, rooms, host, signal } = this;
    const key = `since:${await api.me(signal)}`;
    // The first poll does not wait, so that a working connection is known at once.
    for (let timeout = 0; !signal.aborted; timeout = POLL_MS) {
      const since = host.state.get(key);
      const query = { since, filter: FILTER, timeout: String(timeout) };
      const batch = await api.get<Batch>(path`sync`, signal, query).catch((error: unknown) => {
        if (since && isRefusal(error, 400)) {
          host.state.set(key, undefined);
          host.warn(say.lostPlace());
        }
        throw error;
      });
      const { join = {}, invite = {}, leave = {} } = batch.rooms ?? {};
      for (const id of Object.keys(leave)) rooms.forget(id);
      // The bot may have been removed from a room since.
      for (const [id, update] of Object.entries(join))
        await this.#read(id, update, since).catch(
          ifRefused(({ message }) => host.log.warn(`matrix: ${id}: ${message}`)),
        );
      await this.#invitations.settle(invite, Object.keys({ ...join, ...leave }), signal);
      if (batch.next_batch !== since) host.state.set(key, batch.next_batch);
      host.connected();
    }
  }

  async #read(id: string, update: Update, since: string | undefined): Promise<void> {
    const events = [...(update.state?.events ?? []), ...(update.timeline?.events ?? [])];
    const room = (await this.rooms.get(id, this.signal)).apply(events);
    this.rooms.noticeSharing(room);
    // Either the bot's joining of the new room or the old one's end may be read last.
    for (const { type, state_key } of events) {
      if (state_key !== "") continue;
      if (type === "m.room.create") await this.rooms.noticeUpgrade(room.predecessor, id, this.signal);
      if (type !== "m.room.tombstone") continue;
      this.rooms.noticeEnd(room);
      await this.rooms.noticeUpgrade(id, room.tombstone?.successor, this.signal);
    }
    const title = events.findLast(({ type, state_key }) => type === "m.room.name" && state_key === "")?.content.name;
    if (typeof title === "string") this.host.chatNamed(id, title);
    // What was said before Limpet's first start was not said to it.
    if (!since) return;
    for (const event of await this.#newEvents(room, update, since)) await this.#take(event, room);
  }

  /** A sync holds only a room's latest events. In a room that was just joined, those since the invitation are new. */
  async #newEvents({ id, me }: Room, { state, timeline = {} }: Update, since: string): Promise<RoomEvent[]> {
    const makesBot = (membership: string) => (event: RoomEvent) =>
      event.type === "m.room.member" &&
      event.state_key === me &&
      event.content.membership === membership &&
      event.unsigned?.prev_content?.membership !== membership;
    const [isInvitation, isJoin] = [makesBot("invite"), makesBot("join")];
    const events = [...(timeline.events ?? [])];
    const isNewRoom = [...(state?.events ?? []), ...events].some(isJoin);
    let from = timeline.limited || isNewRoom ? timeline.prev_batch : undefined;
    while (from && !events.some(isInvitation) && events.findLastIndex(isJoin) < INVITED_WITHIN) {
      const query = { dir: "b", from, to: isNewRoom ? undefined : since, limit: String(PAGE) };
      const page = await this.api.get<{ chunk: RoomEvent[]; end?: string }>(
        path`rooms/${id}/messages`,
        this.signal,
        query,
      );
      events.unshift(...page.chunk.reverse());
      from = page.end === from ? undefined : page.end;
    }
    return events.slice(events.findLastIndex(events.some(isInvitation) ? isInvitation : isJoin) + 1);
  }

  async #take(event: RoomEvent, room: Room): Promise<void> {
    const { api, host, signal } = this;
    const { type, sender } = event;
    if (sender === room.me || event.state_key !== undefined) return;
    const isKnown = host.knows(sender);
    if (type === "m.room.encrypted" && isKnown) return this.#invitations.explainEncryption(room.id, sender, signal);
    if (!MESSAGE_TYPES.includes(type)) return;
    // A stranger causes no request.
    const lookUp = (id?: string) => (id && isKnown ? api.event(room.id, id, signal) : undefined);
    const { replaces } = relationsOf(event);
    const original = replaces ? await lookUp(replaces) : event;
    if (original?.sender !== sender) return;
    const inbound = parseMessage(event, original, room, await lookUp(relationsOf(original).quotes));
    if (!inbound) return;
    // First, so that the gateway never knows of a direct room whose readers are not watched.
    if (inbound.direct) this.rooms.noteDirect(sender, room.id);
    host.receive(inbound);
  }
}
