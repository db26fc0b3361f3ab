import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing } from "../support/system.ts";
import { faultsOn } from "./accessibility.ts";
import { launchChromium, openPage } from "./support.ts";

const BEGUN = "The first thing to know about limpets is that they hold on, whatever the sea does";

/** Clicks a button, and clicks again at the moment when `next` shows, as a hand may but a timer cannot be made to. */
async function clickAgainOnceShown(button, next) {
  await button.evaluate(
    (first, next) =>
      new Promise((resolve, reject) => {
        const { document, MouseEvent, MutationObserver } = first.ownerDocument.defaultView;
        const click = (target) => target.dispatchEvent(new MouseEvent("click", { detail: 1, bubbles: true }));
        setTimeout(reject, 25_000, new Error(`No ${next.label} came`));
        const watching = new MutationObserver(() => {
          const second = [...document.querySelectorAll("main button")].findLast(
            (each) => (each.ariaLabel ?? each.textContent) === next.label,
          );
          if (!second?.closest(".message, .row").textContent.includes(next.about)) return;
          if (next.without && first.isConnected && first.closest(".row").textContent.includes(next.without)) return;
          watching.disconnect();
          resolve(click(second));
        });
        watching.observe(document.body, { subtree: true, childList: true, characterData: true });
        const whenReady = () => (first.ariaDisabled ? setTimeout(whenReady, 50) : click(first));
        whenReady();
      }),
    next,
  );
}

const filesKeptBy = (page) =>
  page.evaluate(async () => {
    const resultOf = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await resultOf(indexedDB.open("limpet"));
    return resultOf(database.transaction("files").objectStore("files").count());
  });

describe.skipIf(missing("chromium"))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  test("the chat does what was pressed, and loses and doubles nothing", async () => {
    const { bot, page, go, press, sees, say, isTold } = await openPage(browser, {
      config: { terminal: { backend: "local", approval: "always" }, limits: { attachment_mb: 1 } },
      failing: /status of 40[01]|net::ERR_/,
    });
    const field = page.getByRole("textbox", { name: "Message" });
    const holds = (text) => expect.poll(() => field.inputValue()).toBe(text);
    const chat = () => page.getByRole("log").innerText();
    await go("Chat");

    // A second click does not approve the next command.
    const touch = (name) => ({ name: "terminal", arguments: { command: `touch ${join(bot.home.root, name)}` } });
    bot.model.script({ calls: [touch("first"), touch("unread")] }, "One of two &amp; no more.");
    await say("Touch both");
    await clickAgainOnceShown(page.getByRole("button", { name: "Approve once" }), {
      label: "Approve once",
      about: "unread",
    });
    expect(await faultsOn(page)).toEqual([]);
    await press("Deny");
    await sees("One of two & no more.");
    expect(["first", "unread"].map((name) => existsSync(join(bot.home.root, name)))).toEqual([true, false]);

    // A draft and the tools' activity survive a reload, and a refused message comes back.
    await field.fill("Half a thought");
    await page.reload();
    await expect.poll(chat).toMatch(/Touch both.*terminal touch.*terminal touch.*denied.*One of two/s);
    await holds("Half a thought");
    await say("/news about Norway");
    await isTold("/news");
    await holds("/news about Norway");

    // It shows while it is on its way, and runs once although its response is lost.
    const gate = new EventTarget();
    const opened = once(gate, "open");
    await page.route(
      "**/api/say",
      async (route) => {
        await opened;
        await route.fetch();
        await route.abort();
      },
      { times: 1 },
    );
    bot.model.script("Paid.");
    await say("Pay the bill");
    await sees("Sending…");
    gate.dispatchEvent(new Event("open"));
    await holds("Pay the bill");
    await sees("Paid.");
    await Promise.all([page.waitForResponse("**/api/say"), field.press("Enter")]);

    // Stop keeps the answer so far, for both.
    bot.model.script({ text: BEGUN, hang: true });
    await say("Tell me of limpets");
    await sees("The first thing");
    await press("Stop");
    await expect.poll(chat).toMatch(new RegExp(`${BEGUN}\\s+Stopped.`));
    bot.model.script("And so on.");
    await say("Go on");
    await sees("And so on.");
    const request = JSON.stringify(bot.model.requests.findLast((each) => each.tools).messages);
    expect(request).toContain(BEGUN);
    expect(request.match(/Pay the bill/g)).toHaveLength(1);
    await say("/undo");
    await expect
      .poll(() => page.locator(".undone").allInnerTexts())
      .toEqual([expect.stringContaining("Go on"), expect.stringContaining("And so on.")]);

    // A file that was sent while no page was open stands with its message.
    await page.goto("about:blank");
    mkdirSync(join(bot.home.workspace, "files"), { recursive: true });
    writeFileSync(join(bot.home.workspace, "files/tides (May).txt"), "Low at noon");
    bot.model.script(call("send_message", { text: "The table", files: ["tides (May).txt"] }), "Sent above.");
    await bot.post("say", new URLSearchParams({ text: "Send the tides" }));
    await expect.poll(async () => JSON.stringify(await bot.api("chat"))).toContain("Sent above.");
    await page.goto(`${bot.url}#/chat`);
    await expect.poll(chat).toMatch(/The table\s+tides \(May\)\.txt.*Sent above/s);

    // Files keep their names, and have one limit.
    const attach = (names, bytes = 1) =>
      page
        .locator("[type=file]")
        .setInputFiles(names.map((name) => ({ name, mimeType: "text/plain", buffer: Buffer.alloc(bytes, "a") })));
    await attach(["a.txt", "b.txt"], 600_000);
    await isTold("1 MB together");
    const names = ["हिंदी रिपोर्ट.txt", "Q3 report (final).zip", ".gitignore", "main.c++", "howto.txt"];
    await attach([...names, "unwanted.txt"]);
    await press("unwanted.txt ✕");
    await expect.poll(() => filesKeptBy(page)).toBe(names.length);
    await page.reload();
    const attached = () => page.locator(".composer .actions button").allInnerTexts();
    await expect.poll(attached).toEqual(names.map((name) => `${name} ✕`));
    bot.model.script({ status: 400, error: "No such thing is allowed" });
    await say("Here");
    for (const name of names) await page.locator(".attachment", { hasText: name }).waitFor();
    await sees("No such thing is allowed");
    await expect.poll(() => filesKeptBy(page)).toBe(0);

    // The transcript has the files and the refusal, and a search finds a file's name.
    await go("Transcript");
    await expect.poll(() => page.locator("main").innerText()).toMatch(/howto\.txt\s+Owner .*No such thing is allowed/s);
    expect(await page.locator(".call .badge").allInnerTexts()).toEqual(["denied"]);
    await go("Sessions");
    await page.getByRole("searchbox").fill("howto");
    await page.keyboard.press("Enter");
    await page.reload();
    await page.locator("mark", { hasText: "howto" }).first().waitFor();

    // A wait is explained, also after a reload, and a new session does not wait for it.
    await go("Chat");
    bot.model.script({ status: 429, error: "Slow down", headers: { "retry-after": "50" } });
    await say("Again");
    await sees("Trying again after 50");
    await page.reload();
    await sees("Trying again after 50");
    await press("Stop and start anew");
    await page.getByRole("link", { name: "Transcript" }).waitFor({ state: "detached" });

    // A token that is refused in one tab costs no other its draft.
    await field.fill("Private");
    await attach(["private.txt"]);
    const other = await page.context().newPage();
    await other.goto(`${bot.url}#token=not-the-right-token`);
    await page.getByText("That token is wrong").waitFor();
    await other.goto(bot.address);
    await holds("Private");
    expect([await attached(), await filesKeptBy(page)]).toEqual([["private.txt ✕"], 1]);

    // Signing out reaches the other tab, and leaves no draft there.
    await other.getByRole("button", { name: "Sign out" }).click();
    await page.getByText("Sign in to Limpet").waitFor();
    await other.goto(bot.address);
    await holds("");
    expect([await attached(), await filesKeptBy(page)]).toEqual([[], 0]);
  }, 240_000);

  test("a job is saved against the version that was opened, with what the form does not show", async () => {
    const telegram = await startTelegram();
    const { bot, page, go, press, sees, isTold } = await openPage(browser, {
      platforms: [telegram],
      failing: /status of 400/,
    });
    const job = (name) => bot.api("job", { name });
    const fill = (name, text) => page.locator(`[name=${name}]`).fill(text);
    const open = (...path) => page.goto(`${bot.url}#/jobs/${path.map(encodeURIComponent).join("/")}`);
    await sees("Spent today");
    await go("Jobs");
    await sees("No jobs yet");

    // Addresses and zones are checked, and the draft outlives the refusals and a reload.
    await go("New job");
    for (const [name, text] of Object.entries({ task: "Tea", schedule: "0 9 * * 1", name: "tea", script: "true" }))
      await fill(name, text);
    await press("Reminder");
    await fill("deliver", `dashboard:local telegram:${telegram.owner.id}`);
    await press("Create job");
    await isTold("is not a dashboard address");
    await fill("deliver", "dashboard:local, terminal:local,");
    await fill("timezone", "BST");
    await press("Create job");
    await isTold("not an abbreviation");
    await page.reload();
    await press("Task");
    expect(await page.locator("[name=script]").inputValue()).toBe("true");
    await press("Reminder");
    await fill("timezone", "Asia/Tokyo");
    await press("Create job");

    // Its report is there once, by name, and unread until it is read.
    await press("Run now");
    await expect.poll(() => page.title()).toMatch(/^●/);
    await page.reload();
    await page.getByRole("img", { name: "new messages" }).waitFor();
    await go("Chat");
    await expect.poll(() => page.locator(".message.report a").allInnerTexts()).toEqual(["tea"]);
    await go("Jobs");
    await sees("Asia/Tokyo");
    await clickAgainOnceShown(page.getByRole("button", { name: "Pause" }), { label: "Resume", about: "tea" });
    await isTold('Paused "tea"');

    // A newer change is not overwritten, and a removed job stays removed.
    await open("edit", "tea");
    await fill("task", "Green tea");
    expect(await job("tea")).toMatchObject({ paused: true });
    await bot.api("saveJob", { name: "tea", version: (await job("tea")).version, schedule: "every 3d" });
    await sees("This job has changed");
    await press("Save");
    await isTold("changed or finished meanwhile");
    await press("Keep my changes");
    await press("Save");
    await isTold("Updated");
    expect(await job("tea")).toMatchObject({ reminder: "Green tea", schedule: "every 3d", last_status: "ok" });
    await go("Edit");
    await fill("task", "Black tea");
    await bot.api("controlJob", { name: "tea", verb: "remove" });
    await press("Save");
    await isTold("removed meanwhile");
    await press("Cancel");
    await bot.api("saveJob", { name: "tea", schedule: "every 9d", reminder: "Another" });
    expect([(await job("tea")).last_status, (await bot.api("runs", { name: "tea" })).items]).toEqual([null, []]);

    // A guest's reminder stays theirs.
    bot.model.script(
      call("cronjob", { action: "create", name: "pills", schedule: "every 1d", reminder: "Pils" }),
      "Set.",
    );
    await bot.ask(telegram, { text: "Remind me", from: telegram.guest }, "Set.");
    const { name, created_by } = (await bot.api("jobs")).items.find((each) => each.reminder === "Pils");
    await open("edit", name);
    await fill("task", "Pills");
    await press("Save");
    await expect.poll(() => job(name)).toMatchObject({ reminder: "Pills", created_by });

    // Their sessions can be picked, though they have no memory yet.
    await go("Sessions");
    await page.getByLabel("Whose").selectOption("private");
    await sees("No sessions");
    await page.getByLabel("Whose").selectOption(`guest:telegram:${telegram.guest.id}`);
    await sees("Remind me");

    // A finished one-off is found by its run, and keeps its budget.
    bot.model.script({ text: "1. first, 2. sec", finish: "length" });
    await bot.run("cron", "create", "in 0s", "List them", "--name", "once", "--max-usd", "0.25");
    await go("Jobs");
    await sees("incomplete");
    await go("once");
    await go("Edit");
    await fill("schedule", "in 90m");
    await press("Save");
    await expect.poll(() => job("once")).toMatchObject({ schedule: "in 90m", max_usd: 0.25 });

    // Cancel ends a save that waits for the model.
    const asked = bot.model.requests.length;
    bot.model.script({ hang: true });
    await open("new");
    await fill("task", "Never");
    await fill("schedule", "whenever the tide is out");
    await press("Create job");
    await expect.poll(() => bot.model.requests.length).toBe(asked + 1);
    await press("Cancel");
    await go("Usage");
    await sees("1 call is an estimate");
    expect((await job("never")).error).toContain("never");
  }, 240_000);

  test("the overview tells of what is wrong, and a stopped answer stays on a chat app too", async () => {
    const telegram = await startTelegram();
    const { bot, page, go, sees } = await openPage(browser, {
      platforms: [telegram],
      config: { limits: { tokens_per_day: 500_000 } },
    });
    bot.model.script({ text: BEGUN, hang: true });
    await bot.ask(telegram, "Tell me of limpets", "The first thing");
    await bot.ask(telegram, "/stop", "Stopped.");
    await waitForMessage(telegram, BEGUN);

    for (const [text, button] of [
      ["Not wanted", "Dismiss"],
      ["Second try", "Retry"],
    ]) {
      telegram.failSends(1, { status: 403, chat: telegram.directChat(telegram.guest) });
      await bot.api("saveJob", {
        name: text,
        schedule: "in 0s",
        reminder: text,
        deliver: [`telegram:${telegram.guest.id}`],
      });
      await go("Jobs");
      await page.locator("article", { hasText: text }).getByText("undelivered").waitFor();
      await go("Overview");
      await sees(button);
      if (button === "Retry") expect(await faultsOn(page)).toEqual([]);
      await page.getByRole("region", { name: "Undelivered" }).getByRole("button", { name: button }).click();
      await sees("Every message has arrived");
    }
    const toGuest = () => telegram.messages.filter(({ chat }) => chat === telegram.directChat(telegram.guest));
    await expect.poll(() => toGuest().map(({ text }) => text)).toEqual(["Second try"]);

    // The row that takes a removed one's place is not removed with it.
    const memory = join(bot.home.workspace, "MEMORY.md");
    writeFileSync(memory, "- one\n- two\n- three\n");
    await page.goto(`${bot.url}#/learning/memory`);
    const remove = (text) => page.locator(".row", { hasText: text }).getByRole("button", { name: "Remove" });
    await clickAgainOnceShown(remove("two"), { label: "Remove", about: "three", without: "two" });
    await remove("one").click();
    await expect.poll(() => readFileSync(memory, "utf8")).toBe("- three\n");
    await go("Overview");

    bot.model.script({ status: 401, error: "Wrong key" });
    await telegram.say({ text: "Hello?" });
    await sees("did not answer");
    bot.model.script({ text: "That was dear.", usage: { input: 500_000, output: 5 } });
    await bot.ask(telegram, "Hello again", "That was dear.");
    await sees("Running on");
    await go("Usage");
    await sees("Today's cap of 500K tokens is reached");
  }, 240_000);
});
