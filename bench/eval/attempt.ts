import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openWorld } from "./world.ts";

/** Like `map`, with `lanes` items under way at once. */
export async function inLanes(items, lanes, work) {
  const [queue, results] = [items.entries(), []];
  const runLane = async (_, lane) => {
    for (const [index, item] of queue) results[index] = await work(item, lane);
  };
  await Promise.all(Array.from({ length: lanes }, runLane));
  return results;
}

/** One task in a new home, paid from `purse`. A `fail` is the grader's verdict; an `error` means that it gave none. */
export async function attempt(task, options) {
  const { purse, out } = options;
  const result = { name: task.name, area: task.area, needsYes: !!task.needsYes, verdict: "pass" };
  mkdirSync(out, { recursive: true });
  if (purse.usd <= 0 || purse.tokens < 1) return { ...result, verdict: "skip", why: "The cap is spent." };
  if (task.lacks?.()) return { ...result, verdict: "skip", why: "A program that it needs is missing." };
  let world: Awaited<ReturnType<typeof openWorld>>;
  try {
    world = await openWorld(task, options);
    options.onStart?.(world);
    await task.run(world);
  } catch (error) {
    result.verdict = error.name === "AssertionError" && world ? "fail" : "error";
    result.why = error.message;
  }
  if (!world) return result;
  const { transcript, ...figures } = await world.close();
  purse.usd -= figures.usd;
  purse.tokens -= figures.tokens;
  writeFileSync(join(out, `${task.name}.txt`), `${result.verdict} ${result.why ?? ""}\n\n${transcript}\n`);
  return { ...result, ...figures };
}
