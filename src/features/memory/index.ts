import type { Logger } from "pino";
import type { Settings } from "../../config/settings.ts";
import type { Store } from "../../store/store.ts";
import { History } from "./history.ts";
import { Memory } from "./memory.ts";
import type { Embed } from "./recall/embedded.ts";
import { Recall } from "./recall/recall.ts";
import type { Turn } from "./recall/recaller.ts";
import { Search } from "./search.ts";

/** Nothing here starts work by itself. */
export function openMemory(settings: Settings, store: Store, log: Pick<Logger, "warn">, embed: Embed) {
  const memory = new Memory(settings, store);
  const recall = new Recall(settings, store, log, embed);
  const search = new Search(store, memory, recall);
  return {
    memory,
    recall,
    search,
    history: new History(store, settings),
    /** Makes a finished turn findable. Nobody needs to wait for it. */
    async takeIn(turn: Turn, signal: AbortSignal): Promise<void> {
      await search.indexer.catchUp(signal);
      if (!signal.aborted) await Promise.all([recall.remember(turn, signal), recall.catchUp(signal)]);
    },
  };
}

export type Remembering = ReturnType<typeof openMemory>;
