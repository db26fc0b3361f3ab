import type { Database } from "./database.ts";

export interface Lane {
  key: string;
  sessionId: string | null;
  seenReportId: number;
  seenTalkId: number;
}

export interface Talk {
  id: number;
  speaker: string;
  text: string;
}

const TALK_KEPT = 20;
const TALK_CHARS = 500;

/** Which session each chat is in, and what it has seen of the talk around it. */
export class Lanes {
  constructor(private readonly db: Database) {}

  add(key: string, address: string): void {
    this.db.run("INSERT OR IGNORE INTO lanes (key, address) VALUES (?, ?)", key, address);
  }

  get(key: string): Lane {
    const unused = { key, sessionId: null, seenReportId: 0, seenTalkId: 0 };
    return this.db.get<Lane>("SELECT * FROM lanes WHERE key = ?", key) ?? unused;
  }

  /** Whether the bot has been spoken to at this address. */
  existsAt(address: string): boolean {
    return !!this.db.get("SELECT 1 FROM lanes WHERE address = ?", address);
  }

  isInUse(sessionId: string): boolean {
    return !!this.db.get("SELECT 1 FROM lanes WHERE sessionId = ?", sessionId);
  }

  setSession(key: string, sessionId: string | null): void {
    this.db.run("UPDATE lanes SET sessionId = ? WHERE key = ?", sessionId, key);
  }

  markSeen(key: string, reportId: number, talkId: number): void {
    const sql = "UPDATE lanes SET seenReportId = max(seenReportId, ?), seenTalkId = max(seenTalkId, ?) WHERE key = ?";
    this.db.run(sql, reportId, talkId, key);
  }

  overhear(address: string, platformId: string, speaker: string, text: string): void {
    this.db.withoutSync(() => {
      this.db.run(
        "INSERT OR IGNORE INTO overheard (address, platformId, speaker, text, atMs) VALUES (?, ?, ?, ?, ?)",
        ...[address, platformId, speaker, text.slice(0, TALK_CHARS).toWellFormed(), Date.now()],
      );
      this.db.run(
        "DELETE FROM overheard WHERE id IN (SELECT id FROM overheard WHERE address = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        ...[address, TALK_KEPT],
      );
    });
  }

  /** The latest talk at these addresses that came after `afterId` and no later than `untilMs`, oldest first. */
  talk(addresses: string[], afterId: number, untilMs: number): Talk[] {
    const sql = `SELECT id, speaker, text FROM overheard
      WHERE address IN (SELECT value FROM json_each(?)) AND id > ? AND atMs <= ? ORDER BY id DESC LIMIT ?`;
    return this.db.all<Talk>(sql, JSON.stringify(addresses), afterId, untilMs, TALK_KEPT).reverse();
  }

  /** `from` and `to` are addresses of whole chats. */
  move(from: string, to: string): void {
    this.db.run(
      `UPDATE OR IGNORE lanes SET key = :to || substr(key, length(:from) + 1), address = :to || substr(address, length(:from) + 1)
       WHERE address = :from OR substr(address, 1, length(:from) + 1) = :from || ':'`,
      { from, to },
    );
  }

  pruneTalk(beforeMs: number): void {
    this.db.run("DELETE FROM overheard WHERE atMs < ?", beforeMs);
  }
}
