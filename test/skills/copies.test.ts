import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { proposeInstall } from "../../src/features/skills/chat-install.ts";
import { inspect, install } from "../../src/features/skills/install.ts";
import { scratch } from "../support/system.ts";
import { makeSkills, putSkill, skillText } from "./support.ts";

const V1 = skillText("xlsx", "Sheets.", "Open it.\nRead it.\nSum it.\nChart it.\nCheck it.\nSave it.");
const V2 = V1.replace("Open it.", "Unzip it.");
const CLASHING = V1.replace("Save it.", "Export it.");
const mine = (text) => text.replace("Save it.", "Save it twice.");

async function withCopy({ isApproved = true } = {}) {
  const world = makeSkills();
  const { skills, store, manage, view, home } = world;
  const source = scratch();
  const update = async (files) => install(skills, await inspect(skills, putSkill(source, "xlsx", files)));
  await update(V1);
  manage({ action: "patch", name: "xlsx", old_text: "Save it.", new_text: "Save it twice." });
  const waiting = () => skills.versions.pending().map(({ id }) => id);
  if (isApproved) store.journey.approve(waiting()[0]);
  const copy = (path = "SKILL.md") => {
    view({ name: "xlsx" });
    return readFileSync(join(home.ownSkills, "xlsx", path), "utf8");
  };
  return { ...world, source, update, waiting, copy };
}

test("an update reaches the copy, which keeps its own change, and an undo of that holds", async () => {
  const { skills, update, copy, view, notices } = await withCopy();
  await update({ "SKILL.md": V2, "sum.py": "print(2)" });
  expect(view({ name: "xlsx" })).toMatch(/Unzip it.*Save it twice/s);
  expect(copy("sum.py")).toBe("print(2)");
  expect(notices).toEqual([expect.stringContaining("keeping your changes")]);
  skills.versions.undo("xlsx");
  expect(copy()).toBe(mine(V1));
  await update(V2.replace("Read", "Scan"));
  expect(copy()).toBe(mine(V2.replace("Read", "Scan")));
});

test("an update that is approved in a chat reaches the copy at once, and leaves it when undone", async () => {
  const { skills, store, source, waiting, copy, notices } = await withCopy();
  await proposeInstall(skills, putSkill(source, "xlsx", V2), new AbortController().signal);
  const { id } = store.journey.approve(waiting()[0]);
  expect([notices.length, copy()]).toEqual([1, mine(V2)]);
  store.journey.undo(id);
  expect(copy()).toBe(mine(V1));
});

test("a copy that is approved after an update gets that update", async () => {
  const { store, update, waiting, copy } = await withCopy({ isApproved: false });
  await update(V2);
  store.journey.approve(waiting()[0]);
  expect(copy()).toBe(mine(V2));
});

test.each([
  ["approve", CLASHING],
  ["reject", mine(V1)],
])("a clash is told once, and the owner can %s the original", async (verb, text) => {
  const { store, update, waiting, copy, notices } = await withCopy();
  await update(CLASHING);
  expect([copy(), copy()]).toEqual([mine(V1), mine(V1)]);
  const { id } = store.journey[verb](waiting()[0]);
  expect([copy(), waiting()]).toEqual([text, []]);
  expect(notices).toEqual([expect.stringContaining(`/skills approve ${id} or keep your copy`)]);
});

test("a locked copy waits, for the latest update alone", async () => {
  const { skills, store, update, waiting, copy } = await withCopy();
  skills.setLocked("xlsx", true);
  for (const text of [CLASHING, V2]) {
    await update(text);
    expect([copy(), waiting().length]).toEqual([mine(V1), 1]);
  }
  store.journey.approve(waiting()[0]);
  expect(copy()).toBe(mine(V2));
});

test("an edit to the original that nobody approved stays out of the copy", async () => {
  const { home, copy } = await withCopy();
  putSkill(home.installedSkills, "xlsx", V2);
  expect(copy()).toBe(mine(V1));
});

test("a copy of unknown descent is not asked about when an upgrade has only rewritten the bundled files", () => {
  const { skills, home, notices } = makeSkills();
  putSkill(home.ownSkills, "research");
  const [[copy, original]] = skills.loader.copies("research");
  // No call sets a file's change time back.
  vi.spyOn(skills.loader, "copies").mockReturnValue([[{ ...copy, changedMs: 1 }, original]]);
  skills.copies.catchUp();
  expect([notices, skills.versions.pending()]).toEqual([[], []]);
});

test("a copy of unknown descent is asked about once its original is the newer, by the next prompt", async () => {
  const { home, index, notices } = makeSkills();
  putSkill(home.ownSkills, "xlsx", mine(V1));
  putSkill(home.ownSkills, "research");
  // File times move in ticks.
  await setTimeout(25);
  putSkill(home.installedSkills, "xlsx", V2);
  index();
  expect(notices).toEqual([expect.stringMatching(/xlsx.*cannot be merged/)]);
});
