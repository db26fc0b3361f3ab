import { once } from "node:events";
import { createServer, Socket } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../../src/base/errors.ts";
import { toPlain } from "../../src/base/messages.ts";
import { dialWeb } from "../../src/features/network/dial.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

test("a server that stays silent is reported in the reader's language", async () => {
  onTestFinished(openTestApp(makeSettings()).close);
  const server = createServer();
  const url = new URL(`https://127.0.0.1:${await listenOnLoopback(server)}`);
  onTestFinished(() => void server.close());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const failure = dialWeb(url, ["127.0.0.1"], new Socket(), false).catch((error) => error);
  const [socket] = await once(server, "connection");
  await once(socket, "data");
  vi.advanceTimersByTime(30_000);
  const error = await failure;
  expect(error.code).toBe("ETIMEDOUT");
  expect(["en", "ja", "zh"].map((language) => toPlain(textOf(error), { language }))).toEqual([
    "no answer in time",
    "時間内に応答がありませんでした",
    "未及时响应",
  ]);
});
