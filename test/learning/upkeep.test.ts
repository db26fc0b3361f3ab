import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "../../src/base/duration.ts";
import { Learning } from "../../src/features/learning/learning.ts";
import { propose } from "../../src/features/skills/propose.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { GUEST, putSkill, skillText } from "../skills/support.ts";
import { call, lastText } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

async function start(script = []) {
  const model = await startModel(script);
  const app = openTestApp(makeSettings({ model: model.settings, timezone: "Asia/Tokyo" }));
  const controller = new AbortController();
  onTestFinished(async () => {
    controller.abort();
    await Promise.all([app.close(), model.close()]);
  });
  const learning = new Learning({ ...app, signal: controller.signal });
  const startMs = Date.now();
  const { sessions } = app.store;
  return {
    ...{ ...app, model, learning },
    onDay: (day) => learning.keepUp(startMs + day * DAY_MS),
    talk(day, said, origin = TERMINAL_ORIGIN) {
      const id = sessions.create("chat", origin);
      sessions.append(id, { type: "user", text: said, said }, startMs + day * DAY_MS);
      return id;
    },
    learn(name, body) {
      const author = { sessionId: "s", audience: "private", reason: "", outside: false };
      propose(app.skills, { action: "create", name, content: skillText(name, name, body) }, author);
    },
  };
}

test("an idle home calls no model and archives nothing", async () => {
  const { onDay, model, learn, skills } = await start();
  learn("tea", "Steep the leaves.");
  await expect.poll(() => Date.now() - 100 > skills.require("tea", "private").changedMs).toBe(true);
  for (const day of [1, 2, 8, 15, 200]) await onDay(day);
  expect(model.requests).toEqual([]);
  expect(skills.loader.find("tea", "private")).toBeDefined();
});

test("each finished day is summarised once, without guests, and the weekly look learns from the summaries", async () => {
  const content = skillText("backup", "Back up photos.", "Run rsync.");
  const script = ["- Backed up photos", call("skill_manage", { action: "create", name: "backup", content }), "Done."];
  const { onDay, talk, model, memory, skills, store, notices } = await start(script);
  await onDay(0);
  store.sessions.noteRead(talk(0, "Back up my photos with rsync. ".repeat(30)), "outside");
  talk(0, "A guest's secret", GUEST);
  talk(1, "Photos again");
  await onDay(0);
  expect(model.requests).toEqual([]);
  for (const day of [1, 1, 2, 3]) await onDay(day);
  expect(model.requests).toHaveLength(1);
  expect(lastText(model.requests[0])).not.toMatch(/guest's secret|again/);
  expect(memory.passages.archived("private").map(({ text }) => text.slice(11))).toEqual([
    "User: Photos again",
    "- Backed up photos",
  ]);

  for (const day of [7, 14, 21]) await onDay(day);
  expect(model.requests).toHaveLength(3);
  expect(lastText(model.requests[1])).toMatch(/Backed up photos[\s\S]*Photos again/);
  expect(skills.versions.pending().map(({ subject, reason }) => `${subject}: ${reason}`)).toEqual([
    "backup: The weekly look at recent work",
  ]);
  expect(notices).toEqual([expect.stringContaining("you did not write")]);
});

test("the curator merges learned skills, archives stale ones, and leaves locked and written ones alone", async () => {
  const merge = call("skill_manage", {
    action: "patch",
    name: "tea",
    old_text: "leaves.",
    new_text: "leaves. Warm the pot first.",
  });
  const { onDay, talk, learn, model, skills, settings, notices, jobs } = await start([
    merge,
    call("skill_manage", { action: "delete", name: "pot" }),
    "Done.",
  ]);
  const exists = (name) => existsSync(join(settings.home.ownSkills, name));
  await onDay(-1);
  learn("tea", "Steep the leaves.");
  learn("pot", "Warm the pot first.");
  learn("coffee", "Grind some beans.");
  learn("bins", "Put out the green one.");
  jobs.create({ schedule: "0 9 * * *", prompt: "Which bin?", skills: ["bins"] });
  skills.setLocked("coffee", true);
  putSkill(settings.home.ownSkills, "mine");
  await onDay(5);
  expect(model.requests).toEqual([]);
  for (const day of [6, 13]) await onDay(day);
  expect(model.requests).toHaveLength(3);
  expect(lastText(model.requests[0]).match(/^- \w+(?= \(used)/gm)).toEqual(["- pot", "- tea"]);
  expect(notices).toEqual([
    expect.stringContaining("Updated the skill tea"),
    expect.stringContaining("Archived the skill pot"),
  ]);

  talk(99, "Hello");
  await onDay(100);
  expect(["tea", "pot", "coffee", "mine", "bins"].filter(exists)).toEqual(["coffee", "mine", "bins"]);
  expect(model.requests).toHaveLength(3);
  skills.versions.undo("tea");
  expect(skills.instructions(skills.require("tea", "private"))).toContain("Steep the leaves. Warm the pot first.");
});

test("a memory that keeps overflowing is consolidated", async () => {
  const pin = call("memory", { action: "add", target: "memory", content: "Allergic to nuts", pin: true });
  const { learning, memory, model, talk, store } = await start([pin, "Done."]);
  const request = { audience: "private", target: "memory" };
  memory.add(request, "Allergic to nuts");
  for (let n = 0; n < 40; n++) memory.add(request, `Fact ${n}: ${"word ".repeat(40)}`);
  const outcome = { end: "answered", sessionId: talk(0, "Hi"), calls: [{ name: "memory", detail: "", status: "ok" }] };
  learning.turnEnded({ outcome, origin: TERMINAL_ORIGIN, said: "Hi" }, async () => {});
  await expect.poll(() => model.requests.length).toBe(2);
  expect(lastText(model.requests[0])).toContain("Allergic to nuts");
  expect(memory.view("private").flatMap(({ entries }) => entries)).toContainEqual(
    expect.objectContaining({ text: "Allergic to nuts", pinned: true }),
  );
  expect(String(store.journey.list()[0].reason)).toBe("Memory was consolidated");
});
