// What Linux says of a process and all its descendants.
import { readdirSync, readFileSync } from "node:fs";

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Empty for what has ended meanwhile. */
function orNothing(read, nothing) {
  try {
    return read();
  } catch {
    return nothing;
  }
}
const read = (path) => orNothing(() => readFileSync(path, "utf8"), "");
const list = (path) => orNothing(() => readdirSync(path), []);

export function treeOf(pid) {
  const parentOf = (each) => Number(/\) \S (\d+)/.exec(read(`/proc/${each}/stat`))?.[1]);
  const all = list("/proc")
    .map(Number)
    .filter(Boolean)
    .map((each) => [each, parentOf(each)]);
  const below = (parent) => [parent, ...all.filter(([, of]) => of === parent).flatMap(([child]) => below(child))];
  return below(pid);
}

const mibOf = (pid, field) =>
  sum(treeOf(pid).map((each) => Number(field.exec(read(`/proc/${each}/status`))?.[1] ?? 0))) / 1024;

export const residentMib = (pid) => mibOf(pid, /VmRSS:\s+(\d+)/);

/** Without the pages of programs' files, which the kernel may drop from a process that rests. */
export const anonymousMib = (pid) => mibOf(pid, /RssAnon:\s+(\d+)/);

/** Processor time in nanoseconds, by thread, so that a thread which ends cannot make a difference negative. */
export const cpuByThread = (pid) =>
  new Map(
    treeOf(pid).flatMap((each) =>
      list(`/proc/${each}/task`).map((thread) => [
        thread,
        Number.parseInt(read(`/proc/${each}/task/${thread}/schedstat`) || "0", 10),
      ]),
    ),
  );

export const cpuMsSince = (pid, before) =>
  sum([...cpuByThread(pid)].map(([thread, ns]) => Math.max(0, ns - (before.get(thread) ?? 0)))) / 1e6;

export const openFiles = (pid) => list(`/proc/${pid}/fd`).length;
