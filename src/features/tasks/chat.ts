import { formatAddress } from "../../../channels/address.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration, bulleted, joined, type Message } from "../../base/messages.ts";
import { type ChatCommand, NO_REPLY } from "../../gateway/commands/command.ts";
import type { Origin } from "../../store/origin.ts";
import { say } from "./messages.ts";
import type { Task } from "./task.ts";
import type { Tasks } from "./tasks.ts";

export const isAt = (task: Task, origin: Origin): boolean => formatAddress(task.origin) === formatAddress(origin);

export const lineOn = (tasks: Tasks, task: Task): Message =>
  say.running({ label: tasks.labelOf(task), time: asDuration(Date.now() - task.startedMs), title: task.title });

export const tasksCommand = (tasks: Tasks): ChatCommand => ({
  name: "tasks",
  description: say.command(),
  guests: "anywhere",
  run({ args, origin }) {
    const visible = tasks.visibleTo(origin);
    if (!args) {
      const lines = visible.map((task) =>
        isAt(task, origin)
          ? lineOn(tasks, task)
          : say.elsewhere({ task: lineOn(tasks, task), chat: formatAddress(task.origin) }),
      );
      return lines.length > 0 ? joined([bulleted(lines), say.howToStop()], "\n\n") : say.none();
    }
    const id = /^stop\s+(\d+)$/i.exec(args)?.[1];
    if (!id) throw new UserError(say.usage());
    const task = visible.find((each) => each.id === Number(id));
    if (!task) throw new UserError(say.notRunning({ id }));
    tasks.stop(task.id);
    return isAt(task, origin) ? NO_REPLY : say.stoppedOne({ id });
  },
});
