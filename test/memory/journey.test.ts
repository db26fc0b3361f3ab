import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diffOf } from "../../src/store/journey.ts";
import { readableDiff } from "../../src/store/journey-edits.ts";
import { setUp } from "./support.ts";

const soul = (before, after) => ({
  audience: "private",
  kind: "settings",
  subject: "soul",
  summary: "Edited",
  edits: [{ path: "workspace/SOUL.md", before, after }],
});

test("an undo keeps later edits to other lines, and refuses one to the same line", () => {
  const { store, write, read } = setUp();
  write("a\nb\nc\nd\n", "SOUL.md");
  const { id, edits } = store.journey.apply(soul("a\nb\nc\nd\n", "a\nB\nc\nd\n"));
  expect(diffOf(edits)).toBe("--- workspace/SOUL.md\n+++ workspace/SOUL.md\n@@ -1,4 +1,4 @@\n a\n-b\n+B\n c\n d\n");
  write("a\nmine\nc\nd\n", "SOUL.md");
  expect(() => store.journey.undo(id)).toThrow(/SOUL.md has been changed in the same place since/);
  write("a\nB\nc\nD\n", "SOUL.md");
  store.journey.undo(id);
  expect(read("SOUL.md")).toBe("a\nb\nc\nD\n");
  expect(() => store.journey.undo(id)).toThrow("is undone, not applied");
});

test("a diff for a person holds no secret of an earlier config.yaml, and spells out what is invisible", () => {
  const before = "model:\n  api_key: a-forgotten-key\n";
  const diff = readableDiff([
    { path: "config.yaml", before, after: `${before}timezone: UTC\n` },
    { path: "workspace/SOUL.md", before: "", after: "Be kind.\u202e\n" },
  ]);
  expect(diff).toContain("+timezone: UTC");
  expect(diff).not.toContain("a-forgotten-key");
  expect(diff).toContain("+Be kind.<U+202E>");
});

test("a pending change edits nothing until approved, and its undo removes the folder it made", () => {
  const { store, settings } = setUp();
  const edits = [{ path: "workspace/skills/tea/SKILL.md", before: null, after: "Brew." }];
  const propose = () =>
    store.journey.record({
      audience: "private",
      kind: "sample",
      subject: "tea",
      summary: "New",
      status: "pending",
      edits,
    });
  const [rejected, approved] = [propose(), propose()];
  store.journey.reject(rejected.id);
  expect(() => store.journey.approve(rejected.id)).toThrow("is rejected");
  expect(readdirSync(settings.home.ownSkills)).toEqual([]);
  store.journey.approve(approved.id);
  expect(existsSync(join(settings.home.ownSkills, "tea/SKILL.md"))).toBe(true);
  store.journey.undo(approved.id);
  expect(readdirSync(settings.home.ownSkills)).toEqual([]);
});

test("a change that cannot be made in full touches no file and is not recorded", () => {
  const { store, read } = setUp();
  const change = soul("not what it holds\n", "new\n");
  change.edits.unshift({ path: "workspace/MEMORY.md", before: "", after: "x" });
  expect(() => store.journey.apply(change)).toThrow(/Nothing was changed/);
  expect([read(), store.journey.list()]).toEqual(["", []]);
});

test("the list is filtered and paged, newest first", () => {
  const { journey } = setUp().store;
  for (const kind of ["a", "b", "a", "a"])
    journey.record({ audience: "private", kind, subject: "s", summary: "x", edits: [] });
  const ids = (filter) => journey.list(filter).map(({ id }) => id);
  expect([ids({ kind: "a", limit: 2 }), ids({ kind: "a", beforeId: 3 })]).toEqual([[4, 3], [1]]);
});
