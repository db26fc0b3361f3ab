import { ChannelError, type Host } from "../contract.ts";
import { say } from "../messages.ts";

const PREFIX = "person-";

/** A direct chat's lane is named after the person, since its id may take a request to learn. */
export const laneOf = (personId: string): string => PREFIX + personId;
export const personOf = (lane: string): string | undefined =>
  lane.startsWith(PREFIX) ? lane.slice(PREFIX.length) : undefined;

/** The ids of direct chats, each asked of the platform at most once. */
export class DirectChats {
  constructor(
    private readonly state: Host["state"],
    private readonly open: (personId: string, signal: AbortSignal) => Promise<string | undefined>,
  ) {}

  async with(personId: string, signal: AbortSignal): Promise<string> {
    const chat = this.state.get(`direct:${personId}`) ?? (await this.open(personId, signal));
    if (!chat) throw new ChannelError("permanent", say.noDirectChat({ person: personId }));
    this.note(personId, chat);
    return chat;
  }

  note(personId: string, chat: string): void {
    if (this.state.get(`direct:${personId}`) !== chat) this.state.set(`direct:${personId}`, chat);
  }
}
