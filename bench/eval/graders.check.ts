// Each grader must fail a model that only says it is done, and pass the task's own solution.
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { lastText } from "../../test/support/limpet.ts";
import { startModel } from "../../test/support/model.ts";
import { attempt, inLanes } from "./attempt.ts";
import { rowOf } from "./report.ts";
import { chooseTasks } from "./tasks/index.ts";

const options = inject("options");
const isBackground = (request) => !request.tools || /background review/.test(lastText(request));

test.for([
  ["solved", "pass", (task, world) => task.solution(world)],
  ["idle", "fail", () => []],
])("%s, every task is a %s", async ([folder, expected, stepsOf]) => {
  const results = await inLanes(chooseTasks(options.names), options.parallel, async (task) => {
    const model = await startModel();
    function onStart(world) {
      const steps = stepsOf(task, world);
      model.respondWith((request) => {
        const step = isBackground(request) ? "Nothing to save." : (steps.shift() ?? "Done.");
        return typeof step === "function" ? step(lastText(request)) : step;
      });
    }
    const purse = { usd: options.usd, tokens: options.tokens };
    const result = await attempt(task, { ...options, out: join(options.out, folder), model, purse, onStart });
    console.log(rowOf(result));
    return result;
  });
  expect(results.filter(({ verdict }) => verdict !== expected).map(rowOf)).toEqual([]);
});
