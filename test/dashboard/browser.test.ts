import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, lastText } from "../support/limpet.ts";
import { freePort } from "../support/ports.ts";
import { settingsOf } from "../support/settings.ts";
import { missing } from "../support/system.ts";
import { faultsOn } from "./accessibility.ts";
import { launchChromium, openPage } from "./support.ts";

describe.skipIf(missing("chromium"))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  const open = (options = {}) => openPage(browser, options);

  test("a running task shows with its age, and can be stopped", async () => {
    const { bot, go, press, sees, say } = await open();
    bot.model.script(call("process", { action: "start", command: "sleep 600" }), "Started.");
    await go("Chat");
    await say("wait");
    await sees("Started.");
    await go("Overview");
    await sees("Process 1 · dashboard:");
    await press("Stop");
    await sees("Nothing is running.");
  });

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
      page.locator(".attachment.limpet button").click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe("serviced");

    await go("Sessions");
    await page.getByRole("searchbox").fill("March");
    await page.keyboard.press("Enter");
    await page.locator("a:has(mark)").first().click();
    await page.getByText("Request ·").first().click();
    await sees("System prompt");
  });

  test("a file that is dropped anywhere on the chat goes with the next message", async () => {
    const { bot, page, go, sees, say } = await open({ script: ["Read."] });
    const path = join(bot.home.root, "潮 tides.txt");
    writeFileSync(path, "Low at noon");
    await go("Chat");
    await sees("Ask for anything");
    // The browser's own drag, which drops nothing on a page that has not asked for it.
    const input = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await input.send("Input.dispatchDragEvent", { type, x: 600, y: 100, data });
    await sees("潮 tides.txt ✕");
    await say("When is it low?");
    await sees("Read.");
    expect(lastText(bot.model.requests[0])).toContain("Low at noon");
  });

  test("right-to-left text starts at the right, block by block, and code does not", async () => {
    const blocks = ["فقرة.", "> اقتباس.", "- أول.\n\n- ثان.", "| يوم | مد |\n|---|---|\n| سبت | ظهر |", "English."];
    const { bot, page, go, sees, say } = await open({ script: [`${blocks.join("\n\n")}\n\n\`\`\`\nملف.sh\n\`\`\``] });
    const sideOf = (text) =>
      page.getByText(text, { exact: true }).evaluate((element) => {
        const letters = document.createRange();
        letters.selectNodeContents(element);
        const [own, row] = [letters, element.closest(".prose, .title")].map((each) => each.getBoundingClientRect());
        return row.right - own.right < own.left - row.left ? "right" : "left";
      });
    await go("Chat");
    await say("متى المد؟");
    await sees("ملف.sh");
    expect(await page.locator(".said:dir(rtl), blockquote:dir(rtl), ul:dir(rtl)").count()).toBe(3);
    for (const text of ["فقرة.", "اقتباس.", "أول.", "يوم"]) expect(await sideOf(text), text).toBe("right");
    for (const text of ["English.", "ملف.sh"]) expect(await sideOf(text), text).toBe("left");
    await bot.api("remember", { target: "user", text: "שותה תה." });
    await go("Learning");
    await go("Memory");
    expect(await sideOf("שותה תה.")).toBe("right");
  });

  test("a form's mistakes and a change's kind are in the browser's language", async () => {
    const { bot, page, go, press, sees, isTold } = await open({ device: { locale: "ja" }, failing: /status of 400/ });
    await bot.api("remember", { target: "user", text: "Sails" });
    await sees("記憶 · ");
    await go("予約タスク");
    await go("新しい予約タスク");
    await page.locator("[name=task]").fill("Tea");
    await page.locator("[name=schedule]").fill("x".repeat(201));
    await press("作成");
    await isTold("項目 schedule は 200 文字までです。");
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
    await press("Resume");
    await sees("Pause\n");
    expect(await bot.api("job", { name: "check-the-tides" })).toMatchObject({ paused: false });
    await go("Chat");
    await sees("Low tide is at noon.");
    await expect.poll(async () => (await bot.api("runs")).items[0].deliveries).toMatchObject([{ status: "sent" }]);
    await go("Usage");
    await sees("check-the-tides");
  });

  test("a secret is added for its hosts, and is shown to nobody", async () => {
    const { bot, page, go, press, sees } = await open();
    await go("Secrets");
    const fields = { name: "GH_TOKEN", value: "ghp_#typed-in-the-dashboard", hosts: "a.far.test, b.far.test:8443" };
    for (const [name, text] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(text);
    await press("Save");
    await sees(fields.hosts);
    await expect.poll(() => page.locator("[name=value]").inputValue()).toBe("");
    expect(settingsOf(bot.home).variable("GH_TOKEN")).toBe(fields.value);
    expect(JSON.stringify([await bot.api("secrets"), await bot.api("overview")])).not.toContain("typed-in");
    expect((await bot.post("saveSecret", JSON.stringify({ name: "A", value: "short" }))).status).toBe(400);
  });

  test("a key that became a secret later shows on no page, even where it was cut, and a pin keeps it", async () => {
    const key = "made-up-Zx81Kq92Lm73Np64Qr55St46Uv37Wx28";
    const said = `Keep the key of the harbour association's booking service for me: ${key}`;
    const content = `The booking service of the harbour association, which we use each summer, has the key ${key}`;
    const { bot, page, go, press, sees, say, isTold } = await open({
      script: [call("memory", { action: "add", content, target: "user" }), "Kept."],
    });
    await go("Chat");
    await say(said);
    await sees("Kept.");
    await bot.api("saveSecret", { name: "BOOKING_KEY", value: key });
    for (const name of ["Overview", "Chat", "Sessions", "Learning", "Memory"]) {
      await go(name);
      await page.reload();
      await sees("[secret:");
      expect(await page.locator("main").innerHTML(), name).not.toContain(key.slice(0, 12));
    }
    await press("Pin, so that it is never archived");
    await isTold("[secret:");
    expect(readFileSync(join(bot.home.workspace, "USER.md"), "utf8")).toContain(`${key} (pinned)`);
  });

  test("a stream that keeps breaking leaves its answer so far", async () => {
    const { bot, page, go, say } = await open();
    const text = "The first thing to know about limpets is that they hold on, whatever the sea does";
    bot.model.respondWith(() => ({ text, drop: "clean" }));
    await go("Chat");
    await say("Tell me of limpets");
    await expect
      .poll(() => page.locator("[role=log][aria-busy=false]").allInnerTexts())
      .toEqual([expect.stringMatching(new RegExp(`${text}.*test-model`, "s"))]);
  });

  test("memory is added to, edited, pinned and removed by keyboard", async () => {
    const { bot, page, go, sees, isTold } = await open();
    const entries = async () => JSON.parse((await bot.run("memory", "show", "--json")).stdout);
    async function tabTo(name) {
      const label = () => page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText.trim()");
      for (let presses = 0; presses < 30 && !(await label()).startsWith(name); presses++)
        await page.keyboard.press("Tab");
      expect(await label()).toContain(name);
    }
    async function enter(name) {
      await tabTo(name);
      await page.keyboard.press("Enter");
    }
    await go("Learning");
    await sees("No such changes");
    await enter("Memory");
    await sees("MEMORY.md");
    await tabTo("New entry in MEMORY.md");
    await page.keyboard.type("Bins on Monday\n");
    await sees("Bins on Monday");
    await enter("Pin");
    await sees("pinned");
    for (const [typed, finish] of [
      ["Never ", () => page.keyboard.press("Escape")],
      ["Green ", () => enter("Save")],
    ]) {
      await enter("Edit");
      await page.locator("textarea:focus").waitFor();
      await page.keyboard.press("Home");
      await page.keyboard.type(typed);
      await finish();
      await page.locator("textarea").waitFor({ state: "detached" });
    }
    await sees("Green Bins");
    expect(await entries()).toEqual([{ target: "memory", text: "Green Bins on Monday", pinned: true }]);
    await enter("Remove");
    await isTold("Removed");
    expect(await entries()).toEqual([]);
  });

  test("twins under two headings are two rows, and an archived one is restored", async () => {
    const { bot, page, go, press, sees, isTold } = await open({ config: { memory: { memory_char_limit: 60 } } });
    const path = join(bot.home.workspace, "MEMORY.md");
    writeFileSync(path, "# Anna\n- Allergic to nuts\n\n# Ben\n- Allergic to nuts\n");
    await go("Learning");
    await go("Memory");
    await sees("Ben");
    await page.getByRole("button", { name: "Edit" }).nth(1).click();
    await page.getByRole("textbox", { name: "Entry", exact: true }).fill("Allergic to shellfish and to eggs");
    await press("Save");
    await isTold("Updated: Ben: Allergic to shellfish");
    await press("Restore");
    await isTold("Restored: Anna: Allergic to nuts");
    await go("Journey");
    await press("Undo");
    await press("Redo");
    await isTold("Done again");
    expect(readFileSync(path, "utf8")).toMatch(/^# Anna\n+- Allergic to nuts\n+# Ben\n$/);
  });

  test("what is typed for memory survives a reload, until it is saved", async () => {
    const { bot, page, go, press, sees, isTold } = await open();
    const path = join(bot.home.workspace, "MEMORY.md");
    writeFileSync(path, "# Anna\n- Likes tea\n");
    const [fresh, edited] = ["New entry in MEMORY.md", "Entry"].map((name) =>
      page.getByRole("textbox", { name, exact: true }),
    );
    await go("Learning");
    await go("Memory");
    await press("Edit");
    await edited.fill("Likes coffee");
    await fresh.fill("Has a cat");
    await page.locator("select[name=heading]").selectOption("Anna");
    await page.reload();
    expect([await fresh.inputValue(), await edited.inputValue()]).toEqual(["Has a cat", "Likes coffee"]);
    await press("Save");
    await isTold("Updated: Anna: Likes coffee");
    await fresh.press("Enter");
    await isTold("Saved: Anna: Has a cat");
    await expect.poll(() => fresh.inputValue()).toBe("");
    await page.reload();
    await sees("Has a cat");
    expect([await fresh.inputValue(), await edited.count()]).toEqual(["", 0]);
  });

  test("a memory edit that races with another change loses neither", async () => {
    const { bot, page, go, press, sees, isTold } = await open({ failing: /status of 400/ });
    await bot.run("memory", "add", "Likes tea");
    await bot.run("memory", "add", "Has a cat");
    await go("Learning");
    await go("Memory");
    await press("Edit");
    await page.getByRole("textbox", { name: "Entry", exact: true }).fill("Likes coffee");
    await bot.run("memory", "replace", "tea", "Likes tea, but is allergic to bergamot");
    await press("Save");
    await isTold("changed or removed meanwhile");
    await sees("bergamot");
    expect((await bot.api("forget", { target: "memory", id: "gone-1" })).error).toContain("meanwhile");
    await press("Add as a new entry");
    await isTold("Saved: Likes coffee");
    expect(readFileSync(join(bot.home.workspace, "MEMORY.md"), "utf8")).toContain(
      "- Likes tea, but is allergic to bergamot\n- Has a cat\n- Likes coffee\n",
    );
  });

  test("changes to a locked skill wait, and are rejected or approved", async () => {
    const content = "---\nname: pasta\ndescription: Cooks pasta\n---\nBoil water.\n";
    const patch = (new_text) => call("skill_manage", { action: "patch", name: "pasta", old_text: "water", new_text });
    const { bot, page, go, press, sees, say } = await open({
      script: [
        call("skill_manage", { action: "create", name: "pasta", content }),
        "Learned.",
        patch("salted water"),
        patch("milk"),
        "Proposed.",
      ],
    });
    const manifest = () => readFileSync(join(bot.home.ownSkills, "pasta/SKILL.md"), "utf8");
    await go("Chat");
    await say("Learn to cook pasta");
    await sees("Learned.");
    await go("Learning");
    await go("Skills");
    await page.locator("article", { hasText: "Cooks pasta" }).getByRole("button", { name: "Lock" }).click();
    await sees("Unlock");
    await go("Chat");
    await say("Do it better");
    await sees("Proposed.");
    await go("Overview");
    await go("2 changes to review");
    await sees("+Boil milk.");
    await sees("It waits because the skill is locked");
    expect(await faultsOn(page)).toEqual([]);
    await press("Reject");
    await expect.poll(() => page.locator("article").count()).toBe(1);
    expect(manifest()).toBe(content);
    await press("Approve");
    await sees("Nothing waits");
    expect(manifest()).toContain("Boil salted water.");
  });

  test("skills come a page at a time, and can be searched", async () => {
    const { bot, page, go, press, sees } = await open();
    for (let number = 100; number < 190; number++) {
      const folder = join(bot.home.ownSkills, `dish-${number}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "SKILL.md"), `---\nname: dish-${number}\ndescription: A supper\n---\nCook.\n`);
    }
    await go("Learning");
    await go("Skills");
    await page.getByRole("searchbox").fill("Suppers");
    await page.keyboard.press("Enter");
    await sees("90 skills");
    for (const count of [40, 80]) {
      await expect.poll(() => page.locator("article").count()).toBe(count);
      await press("Show more");
    }
    await sees("dish-189");
    expect(new Set(await page.locator("article .title").allInnerTexts()).size).toBe(90);
    expect(await page.getByText("Show more").count()).toBe(0);
  });

  test("a restart of the gateway is told, keeps the draft, and needs no reload", async () => {
    const { bot, page, go, sees, say, isTold } = await open({
      config: { dashboard: { port: await freePort() } },
      script: ["Back again."],
      failing: /net::ERR_/,
    });
    await go("Chat");
    await sees("Ask for anything");
    await bot.stop();
    await isTold("Trying again");
    await say("Are you there?");
    await isTold("Is the gateway running?");
    expect(await page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("Are you there?");
    await bot.start();
    await page.getByText("Trying again").waitFor({ state: "detached" });
    await page.keyboard.press("Enter");
    await sees("Back again.");
  });

  test("on a phone, a wrong token is told, the right address signs in, and Enter breaks the line", async () => {
    const { bot, page, go, press, sees, say } = await open({
      device: { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true },
      failing: /status of 401/,
    });
    async function signIn(given) {
      await press("Sign out");
      await page.getByLabel("Address or token").fill(given);
      await press("Sign in");
    }
    for (const wrong of ["100% wrong", "abc…"]) {
      await signIn(wrong);
      await page.getByText("That token is wrong").waitFor();
      await page.goto(bot.address);
    }
    await signIn(bot.address);
    await sees("Spent today");
    await go("Chat");
    await say("One line");
    expect(await page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("One line\n");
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
