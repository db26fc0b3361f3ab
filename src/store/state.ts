import type { Database } from "./database.ts";

/** When a restore put this database in place. Whatever would repeat work on that account removes it. */
export const RESTORED = "restored";

/** Small values that survive a restart. */
export class State {
  constructor(private readonly db: Database) {}

  get(key: string): string | undefined {
    return this.db.get<{ value: string }>("SELECT value FROM state WHERE key = ?", key)?.value;
  }

  /** Returns whether this changed anything, so that a notice can be given once per value. */
  set(key: string, value: string | undefined): boolean {
    if (this.get(key) === value) return false;
    if (value === undefined) this.db.run("DELETE FROM state WHERE key = ?", key);
    else this.db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value);
    return true;
  }
}
