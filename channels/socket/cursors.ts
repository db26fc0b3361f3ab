import type { Host } from "../contract.ts";

const MAX_LOOK_BACK_MS = 7 * 24 * 3_600_000;

/** A message's place in a stream, which is a chat or a thread. Later messages have higher positions. */
export interface Mark {
  stream: string;
  position: bigint;
}

/** How far each stream has been read. It survives a restart. */
export class Cursors {
  readonly #start: bigint;

  constructor(
    private readonly state: Host["state"],
    positionAt: (timeMs: number) => bigint,
  ) {
    if (!state.get("firstStartMs")) state.set("firstStartMs", String(Date.now()));
    this.#start = positionAt(Math.max(Number(state.get("firstStartMs")), Date.now() - MAX_LOOK_BACK_MS));
  }

  /** The position after which messages are new. */
  of(stream: string): bigint {
    return BigInt(this.state.get(`cursor:${stream}`) ?? this.#start);
  }

  advance({ stream, position }: Mark): void {
    if (position > this.of(stream)) this.state.set(`cursor:${stream}`, String(position));
  }
}

/** A short stored list of the ids that were last added to it. Adding one of the very last again costs no write. */
export function recentIds(state: Host["state"], key: string, most: number) {
  const all = (): string[] => state.get(key)?.split(" ") ?? [];
  return {
    all,
    add(id: string): void {
      const ids = all();
      if (!ids.slice(-10).includes(id))
        state.set(key, [...ids.filter((other) => other !== id), id].slice(-most).join(" "));
    },
  };
}
