import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workingFolderOf } from "../../src/access/audiences.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { startFeishu } from "../support/platforms/feishu.ts";
import { startWeCom } from "../support/platforms/wecom.ts";

test("reports reach DingTalk after its webhooks have expired and a crash, and WeCom with no gateway", async () => {
  const [dingtalk, wecom] = [await startDingTalk(), await startWeCom()];
  const bot = await startLimpet({ platforms: [dingtalk, wecom] });
  const notes = { name: "notes.txt", mime: "text/plain", data: Buffer.from("buy oats") };
  for (const platform of [dingtalk, wecom]) {
    await bot.ask(platform, { files: [notes] }, "ok");
    expect(lastText(bot.model.requests.at(-1))).toMatch(/notes\.txt[\s\S]*buy oats/);
  }
  await bot.ask(dingtalk, { text: "hello", chat: dingtalk.group, mention: true }, "ok");
  expect(dingtalk.messages.map(({ via }) => via)).toEqual(["webhook", "webhook"]);
  dingtalk.expireWebhooks();
  await bot.stop("SIGKILL");

  bot.model.respondWith(() => "Rain at noon");
  await bot.run("cron", "create", "in 7d", "Weather", "--name", "weather", "--deliver", `wecom:${wecom.owner.id}`);
  await bot.run("cron", "run", "weather");
  expect(wecom.messages.at(-1)).toMatchObject({ via: "send", text: expect.stringContaining("Rain at noon") });

  await bot.start();
  for (const chat of [dingtalk.owner.id, dingtalk.group]) {
    await bot.run("cron", "create", "in 1s", "Weather", "--deliver", `dingtalk:${chat}`);
    expect(await waitForMessage(dingtalk, "Rain at noon", { chat })).toMatchObject({ via: "api" });
  }
  expect([dingtalk.refused, wecom.refused]).toEqual([[], []]);
});

test("on Feishu only an owner's button counts, and a slow answer ends as one card", async () => {
  const feishu = await startFeishu();
  const script = [
    call("terminal", { command: "touch ran" }),
    { text: `${"It ran, and ".repeat(8)}ended.`, chunkMs: 500 },
  ];
  const bot = await startLimpet({ platforms: [feishu], config: { terminal: { backend: "local" } }, script });
  const request = await bot.ask(feishu, { text: "do it", chat: feishu.group, mention: true }, "Approval needed");
  const ran = join(workingFolderOf(bot.home, `group:feishu:${feishu.group}`), "ran");
  feishu.press(request, "Approve once", feishu.guest);
  await waitForMessage(feishu, "Only an owner");
  expect(existsSync(ran)).toBe(false);

  feishu.press(request, "Approve once", feishu.owner);
  await waitForMessage(feishu, "ended.");
  expect(existsSync(ran)).toBe(true);
  expect(feishu.messages.filter(({ text }) => text.includes("It ran"))).toHaveLength(1);
  await expect.poll(() => [request.buttons, feishu.reactions.size]).toEqual([[], 0]);
  expect(feishu.refused).toEqual([]);
  expect(await bot.stop()).toBe(0);
});
