import { ChannelError, type Host } from "../contract.ts";
import { ifRefused } from "../http.ts";
import { type MatrixApi, path, type RoomEvent } from "./api.ts";
import { say } from "./messages.ts";

const roomId = (value: unknown): string | undefined =>
  typeof value === "string" && /^!\S{1,254}$/.test(value) ? value : undefined;

/** What a room's state events add up to. */
export class Room {
  /** Everyone who was ever a member or invited. */
  readonly #members = new Map<string, RoomEvent["content"]>();
  #isOpen = false;
  isEncrypted = false;
  creator?: string;
  /** The room that it says it replaces. */
  predecessor?: string;
  /** The room that is said to replace it, and who said so. */
  tombstone?: { successor?: string; sender: string };
  /** It replaces a group, so it is one even before the others are invited. */
  continuesGroup = false;

  constructor(
    readonly id: string,
    readonly me: string,
  ) {}

  apply(events: RoomEvent[]): this {
    for (const { type, state_key, sender, content } of events) {
      if (type === "m.room.member" && state_key) this.#members.set(state_key, content);
      if (state_key !== "") continue;
      if (type === "m.room.create") this.creator = sender;
      if (type === "m.room.create") this.predecessor = roomId(Object(content.predecessor).room_id);
      if (type === "m.room.tombstone") this.tombstone = { successor: roomId(content.replacement_room), sender };
      if (type === "m.room.encryption") this.isEncrypted = true;
      if (type === "m.room.join_rules" && content.join_rule !== "invite") this.#isOpen = true;
      if (type === "m.room.history_visibility" && content.history_visibility === "world_readable") this.#isOpen = true;
    }
    return this;
  }

  /** A room that is still being made has no peer yet, and is not shared either. */
  get isShared(): boolean {
    return this.#isOpen || this.continuesGroup || this.#members.size > 2;
  }

  /** The other person, if nobody else can read here or ever could. An app's own mark of a direct chat promises neither. */
  get peer(): string | undefined {
    if (this.isShared) return undefined;
    return [...this.#members.keys()].find((id) => id !== this.me);
  }

  has(person: string): boolean {
    return ["join", "invite"].includes(this.#members.get(person)?.membership as string);
  }

  nameOf(person: string): string {
    const name = this.#members.get(person)?.displayname;
    return (typeof name === "string" && name) || person;
  }
}

/** The bot's rooms, and which of them is each person's direct chat. */
export class Rooms {
  /** Kept only while a sync tells of every change. */
  #followed?: Map<string, Promise<Room>>;
  readonly #opening = new Map<string, Promise<string>>();

  constructor(
    private readonly api: MatrixApi,
    private readonly host: Host,
  ) {}

  async whileFollowing(work: () => Promise<void>): Promise<void> {
    this.#followed = new Map();
    await work().finally(() => (this.#followed = undefined));
  }

  get(id: string, signal: AbortSignal): Promise<Room> {
    const room = this.#followed?.get(id) ?? this.#load(id, signal);
    this.#followed?.set(id, room);
    room.catch(() => this.forget(id));
    return room;
  }

  forget(id: string): void {
    this.#followed?.delete(id);
  }

  /** As last seen. */
  isDirect(id: string): boolean {
    return this.host.state.get(`peer:${id}`) !== undefined;
  }

  /** Someone has written in a direct room, so what is meant for them goes there from now on. */
  noteDirect(person: string, id: string): void {
    const { state } = this.host;
    if (state.get(`peer:${id}`) !== person) state.set(`peer:${id}`, person);
    if (state.get(`direct:${person}`) !== id) state.set(`direct:${person}`, id);
  }

  /** Tells the gateway, once, if a direct room has stopped being one. */
  noticeSharing({ id, isShared }: Room): boolean {
    if (!isShared || !this.isDirect(id)) return false;
    this.host.chatShared(id);
    this.host.state.set(`peer:${id}`, undefined);
    return true;
  }

  /** Moves a group that an owner has upgraded, once the bot is in both rooms and each names the other. */
  async noticeUpgrade(from: string | undefined, to: string | undefined, signal: AbortSignal): Promise<void> {
    const { host } = this;
    if (!from || !to || host.state.get(`upgraded:${to}`) || this.isDirect(to)) return;
    const [old, room] = await Promise.all(
      [from, to].map((id) => this.get(id, signal).catch(ifRefused(() => undefined))),
    );
    if (!old?.isShared || old.tombstone?.successor !== to || !host.isOwner(old.tombstone.sender)) return;
    if (room?.predecessor !== from || !room.has(room.me)) return;
    // The old room may once have been direct, and what was meant for it then moves too.
    host.chatShared(to);
    host.chatMoved(from, to);
    host.state.set(`upgraded:${to}`, from);
    room.continuesGroup = true;
  }

  /** What was meant for a direct room goes to its person once it is upgraded, whoever may read the new room. */
  noticeEnd({ id, peer, tombstone }: Room): void {
    if (peer && tombstone && this.host.knows(peer) && this.isDirect(id)) this.host.chatMoved(id, peer);
  }

  /** Before a send, which may come ahead of the sync. At the next try the gateway knows who reads there. */
  async requireSameReaders(id: string, signal: AbortSignal): Promise<void> {
    if (this.isDirect(id) && this.noticeSharing(await this.get(id, signal)))
      throw new ChannelError("transient", say.noLongerDirect());
  }

  /** An unencrypted room of the two alone. If there is none, one is made and the person invited. */
  directWith(person: string, signal: AbortSignal): Promise<string> {
    const opening = this.#opening.get(person) ?? this.#open(person, signal).finally(() => this.#opening.delete(person));
    this.#opening.set(person, opening);
    return opening;
  }

  async #open(person: string, signal: AbortSignal): Promise<string> {
    const room = await this.#latest(this.host.state.get(`direct:${person}`), signal);
    // A server that encrypts the bot's own rooms would do so with the next one too.
    const isReadable = !room?.isEncrypted || room.creator === room.me;
    if (room?.peer === person && room.has(person) && room.has(room.me) && isReadable) {
      this.noteDirect(person, room.id);
      return room.id;
    }
    // Only the bot may invite, or switch encryption on.
    const wanted = {
      preset: "private_chat",
      is_direct: true,
      invite: [person],
      power_level_content_override: { invite: 100 },
    };
    const { room_id } = await this.api.call<{ room_id: string }>("POST", path`createRoom`, wanted, signal);
    this.noteDirect(person, room_id);
    // A sync may have seen it half made.
    this.forget(room_id);
    if ((await this.get(room_id, signal)).isEncrypted) this.host.warn(say.alwaysEncrypted());
    return room_id;
  }

  /** The room, or the one that has replaced it. Nothing if the bot is not let in there. */
  async #latest(first: string | undefined, signal: AbortSignal): Promise<Room | undefined> {
    for (let id = first, seen = new Set<string>(); id && !seen.has(id); ) {
      seen.add(id);
      const room = await this.get(id, signal).catch(ifRefused(() => undefined));
      if (!room?.tombstone) return room;
      id = room.tombstone.successor;
    }
    return undefined;
  }

  async #load(id: string, signal: AbortSignal): Promise<Room> {
    const room = new Room(id, await this.api.me(signal));
    room.continuesGroup = this.host.state.get(`upgraded:${id}`) !== undefined;
    return room.apply(await this.api.get<RoomEvent[]>(path`rooms/${id}/state`, signal));
  }
}
