import { ChannelError, type Host } from "../contract.ts";
import { type MatrixApi, path, type RoomEvent } from "./api.ts";
import { say } from "./messages.ts";
import type { Rooms } from "./rooms.ts";

const KEPT_AT_MOST = 50;

interface Invitation {
  room: string;
  from: string;
  isDirect: boolean;
}

/** Which rooms the bot enters, and the way to one that it can read. */
export class Invitations {
  constructor(
    private readonly api: MatrixApi,
    private readonly rooms: Rooms,
    private readonly host: Host,
  ) {}

  /** A sync tells of an invitation once, so those that must wait are stored: their sender may yet become a guest. */
  async settle(
    invited: Record<string, { invite_state?: { events?: RoomEvent[] } }>,
    gone: string[],
    signal: AbortSignal,
  ) {
    const me = await this.api.me(signal);
    const stored = this.host.state.get("invitations") ?? "[]";
    const earlier = (JSON.parse(stored) as Invitation[]).filter(({ room }) => !gone.includes(room) && !invited[room]);
    const fresh = Object.entries(invited).flatMap(([room, { invite_state }]) => {
      const event = invite_state?.events?.findLast(
        ({ type, state_key }) => type === "m.room.member" && state_key === me,
      );
      return event ? { room, from: event.sender, isDirect: event.content.is_direct === true } : [];
    });
    const waiting: Invitation[] = [];
    for (const invitation of [...earlier, ...fresh])
      if (!(await this.#answer(invitation, signal).catch((error) => this.#isHopeless(invitation, error))))
        waiting.push(invitation);
    const kept = JSON.stringify(waiting.slice(-KEPT_AT_MOST));
    if (kept !== stored) this.host.state.set("invitations", kept);
  }

  /** Once for each room. If it fails, the next encrypted message there tries again. */
  async explainEncryption(room: string, person: string, signal: AbortSignal): Promise<void> {
    const { state, log } = this.host;
    if (state.get(`explained:${room}`)) return;
    try {
      const link = `https://matrix.to/#/${await this.rooms.directWith(person, signal)}`;
      await this.api.send(
        room,
        `encrypted-${room}`,
        { msgtype: "m.text", body: this.host.wordsFor(person, say.encrypted({ link })) },
        signal,
      );
      state.set(`explained:${room}`, "yes");
    } catch (error) {
      if (!(error instanceof ChannelError) || signal.aborted) throw error;
      log.warn(`matrix: could not say that ${room} is encrypted. ${error.message}`);
    }
  }

  /** Resolves to whether it is dealt with. */
  async #answer({ room, from, isDirect }: Invitation, signal: AbortSignal): Promise<boolean> {
    const { api, rooms, host } = this;
    if (host.knows(from)) {
      await api.call("POST", path`rooms/${room}/join`, {}, signal);
      rooms.forget(room);
      if ((await rooms.get(room, signal)).isEncrypted) await this.explainEncryption(room, from, signal);
      return true;
    }
    if (!isDirect || !host.isPairing()) return false;
    // The bot enters no stranger's room, which would most likely be encrypted too.
    const body = host.wordsFor(from, say.sendCode());
    await api.send(await rooms.directWith(from, signal), `pairing-${room}`, { msgtype: "m.text", body }, signal);
    await api.call("POST", path`rooms/${room}/leave`, {}, signal);
    return true;
  }

  /** Another server that is down must not hold up the bot's other rooms. */
  #isHopeless({ from }: Invitation, error: unknown): boolean {
    if (!(error instanceof ChannelError)) throw error;
    if (error.failure !== "permanent") return false;
    this.host.warn(say.notJoined({ person: from, problem: error.text }));
    return true;
  }
}
