import { randomInt } from "node:crypto";
import { expect, test } from "vitest";
import { untilIdle } from "../faults/support.ts";
import { count, lostIn } from "./count.ts";
import { storm } from "./storm.ts";
import { TASK_KINDS, tasksIn } from "./tasks.ts";

// `npm run chaos` takes the full form, and CHAOS_SEED repeats a plan.
const isFull = import.meta.env.MODE === "chaos";
const size = isFull ? { messages: 1000, tasks: 200, kills: 50 } : { messages: 100, tasks: 20, kills: 5 };
/** A kill may cut off the call that would have started one. */
const ASKED_PER_TASK = 1.15;
const seed = Number(process.env.CHAOS_SEED ?? (isFull ? randomInt(1_000_000) : 1));

test(`${size.messages} messages and ${size.tasks} tasks survive ${size.kills} kills (seed ${seed})`, {
  timeout: 1_800_000,
}, async () => {
  expect(seed, "CHAOS_SEED must be a whole number").toSatisfy(Number.isInteger);
  console.log(`CHAOS_SEED=${seed}`);
  const record = await storm({ seed, ...size, tasks: Math.ceil(size.tasks * ASKED_PER_TASK) });
  // What is still missing after the wait is counted as lost.
  await expect
    .poll(() => lostIn(record).length + tasksIn(record).filter(({ hasEnded }) => !hasEnded).length, {
      timeout: 90_000,
      interval: 250,
    })
    .toBe(0)
    .catch(() => {});
  await untilIdle(record.bot);
  await record.bot.stop();

  const { mustBeNone, counted } = count(record);
  const failures = Object.entries(mustBeNone).map(([name, cases]) => [name, cases.length]);
  console.log([...Object.entries(counted), ...failures].map(([name, n]) => `${`${n}`.padStart(5)} ${name}`).join("\n"));
  expect(mustBeNone).toEqual(Object.fromEntries(failures.map(([name]) => [name, []])));
  expect(counted).toMatchObject({ messages: size.messages, kills: size.kills });
  expect(counted.tasks).toBeGreaterThanOrEqual(size.tasks);
  for (const kind of TASK_KINDS) expect(counted[`${kind}s done`]).toBeGreaterThan(0);
  expect(counted["tool calls run"]).toBeGreaterThan(size.messages / 10);
});
