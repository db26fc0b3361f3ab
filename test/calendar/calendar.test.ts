import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, openPage } from "../dashboard/support.ts";
import { serve } from "../support/http.ts";
import { limpet } from "../support/limpet.ts";
import { makeRun, openTestApp, settingsOf } from "../support/settings.ts";
import { missing } from "../support/system.ts";
import { openTool } from "../support/tools.ts";
import { calendarOf, startRadicale } from "./support.ts";

describe.skipIf(missing("radicale"))("the calendar tool", () => {
  let radicale: Awaited<ReturnType<typeof startRadicale>>;
  beforeAll(async () => {
    radicale = await startRadicale();
  });
  afterAll(() => radicale.close());

  /** Each test has a calendar of its own. */
  async function open(name, more = {}) {
    await radicale.makeCalendar(name);
    const calendar = `${radicale.settings.user}/${name}`;
    const rig = openTool("calendar", {
      timezone: "Europe/Berlin",
      calendar: { ...radicale.settings, default: calendar, ...more },
    });
    const list = () => rig.use({ action: "list", start: "2037-03-23", end: "2037-04-12", calendar });
    return { ...rig, list };
  }
  const timesIn = (list) => list.match(/\d\d-\d\d \d\d:\d\d-\d\d:\d\d/g) ?? [];
  const idsIn = (list) => list.match(/(?<=\| id ).*/g);

  test("a series is added, moved and thinned out, and each step is taken back", async () => {
    const { use, list, asked, run, app } = await open("series");
    await use({ action: "add", title: "ヨガ", start: "2037-03-23 09:00", repeat: "FREQ=WEEKLY" });
    const first = await list();
    expect(timesIn(first)).toEqual(["03-23 09:00-10:00", "03-30 09:00-10:00", "04-06 09:00-10:00"]);
    await use({ action: "change", id: idsIn(first)[1], start: "2037-03-31 14:00" });
    await use({ action: "remove", id: idsIn(first)[2] });
    expect(timesIn(await list())).toEqual(["03-23 09:00-10:00", "03-31 14:00-15:00"]);
    await use({ action: "remove", id: idsIn(first)[0], series: true });
    expect(await list()).toContain("No events found");
    await use({ action: "undo" });
    await expect(use({ action: "undo", id: "1" })).rejects.toThrow("changed since");
    await use({ action: "undo" });
    expect(await limpet(app.settings.home, ["undo"])).toMatchObject({ status: 0, stderr: "" });
    expect(await list()).toBe(first);
    await use({ action: "undo" });
    expect(await list()).toContain("No events found");
    expect([asked, run.announced.length, run.holdsOutsideText()]).toEqual([[], 4, true]);
  });

  test("an event with guests needs a yes, keeps all else, and is not overwritten if it changes meanwhile", async () => {
    const { use, list, asked } = await open("guests");
    const event = [
      "DTSTART:20370324T090000Z",
      "DTEND:20370324T093000Z",
      "SUMMARY:Review",
      "ATTENDEE:mailto:bob@example.com",
      "X-OWN:kept",
    ];
    await radicale.put("guests/no suffix", event);
    const [id] = idsIn(await list());
    await use({ action: "change", id, start: "2037-03-25 11:00" });
    expect(await radicale.get("guests/no suffix")).toMatch(/DTEND:20370325T103000Z.*SEQUENCE:1.*X-OWN:kept/s);
    await use({ action: "undo" });
    expect(await radicale.get("guests/no suffix")).toMatch(/DTEND:20370324T093000Z.*SEQUENCE:2.*X-OWN:kept/s);
    const byPhone = () => radicale.put("guests/no suffix", [...event, "LOCATION:Room 2"]);
    await expect(use({ action: "remove", id }, byPhone)).rejects.toThrow("changed since");
    expect(asked[0]).toBe("change: Review\nwhen: Wed 2037-03-25 11:00-11:30\nPeople: bob@example.com");
    expect(asked).toHaveLength(3);
    for (const name of ["..", "%2e%2e", "../other/a.ics", "gone.ics"])
      await expect(use({ action: "remove", id: id.replace(/\/.*/, `/${name}`) })).rejects.toThrow(
        "no event with that id",
      );
  });

  test.skipIf(missing("chromium"))(
    "the shell and the dashboard ask before an undo or redo that guests may hear of",
    async () => {
      await radicale.makeCalendar("told");
      await radicale.put("told/a.ics", [
        "DTSTART:20390324T090000Z",
        "SUMMARY:Review",
        "ATTENDEE:mailto:bob@example.com",
      ]);
      const chromium = await launchChromium();
      onTestFinished(() => chromium.close());
      const { bot, page, go, press, isTold } = await openPage(chromium, { config: { calendar: radicale.settings } });
      const app = openTestApp(settingsOf(bot.home));
      onTestFinished(() => app.close());
      const tool = app.extensions.tools().find(({ name }) => name === "calendar");
      const run = makeRun({ settings: app.settings, sessionId: undefined });
      async function use(args) {
        const input = tool.input.parse(args);
        await tool.approval(input, run);
        return tool.run(input, run);
      }
      const [id] = idsIn(await use({ action: "list", start: "2039-03-23", end: "2039-03-25" }));
      const [, change] = /undo with id (\d+)/.exec(await use({ action: "change", id, title: "Retro" }));
      const title = async () => /SUMMARY:(\w+)/.exec(await radicale.get("told/a.ics"))[1];

      const refused = { status: 1, stderr: expect.stringMatching(/bob@example.com.*--yes/) };
      expect([await bot.run("undo", change), await title()]).toMatchObject([refused, "Retro"]);
      await bot.run("undo", change, "--yes");
      for (const redo of [["redo"], ["journey", "approve"]])
        expect([await bot.run(...redo, change), await title()]).toMatchObject([refused, "Review"]);

      await go("Learning");
      const [dialog] = await Promise.all([page.waitForEvent("dialog"), press("Redo")]);
      expect([dialog.message(), await title()]).toEqual([expect.stringMatching(/bob@example.com.*again/), "Review"]);
      await dialog.accept();
      await isTold("Retro");
      expect(await title()).toBe("Retro");
    },
  );

  test("free time counts links too, and a calendar that fails is named without its secret", async () => {
    const feed = calendarOf(
      ["UID:a", "DTSTART:20380105T093000Z", "DTEND:20380105T110000Z"],
      ["UID:b", "DTSTART;VALUE=DATE:20380105", "SUMMARY:誕生日", "TRANSP:TRANSPARENT"],
      ["UID:c", "DTSTART:20380105T140000Z", "DURATION:PT1H", "ATTENDEE;PARTSTAT=DECLINED:mailto:Ann@example.com"],
    );
    const bytes = Buffer.from(feed);
    const cut = bytes.indexOf("生") + 1;
    const folded = Buffer.concat([bytes.subarray(0, cut), Buffer.from("\r\n "), bytes.subarray(cut)]);
    const site = await serve(({ url, response }) =>
      url.pathname === "/work" ? response.end(folded) : response.writeHead(404).end(),
    );
    onTestFinished(site.close);
    const { use } = await open("free", {
      links: { work: { secret_url: `${site.url}/work` }, old: { secret_url: `${site.url}/hush` } },
    });
    await radicale.put("free/a.ics", ["DTSTART:20380105T081500Z", "DTEND:20380105T100000Z"]);
    const free = await use({ action: "free", start: "2038-01-05", end: "2038-01-05" });
    expect(timesIn(free)).toEqual(["01-05 12:00-18:00"]);
    expect(free).toMatch(/incomplete.*old could not be read.*404.*all day \| 誕生日/s);
    expect(free).not.toContain("hush");
  });

  test("a wrong password is named as such", async () => {
    const { app, list } = await open("login", { password: "a-wrong-password" });
    await expect(list()).rejects.toThrow("does not accept the login");
    const [finding] = await app.extensions.all.find(({ checks }) => checks?.calendar).checks.calendar();
    expect([finding.ok, String(finding.fix)]).toEqual([false, expect.stringContaining("new app password")]);
  });
});
