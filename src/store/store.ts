import type { Home } from "../config/home.ts";
import { Database } from "./database.ts";
import { Inbox } from "./inbox.ts";
import { Journey } from "./journey.ts";
import { Lanes } from "./lanes.ts";
import { Media } from "./media.ts";
import { OutboxTable } from "./outbox.ts";
import { Sessions } from "./sessions.ts";
import { State } from "./state.ts";
import { UsageTable } from "./usage.ts";

/** The gateway and any number of commands may have the store open at once. */
export function openStore(home: Home) {
  const db = new Database(home.database);
  return {
    db,
    state: new State(db),
    inbox: new Inbox(db),
    lanes: new Lanes(db),
    sessions: new Sessions(db),
    outbox: new OutboxTable(db),
    usage: new UsageTable(db),
    media: new Media(home.media),
    journey: new Journey(db, home.root),
  };
}

export type Store = ReturnType<typeof openStore>;
