import type { App, OpenFeature } from "../../app/feature.ts";
import { DAY_MS } from "../../base/duration.ts";
import { RESTORED } from "../../store/state.ts";
import { isAt, lineOn, tasksCommand } from "./chat.ts";
import { say } from "./messages.ts";
import { Tasks } from "./tasks.ts";
import { Worker } from "./worker.ts";

const KEPT_MS = 7 * DAY_MS;

export function openTasks(app: App) {
  const tasks = new Tasks(app);
  let worker: Worker | undefined;
  app.events.on("chatMoved", ({ channel, from, to }) => tasks.table.moveChat(channel, from, to));

  const feature: OpenFeature = {
    commands: [tasksCommand(tasks)],
    backgroundWork: (origin) =>
      tasks.visibleTo(origin).flatMap((task) => (isAt(task, origin) ? lineOn(tasks, task) : [])),
    start(gateway) {
      // The home that was backed up may have gone on with them.
      const restoredMs = Number(app.store.state.get(RESTORED) ?? 0);
      for (const { id, startedMs } of tasks.table.running())
        if (startedMs <= restoredMs) tasks.end(id, { status: "stopped", how: say.restored() });
      worker = new Worker(tasks, gateway);
      worker.follow();
    },
    stop: async () => worker?.settled(),
    refresh: () => void tasks.emit("changed"),
    prune: (nowMs) => tasks.table.prune(nowMs - KEPT_MS),
    forgetSession: async ({ id }) => tasks.table.forgetSession(id),
  };
  return { ...feature, tasks };
}
