import { expect, test } from "vitest";
import { readInWorker } from "../../src/base/workers.ts";
import { PNG } from "../support/model.ts";

test("a reading that is stopped while it waits for a thread does not wait for those ahead of it", async () => {
  const [others, own] = [new AbortController(), new AbortController()];
  const ended = [];
  const read = (name, { signal }) =>
    readInWorker("shrink-worker", { data: PNG, type: "png", longestSide: 10 }, signal)
      .catch(() => {})
      .then(() => ended.push(name));
  const ahead = [1, 2, 3].map(() => read("ahead", others));
  const waiting = read("stopped", own);
  own.abort();
  await waiting;
  expect(ended).toEqual(["stopped"]);
  others.abort();
  await Promise.all(ahead);
});
