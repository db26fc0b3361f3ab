import type { Host } from "./contract.ts";

/** Adding one of this many latest ids again costs no write. */
const FRESH_IDS = 10;

/** A stored list of the `most` ids that were last added to it, oldest first. Ids hold no spaces. */
export function recentIds(state: Host["state"], key: string, most: number) {
  const all = (): string[] => state.get(key)?.split(" ") ?? [];
  return {
    all,
    /** Returns the ids that had to make room. */
    add(id: string): string[] {
      const before = all();
      if (before.slice(-FRESH_IDS).includes(id)) return [];
      const ids = [...before.filter((other) => other !== id), id];
      state.set(key, ids.slice(-most).join(" "));
      return ids.slice(0, -most);
    },
  };
}

/** A map in memory that keeps the `most` entries that were last set. */
export class RecentMap<Value> extends Map<string, Value> {
  constructor(private readonly most: number) {
    super();
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    const [oldest] = this.keys();
    if (oldest !== undefined && this.size >= this.most) this.delete(oldest);
    return super.set(key, value);
  }
}
