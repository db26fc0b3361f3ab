import { formatAddress } from "../../../../channels/address.ts";
import { UserError } from "../../../base/errors.ts";
import { fromStored } from "../../../base/messages.ts";
import { keepEnd } from "../../../base/text.ts";
import type { Task } from "../../tasks/task.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { id, PAGE_ROWS, pageAt, procedure } from "./procedure.ts";

const OUTPUT_CHARS = 20_000;

export function tasksApi({ tasks, store: { sessions } }: DashboardContext) {
  function rowOf(task: Task) {
    const { id, kind, status, title, origin, tokens, usd, startedMs } = task;
    return { id, kind, status, title, tokens, usd, startedMs, label: tasks.labelOf(task), chat: formatAddress(origin) };
  }

  function detailsOf(taskId: number) {
    const task = tasks.table.get(taskId);
    if (!task) throw new UserError(say.taskGone({ id: String(taskId) }));
    const { maxTokens, maxUsd, deadlineMs, endedMs, start, how } = task;
    const kind = tasks.kindOf(task);
    const { text = task.title, progress, sessionId = start.sessionId } = kind?.describe?.(task) ?? {};
    const output = endedMs === null ? (kind?.result?.(task).output ?? "") : task.output;
    const [parent, children] = [tasks.table.get(task.parentId), tasks.table.childrenOf(taskId)];
    return {
      ...rowOf(task),
      ...{ text, maxTokens, maxUsd, deadlineMs, endedMs },
      purpose: start.purpose,
      state: how === null ? progress : fromStored(how),
      output: keepEnd(output.trim(), OUTPUT_CHARS),
      sessionId: sessions.get(sessionId ?? null)?.id,
      parent: parent && rowOf(parent),
      children: children.map(rowOf),
      hosts: sessions.reachedFor([taskId, ...children.map(({ id }) => id)]),
    };
  }

  return {
    tasks: procedure({ cursor: id.default(0) }, ({ cursor }) =>
      pageAt(tasks.table.latest(cursor + PAGE_ROWS).map(rowOf), cursor),
    ),
    task: procedure({ id }, ({ id }) => detailsOf(id)),
  };
}
