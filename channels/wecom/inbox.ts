import type { Host, Inbound } from "../contract.ts";
import type { ReceivedFiles } from "./files.ts";
import { type Callback, parseCallback } from "./parse.ts";

const HELD_KEY = "held";
const MAX_WAITING = 1000;

/** WeCom takes no acknowledgement and cannot be asked for a message again, so none may be let go until it is stored. */
export class Inbox {
  #unstored: Inbound[] = [];
  #tail = Promise.resolve();

  constructor(
    private readonly host: Host,
    private readonly files: ReceivedFiles,
  ) {}

  /** In order of arrival. Strangers' files are not fetched. */
  take(callback: Callback, signal: AbortSignal): void {
    const { inbound, media } = parseCallback(callback);
    const kept = this.host.knows(inbound.sender.id) ? media.map((each) => this.files.keep(each, signal)) : [];
    this.#tail = this.#tail.then(async () => {
      const attachments = await Promise.all(kept);
      if (this.#unstored.length < MAX_WAITING) this.#unstored.push({ ...inbound, attachments });
      this.retry();
    });
  }

  /** Hands over what the host could not store before. */
  retry(): void {
    this.#unstored = this.#unstored.filter((inbound) => {
      try {
        this.host.receive(inbound);
        return false;
      } catch (error) {
        this.host.warn(`A message waits in memory, since it could not be stored: ${(error as Error).message}`);
        return true;
      }
    });
  }

  /** For a message that came on a connection made only to send or check. */
  hold(callback: Callback): void {
    this.host.state.set(HELD_KEY, JSON.stringify([...this.#held(), callback].slice(0, MAX_WAITING)));
  }

  async takeHeld(signal: AbortSignal): Promise<void> {
    const held = this.#held();
    for (const callback of held) this.take(callback, signal);
    await this.#tail;
    if (held.length > 0 && this.#unstored.length === 0) this.host.state.set(HELD_KEY, undefined);
  }

  #held(): Callback[] {
    return JSON.parse(this.host.state.get(HELD_KEY) ?? "[]");
  }
}
