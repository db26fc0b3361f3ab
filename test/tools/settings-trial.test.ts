import { expect, test } from "vitest";
import { readText } from "../../src/base/files.ts";
import { startGateway } from "../outbox/support.ts";
import { call, lastText, waitForMessage } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

async function start() {
  const telegram = await startTelegram();
  const world = await startGateway([telegram]);
  const ask = (text, expected) => {
    const from = telegram.messages.length;
    telegram.say({ text });
    return waitForMessage(telegram, expected, { from });
  };
  /** `between` are the model's answers to a trial. */
  const set = (key, value, expected, ...between) => {
    const step = call("tool_call", { name: "settings", arguments: { action: "set", key, value } });
    world.model.script(step, ...between, (request) => `Result: ${lastText(request)}`);
    return ask("please", expected);
  };
  return { ...world, ask, set, written: () => readText(world.settings.home.config) };
}

test("a model or a back end that does not work is never offered", async () => {
  const { settings, model, ask, set, written } = await start();
  settings.change([[["terminal", "docker", "program"], "no-such-docker"]]);
  const before = written();
  await set("terminal.backend", "docker", /Result: Error: Nothing was changed.*no-such-docker is not installed/);
  await set("model.default", "absent", /Result: Error: Nothing was changed/, { status: 404, error: "No such model" });
  expect(written()).toBe(before);

  await set("model.default", "other", "+  default: other", "OK");
  expect(model.requests.at(-1).model).toBe("other");
  await ask("/approve", "Result: Done");
});

test("an address of the model's choosing gets no request, and no key, before the owner's yes", async () => {
  const { ask, set, written } = await start();
  const other = await startModel([{ status: 401, error: "Wrong key" }]);
  const before = written();
  await set("model.base_url", other.settings.base_url, "+  base_url");
  expect(other.requests).toEqual([]);
  await ask("/approve", "Result: Error: Nothing was changed");
  expect([other.requests.length, written()]).toEqual([1, before]);
  await other.close();
});
