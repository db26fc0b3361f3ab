import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { call, lastText } from "../support/limpet.ts";
import { missing } from "../support/system.ts";
import { launchChromium, startDashboard } from "./support.ts";

describe.skipIf(missing("chromium"))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(options) {
    const bot = await startDashboard(options);
    const page = await browser.newPage();
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
    page.on("request", (request) => request.url().includes(bot.url) || problems.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(bot.address);
    const go = (name) =>
      page
        .getByRole("link", { name: new RegExp(`^${name}`) })
        .first()
        .click();
    const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
    const sees = (text) => expect.poll(() => page.locator("main").innerText()).toContain(text);
    async function say(text) {
      await page.getByRole("textbox", { name: "Message" }).fill(text);
      await page.keyboard.press("Enter");
    }
    return { bot, page, go, press, sees, say };
  }

  test("a chat carries files, streams, can be stopped, survives a reload and is found by a search", async () => {
    const { bot, page, go, press, sees, say } = await open({
      script: [call("send_message", { text: "Your copy", files: ["inbox/1-note.txt"] }), "The boiler is due in March."],
    });
    await go("Chat");
    expect(page.url()).not.toContain(bot.token);
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("serviced") });
    await say("When is the boiler due?");
    await sees("due in March");
    expect(lastText(bot.model.requests[0])).toContain("serviced");
    bot.model.script({ text: "A slow beginning of an answer that never comes to its end", hang: true });
    await say("And then?");
    await sees("A slow beginning");
    await go("Overview");
    await press("Stop");
    await sees("Nothing is running");

    await go("Chat");
    await page.reload();
    await expect
      .poll(() => page.getByRole("log").innerText())
      .toMatch(/boiler due\?.*due in March.*And then\?.*Stopped/s);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.locator(".enclosure.limpet button").click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe("serviced");

    await go("Sessions");
    await page.getByRole("searchbox").fill("March");
    await page.keyboard.press("Enter");
    await page.locator("a:has(mark)").first().click();
    await page.getByText("Request ·").first().click();
    await sees("System prompt");
  });

  test("an approval lets a command run, and an undo takes a memory back", async () => {
    const { bot, page, go, press, sees, say } = await open({
      config: { terminal: { backend: "local" } },
      script: [
        call("terminal", { command: "expr 6000 + 42" }),
        (request) => `It printed ${lastText(request)}`,
        call("memory", { action: "add", target: "user", content: "Drinks oolong" }),
        "Noted.",
      ],
    });
    await go("Chat");
    await say("Add them up");
    await sees("terminal expr 6000 + 42");
    await press("Approve once");
    await sees("6042");
    await say("I drink oolong");
    await sees("Noted.");
    const remembered = () => readFileSync(join(bot.home.workspace, "USER.md"), "utf8");
    expect(remembered()).toContain("oolong");
    await go("Learning");
    await press("Undo");
    await page.locator("article.undone").waitFor();
    expect(remembered()).not.toContain("oolong");
  });

  test("a job is made, run, edited and paused, and with no channel its report comes to the chat", async () => {
    const { bot, page, go, press, sees } = await open({ script: ["Low tide is at noon."] });
    await go("Jobs");
    await go("New job");
    await page.locator("[name=task]").fill("Check the tides");
    await page.locator("[name=schedule]").fill("0 3 1 1 *");
    await press("Create job");
    await sees("At 03:00");
    await press("Run now");
    await sees("Low tide is at noon.");
    await go("Edit");
    await page.locator("[name=schedule]").fill("every 6h");
    await press("Save");
    await sees("Every 6h");
    await press("Pause");
    await sees("Paused (on request)");
    expect(JSON.parse((await bot.run("cron", "list", "--json")).stdout)).toMatchObject([
      { schedule: "every 6h", paused: true },
    ]);
    await go("Chat");
    await sees("Low tide is at noon.");
    await expect.poll(async () => (await bot.api("runs")).items[0].deliveries).toMatchObject([{ status: "sent" }]);
    await go("Usage");
    await sees("check-the-tides");
  });

  test("hostile markup is shown as text, and loads nothing", async () => {
    const tag = '<img src="http://127.0.0.1:1/a.png" onerror="window.ran=1"><script>window.ran=1</script>';
    const reply = `${tag}\n\n![leak](http://127.0.0.1:1/b.png) [click](javascript:window.ran=1) **bold**`;
    const { page, go, sees, say } = await open({ script: [reply] });
    await go("Chat");
    await say(tag);
    for (const next of ["Transcript", "All sessions"]) {
      await sees("Image: leak click bold");
      expect(await page.locator(".prose").innerText()).toContain(tag);
      expect(await page.locator('main :is(img, script, [href^="javascript"])').count()).toBe(0);
      await go(next);
    }
    await sees(tag.slice(0, 40));
    expect(await page.evaluate("window.ran")).toBeUndefined();
  });
});
