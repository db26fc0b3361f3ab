import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "./api.ts";

const MAX_NAMES = 1_000;
const MAX_WAIT_MS = 200;

/** People's names, which events do not carry. Someone's id stands in until their name is known. */
export class Names {
  readonly #names = new Map<string, string>();

  constructor(private readonly api: Api) {}

  of = (id: string): string => this.#names.get(id) ?? id;

  /** Asks once per person, never fails, and waits only a moment. */
  async learn(id: string, signal: AbortSignal): Promise<void> {
    if (this.#names.has(id)) return;
    if (this.#names.size >= MAX_NAMES) this.#names.clear();
    this.#names.set(id, id);
    const asking = this.api(signal, (web) => web.users.info({ user: id })).then(({ user }) => {
      this.#names.set(id, user?.profile?.display_name || user?.real_name || user?.name || id);
    });
    await Promise.race([asking.catch(() => {}), sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  }
}
