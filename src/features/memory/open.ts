import type { App, OpenFeature } from "../../app/feature.ts";
import { memoryCommand } from "./chat.ts";
import { deleteOldSessions } from "./deletion.ts";
import { History } from "./history.ts";
import { Memory } from "./memory.ts";
import { Recall } from "./recall/recall.ts";
import type { Turn } from "./recall/recaller.ts";
import { Search } from "./search.ts";
import { sessionSearchTool } from "./session-search.ts";
import { memorySections, memoryTool } from "./tool.ts";

export function openMemory(app: App) {
  const { settings, store, log, agent, models, events } = app;
  const memory = new Memory(settings, store);
  const recall = new Recall(settings, store, log, (texts, signal) =>
    agent.budget.meterUnowned((onUsage) => models.embed(texts, signal, onUsage)),
  );
  const history = new History(store, settings);
  const search = new Search(settings, store, memory, recall);

  /** Makes a finished turn findable. Nobody needs to wait for it. */
  async function takeIn(turn: Turn, signal: AbortSignal): Promise<void> {
    await search.indexer.catchUp(signal);
    if (!signal.aborted) await Promise.all([recall.remember(turn, signal), recall.catchUp(signal)]);
  }

  const feature: OpenFeature = {
    tools: [memoryTool(memory), sessionSearchTool(app, search)],
    commands: [memoryCommand(app, memory)],
    promptSections: memorySections(memory),
    async turnNotes(said, { sessionId, origin, signal, reach }) {
      const { notes, outside } = await recall.notes(sessionId, said, signal, () => app.people.readers.zoneAt(origin));
      if (outside) reach.noteRead("members");
      return notes;
    },
    prune: (nowMs, signal) => deleteOldSessions(app, history, nowMs, signal),
    noticeEdits: () => memory.noticeEdits(),
    start({ signal }) {
      const report = (err: unknown): unknown => signal.aborted || log.error({ err }, "Could not index the history");
      search.indexer.catchUp(signal).then(feature.noticeEdits).catch(report);
      events.on("turnEnded", ({ outcome: { sessionId, end, text }, said }) => {
        if (end === "answered") takeIn({ sessionId, said, answer: text }, signal).catch(report);
      });
    },
  };
  return { ...feature, memory, recall, search, takeIn, history };
}
