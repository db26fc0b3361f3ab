import type { Database } from "./database.ts";

/** When a restore put this database in place. Features read it as they start, to repeat no work, and it is then removed. */
export const RESTORED = "restored";

/** Small values that survive a restart. */
export class State {
  constructor(private readonly db: Database) {}

  get(key: string): string | undefined {
    return this.db.get<{ value: string }>("SELECT value FROM state WHERE key = ?", key)?.value;
  }

  /** The values whose keys start so, by the rest of their keys. */
  under(prefix: string): { key: string; value: string }[] {
    const sql = `SELECT substr(key, length(:prefix) + 1) AS key, value FROM state
      WHERE key > :prefix AND key < :prefix || char(0x10ffff) ORDER BY 1`;
    return this.db.all(sql, { prefix });
  }

  /** Returns whether this changed anything, so that a notice can be given once per value. */
  set(key: string, value: string | undefined): boolean {
    if (this.get(key) === value) return false;
    if (value === undefined) this.db.run("DELETE FROM state WHERE key = ?", key);
    else this.db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value);
    return true;
  }
}
