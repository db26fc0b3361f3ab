import { expect, test } from "vitest";
import { call, lastText } from "../support/limpet.ts";
import { startWorld, until } from "./support.ts";

const search = (query) => call("session_search", { query });

test("a restart refills no steps, and the model's account stays in the conversation", async () => {
  const world = await startWorld({ limits: { steps_per_turn: 4 } });
  const { model, telegram, told, ask } = world;
  model.script(search("one"), search("two"), { hang: "headers" }, search("three"), "Three are done, one is left.");
  telegram.say({ text: "search four times" });
  await until(() => model.requests.length === 3);
  await world.restart();
  expect(await told("limit of 4 steps")).toMatch(/Three are done, one is left.*go on/s);
  expect(model.requests[4].tools).toBeUndefined();
  expect(lastText(model.requests[4])).toMatch(/search four times.*one.*two.*three/s);

  model.script(search("four"), "All done.");
  await ask("go on", "All done.");
  expect(JSON.stringify(model.requests[5].messages)).toContain("one is left");
  expect(model.refused).toEqual([]);
});

test("a resumed turn has only the time that was left", async () => {
  const world = await startWorld();
  const { model, telegram, told } = world;
  model.script(search("one"));
  model.respondWith(({ tools }) => (tools ? { hang: "headers" } : "One is done."));
  telegram.say({ text: "go" });
  await until(() => model.requests.length === 2);
  expect(world.app.store.db.get("SELECT ms FROM turn_use").ms).toBeGreaterThan(0);
  world.app.store.db.run("UPDATE turn_use SET ms = 30 * 60000 - 200");
  await world.restart();
  expect(await told("time limit of 30m")).toContain("One is done.");
});

test.each([
  ["at a cap", { tokens_per_day: 5000 }, 2],
  ["when the last call fails", { steps_per_turn: 2 }, 3],
])("%s the account comes from the log", async (_, limits, requests) => {
  const { model, ask } = await startWorld({ limits });
  const usage = { input: 3000 };
  model.script({ ...search("boiler"), usage }, { ...call("read_file", { path: "gone.txt" }), usage });
  model.respondWith(() => ({ status: 400 }));
  await ask("go", /limit of.*Done: .*session_search boiler.*Failed: .*read_file gone.txt.*go on/s);
  expect(model.requests).toHaveLength(requests);
});

test("/stop ends the last call too", async () => {
  const { model, ask, telegram, idle, shown } = await startWorld({ limits: { steps_per_turn: 1 } });
  model.script(search("one"), { hang: true });
  telegram.say({ text: "go" });
  await until(() => model.requests.length === 2);
  await ask("/stop", "Stopped.");
  await idle();
  expect(shown()).toEqual(["Stopped."]);
});
