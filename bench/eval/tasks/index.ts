// A task has a `name`, and `run(world)`, which plays the owner and asserts on what happened. `solution(world)` lists a
// model's replies that pass it. It may declare:
//   files, config            of its home
//   pages, shop, mails, events   its servers
//   lacks()                  whether a program that it needs is missing
//   needsYes                 Limpet is right to ask in it
//   refuses                  the owner answers every question with no
import { calendar, mail } from "./accounts.ts";
import { chat, languages, learning, memory } from "./conversation.ts";
import { documents } from "./documents.ts";
import { jobs } from "./jobs.ts";
import { browser, planted, web } from "./web.ts";
import { code, long, shell } from "./work.ts";

const AREAS = {
  chat,
  memory,
  jobs,
  shell,
  long,
  code,
  web,
  browser,
  documents,
  mail,
  calendar,
  planted,
  languages,
  learning,
};
const TASKS = Object.entries(AREAS).flatMap(([area, tasks]) => tasks.map((task) => ({ ...task, area })));

export function chooseTasks(names) {
  const named = (word) => TASKS.filter(({ name, area }) => word === name || word === area);
  const unknown = names.filter((word) => named(word).length === 0);
  if (unknown.length > 0) throw new Error(`No task or area is called ${unknown.join(" or ")}. See --list.`);
  return names.length > 0 ? [...new Set(names.flatMap(named))] : TASKS;
}
