import { asTime, asZone } from "../../src/base/messages.ts";
import type { Host, Inbound } from "../contract.ts";
import { unlessUnreadable } from "../findings.ts";
import type { ReceivedFiles } from "./files.ts";
import { say } from "./messages.ts";
import { type Callback, type Media, parseCallback } from "./parse.ts";

const HELD_KEY = "held";
const MAX_WAITING = 1000;

/**
 * WeCom takes no acknowledgement and cannot be asked for a message again. So each is held on disk as it came, until
 * its files have names and the host has stored it.
 */
export class Inbox {
  /** The ids of what this process has taken, and the host has not yet stored. */
  readonly #taken = new Set<string>();
  #unstored: Inbound[] = [];
  #tail = Promise.resolve();
  /** When the first message was dropped that the owner has not been told of. */
  #droppedFromMs?: number;

  constructor(
    private readonly host: Host,
    private readonly files: ReceivedFiles,
  ) {}

  /** In order of arrival. Strangers' files are not fetched. */
  take(callback: Callback, signal: AbortSignal): void {
    const parsed = unlessUnreadable(this.host, () => parseCallback(callback));
    if (!parsed) return void this.#forget(callback.msgid);
    const { inbound, media, quotedMedia } = parsed;
    if (this.#taken.size >= MAX_WAITING) {
      this.#droppedFromMs ??= Date.now();
      return;
    }
    this.#taken.add(inbound.id);
    this.#unlessDiskIsFull(() => this.hold(callback));
    const keep = (list: Media[]) =>
      Promise.all(this.host.knows(inbound.sender.id) ? list.map((each) => this.files.keep(each, signal)) : []);
    const kept = Promise.all([keep(media), keep(quotedMedia)]);
    this.#tail = this.#tail.then(async () => {
      const [attachments, quoted] = await kept;
      const replyTo = inbound.replyTo && { ...inbound.replyTo, attachments: quoted };
      this.#unstored.push({ ...inbound, attachments, replyTo });
      this.retry();
    });
  }

  /** Hands over what the host could not store before. */
  retry(): void {
    this.#unstored = this.#unstored.filter((inbound) => {
      try {
        this.host.receive(inbound);
      } catch (error) {
        this.host.warn(say.notStored({ cause: (error as Error).message }));
        return true;
      }
      this.#forget(inbound.id);
      return false;
    });
    // A warning needs the disk too, so it waits until all is stored.
    if (this.#droppedFromMs === undefined || this.#taken.size > 0) return;
    this.host.warn(say.dropped({ most: MAX_WAITING, start: asTime(this.#droppedFromMs, "UTC"), zone: asZone("UTC") }));
    this.#droppedFromMs = undefined;
  }

  /** Also for a message that came on a connection made only to send or check. */
  hold(callback: Callback): void {
    const held = this.#held();
    if (!held.some(({ msgid }) => msgid === callback.msgid)) this.#save([...held, callback].slice(0, MAX_WAITING));
  }

  async takeHeld(signal: AbortSignal): Promise<void> {
    for (const callback of this.#held()) if (!this.#taken.has(callback.msgid)) this.take(callback, signal);
    await this.#tail;
  }

  #forget(id: string): void {
    this.#taken.delete(id);
    this.#unlessDiskIsFull(() => this.#save(this.#held().filter(({ msgid }) => msgid !== id)));
  }

  #held(): Callback[] {
    return JSON.parse(this.host.state.get(HELD_KEY) ?? "[]");
  }

  #save(held: Callback[]): void {
    this.host.state.set(HELD_KEY, held.length > 0 ? JSON.stringify(held) : undefined);
  }

  #unlessDiskIsFull(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.host.log.debug({ err: error }, "Could not write WeCom's held messages");
    }
  }
}
