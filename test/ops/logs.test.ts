import { appendFileSync, readdirSync, statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { logFiles, openLog } from "../../src/config/log.ts";
import { launch, limpet } from "../support/limpet.ts";
import { makeSettings } from "../support/settings.ts";

const padding = "x".repeat(1_000_000);
const messagesIn = (stdout) => stdout.split("\n").flatMap((line) => line.match(/ info +(.*)/)?.[1] ?? []);
const counting = (from, to) => Array.from({ length: to - from }, (_, at) => `línea ${from + at}`);

test("the log rotates, and its end is read across the files", async () => {
  const settings = makeSettings();
  const { home } = settings;
  expect(await limpet(home, ["logs", "--json"])).toMatchObject({ status: 0, stdout: "[]\n" });
  const log = openLog(settings, "silent");
  for (const message of counting(0, 27)) log.info({ padding }, message);
  expect(readdirSync(home.logs).sort()).toEqual(["limpet.log", "limpet.log.1", "limpet.log.2", "limpet.log.3"]);
  for (const file of logFiles(home.logs)) expect(statSync(file).size).toBeLessThan(5_100_000);

  appendFileSync(logFiles(home.logs)[0], '{"level":30,"ti\n');
  expect(messagesIn((await limpet(home, ["logs", "-n", "8"])).stdout)).toEqual(counting(19, 27));
  expect(JSON.parse((await limpet(home, ["logs", "-n", "1", "--json"])).stdout)).toMatchObject([{ msg: "línea 26" }]);
});

test("logs -f gives each line once, through rotations that it was too slow to see", async () => {
  const settings = makeSettings();
  const log = openLog(settings, "silent");
  log.info("línea 0");
  const follower = launch(settings.home, ["logs", "-f"]);
  onTestFinished(() => follower.child.kill("SIGKILL"));
  const seen = () => messagesIn(follower.stdout);
  await expect.poll(seen).toEqual(counting(0, 1));

  for (const message of counting(1, 13)) log.info({ padding }, message);
  await expect.poll(seen).toEqual(counting(0, 13));
  follower.child.kill("SIGSTOP");
  for (const message of counting(13, 25)) log.info({ padding }, message);
  follower.child.kill("SIGCONT");
  await expect.poll(seen).toEqual(counting(0, 25));
});
