import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { grantCovers } from "../../src/access/policy.ts";
import { completeHome, homeAt } from "../../src/config/home.ts";
import { describeProfiles } from "../../src/features/settings/profiles.ts";
import { until } from "../access/world.ts";
import { call, waitForMessage } from "../support/limpet.ts";
import { makeSettings, settingsOf } from "../support/settings.ts";
import { startHousehold, startLamp } from "./support.ts";

const HOUR_MS = 3_600_000;
const LAMP = "mcp_home_HassTurnOn";

function skipAhead(ms) {
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + ms);
  onTestFinished(() => clock.mockRestore());
  return clock;
}

test("an invitation admits one guest within a day, and its maker hears who", async () => {
  const { say, telegram, people, notices, pairing } = await startHousehold();
  const invitation = await say("/invite");
  const [, code] = /https:\/\/t\.me\/\w+\?start=(\w{4}-\w{4})/.exec(invitation);
  await say(`/start ${code}`);
  skipAhead(23 * HOUR_MS);
  expect(await say(`/start ${code}`, telegram.stranger)).toContain("You are now a guest");
  expect(notices.at(-1)).toMatch(/Sid.*has used your invitation/);
  const late = telegram.addPerson("Lee");
  expect([await say(code, late), people.roleOf("telegram", late.id)]).toEqual([undefined, undefined]);

  expect(await say("/invite", telegram.owner, telegram.group)).toContain("in a direct chat");
  expect(await say("/invite", telegram.guest)).toContain("Only an owner");
  expect(pairing.open()).toEqual([]);
});

test("the owner is asked once about each stranger, up to the day's limit, and strangers get nothing", async () => {
  const house = await startHousehold(() => ({ strangers: { questions_per_day: 2 } }));
  const { say, telegram, people, notices, model, posts } = house;
  const [sly, third] = ["`[me](http://a.example)\n\u202e", "Tom"].map(telegram.addPerson);
  await say("chatter", third, telegram.group, false);
  for (const from of [telegram.stranger, telegram.stranger, sly, third]) await say("secret words", from);
  expect(notices).toEqual([
    expect.stringContaining("`Sid`"),
    expect.stringMatching(/^`'\[me\]\(http:\/\/a\.example\)` .*2 today/s),
  ]);
  expect([model.requests, posts.length, notices.join().includes("secret")]).toEqual([[], 2, false]);

  const question = await waitForMessage(telegram, "Sid");
  telegram.press(question, "Let them in");
  await waitForMessage(telegram, "You are now a guest", { chat: telegram.stranger.id });
  await expect.poll(() => question.buttons ?? []).toEqual([]);
  expect(await say("/people admit 2", telegram.stranger)).toContain("Only an owner");
  expect(await say("/people ignore 2")).toContain("stays outside");
  expect(await say("/people admit 9")).toContain("not asked about");
  expect([telegram.stranger, sly].map(({ id }) => people.roleOf("telegram", id))).toEqual(["guest", undefined]);

  skipAhead(25 * HOUR_MS);
  for (const from of [sly, third]) await say("again", from, telegram.group);
  expect(notices.slice(2)).toEqual([expect.stringContaining("`Tom`")]);
});

test("a grant gives one guest one server, in their direct chat, until it is taken away", async () => {
  const lamp = await startLamp();
  const servers = { home: { url: lamp.url }, home_office: { url: lamp.url } };
  const { say, use, telegram, model, posts } = await startHousehold(() => ({ mcp_servers: servers }));
  const { guest } = telegram;
  expect(await use(LAMP, { name: "early" }, guest)).toContain("only for owners");
  expect(await say("/people grant gus terminal")).toContain("cannot be granted");
  expect(await say("/people grant gus mcp_hom_*")).toContain("No tool matches");
  expect(await use("people", { action: "grant", who: "Gus", tool: "mcp_home_*" })).toContain("Done");
  expect(await say("/people")).toMatch(/Gus.*guest.*mcp_home_\*/);

  expect(await use("tool_search", { query: "device" }, guest)).toContain(LAMP);
  for (const name of ["lamp", "fan"]) expect(await use(LAMP, { name }, guest)).toContain(`${name} is on`);
  expect(await use("mcp_home_office_HassTurnOn", { name: "desk" }, guest)).toContain("only for owners");
  expect(await use(LAMP, { name: "group" }, guest, telegram.group)).toMatch(/^Error/);

  const asked = model.requests.length;
  model.script({ ...call(LAMP, { name: "late" }), hang: true });
  const turn = say("Once more", guest);
  await until(() => model.requests.length > asked);
  expect(await say("/people revoke Gus mcp_home_*")).toContain("Done");
  expect(await turn).toContain("Stopped");
  expect(await use(LAMP, { name: "after" }, guest)).toContain("only for owners");
  expect(lamp.switched).toEqual([{ name: "lamp" }, { name: "fan" }]);
  expect(posts.filter(({ kind }) => kind === "approval")).toHaveLength(1);
});

test("no grant reaches commands, files, settings, mail or the browser", async () => {
  const wanted = ["terminal", "process", "read_file", "write_file", "settings", "people", "browser", "send_message"];
  const { use, telegram, extensions } = await startHousehold(({ guest }) => ({
    people: { gus: [`telegram:${guest.id}`] },
    grants: { gus: ["*", "mail", ...wanted] },
    mail: { address: "ann@example.com", imap: "127.0.0.1:1", smtp: "127.0.0.1:1" },
  }));
  expect(extensions.tools().flatMap(({ name, grantable }) => (grantable ? name : []))).toEqual(["mixture_of_agents"]);
  for (const name of ["mail", ...wanted]) expect(await use(name, {}, telegram.guest)).toContain("only for owners");
  expect(grantCovers("mcp_*", { name: LAMP, group: "mcp_home_*" })).toBe(true);
  expect(() => makeSettings({ grants: { nobody: ["mcp_home_*"] } })).toThrow(/grants\.nobody must be an account/);
});

test("removing someone takes their grants too, can be undone, and never locks the owner out", async () => {
  const house = await startHousehold(({ guest }) => ({ grants: { [`telegram:${guest.id}`]: ["mcp_home_*"] } }));
  const { say, use, telegram, settings, notices, pairing } = house;
  const before = settings.sources.yaml;
  expect(await say("/people remove Ann")).toContain("cannot remove yourself");
  expect(await say("/people remove Nobody")).toContain("No owner or guest");
  await say("/help", { ...telegram.guest, name: "Ann" });
  expect(await say("/people remove Ann")).toContain("more than one person");
  expect(await say(`/people remove telegram:${telegram.guest.id}`)).toContain("Done");
  expect([await say("hello", telegram.guest), settings.config.grants, notices]).toEqual([undefined, {}, []]);
  await use("settings", { action: "undo" });
  expect(settings.sources.yaml).toBe(before);

  await say(pairing.invite("owner").code, telegram.stranger);
  await say("/link", telegram.stranger);
  expect(await use("people", { action: "remove", who: "Sid" })).toContain("Done");
  expect([settings.config.channels.telegram.owners, pairing.open()]).toEqual([[telegram.owner.id], []]);
});

test("the main assistant lists and changes profiles, and a profile cannot", async () => {
  const { use, home, settings } = await startHousehold();
  const work = homeAt(join(home.profiles, "work"));
  completeHome(work);
  expect(await use("settings", { action: "list_profiles" })).toMatch(/default \(you\).*telegram\nwork: .*none/);
  await use("settings", { action: "write", profile: "work", file: "SOUL.md", content: "Be brief." });
  await use("settings", { action: "set", profile: "work", key: "limits.usd_per_day", value: 3 });
  expect(readFileSync(join(work.workspace, "SOUL.md"), "utf8")).toBe("Be brief.");
  expect([settingsOf(work), settings].map(({ config }) => config.limits.usd_per_day)).toEqual([3, 10]);
  await use("settings", { action: "undo" });
  expect(settingsOf(work).config.limits.usd_per_day).toBe(10);
  expect(await use("settings", { action: "get", profile: ".." })).toContain("There are: default, work");
  expect(() => describeProfiles(settingsOf(work))).toThrow("Only the main one");
});

test("a new time zone names the jobs that keep the old one, and a button moves them", async () => {
  const { say, use, telegram, settings, jobs, notices } = await startHousehold(() => ({ timezone: "Europe/Berlin" }));
  const daily = { schedule: "0 8 * * *", reminder: "Up" };
  jobs.create({ ...daily, name: "pills" });
  jobs.create({ ...daily, name: "market", timezone: "America/New_York" });
  const { nextRunMs } = jobs.create({ name: "dentist", schedule: "2099-01-01T09:00", reminder: "Go" }).job;
  await say("/timezone Europe/Berlin", telegram.guest);
  await use("cronjob", { ...daily, action: "create", name: "gym" }, telegram.guest);

  settings.change([[["timezone"], "Asia/Tokyo"]]);
  settings.change([[["log_level"], "warn"]]);
  expect(notices).toEqual([expect.stringMatching(/Europe\/Berlin: pills\n/)]);
  expect(await say("/cron move Europe/Berlin", telegram.guest)).toContain("An owner can");
  telegram.press(await waitForMessage(telegram, "pills"), "Move them");
  await waitForMessage(telegram, "now go by the clock in Asia/Tokyo: pills");
  expect(new Date(jobs.require("pills").nextRunMs).getUTCHours()).toBe(23);
  expect(jobs.require("dentist").nextRunMs).toBe(nextRunMs);
  expect(["market", `gym (telegram:${telegram.guest.id})`].map((name) => jobs.require(name).spec.timezone)).toEqual([
    "America/New_York",
    "Europe/Berlin",
  ]);
});
