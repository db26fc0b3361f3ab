import type { Origin } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";

type Row = { atMs: number; host: string; sessionId: string; taskId: number | null; origin: string };

/** Each time that a host answered from `sinceMs` to before `untilMs`, oldest first. */
export function hostsReachedIn({ db }: Store, sinceMs: number, untilMs: number) {
  const sql = `SELECT atMs, host, sessionId, taskId, origin FROM reached_hosts JOIN sessions ON id = sessionId
    WHERE atMs >= ? AND atMs < ? ORDER BY atMs`;
  return db.all<Row>(sql, sinceMs, untilMs).map(({ atMs, origin, ...rest }) => {
    const { channel, chat }: Origin = JSON.parse(origin);
    return { time: new Date(atMs), channel, chat, ...rest };
  });
}
