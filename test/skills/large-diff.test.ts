import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editFiles, readableDiff } from "../../src/store/journey-edits.ts";
import { scratch } from "../support/system.ts";

const rows = Array.from({ length: 10_000 }, (_, n) => `| row ${n} | value |\n`);
const table = (lines, title = "# Table") => `${title}\n${lines.join("")}The end`;
const edit = { path: "SKILL.md", before: table(rows), after: table(rows.toReversed()) };

test("a table that was sorted anew is shown as replaced, without comparing each line with each", () => {
  const [, , range, ...lines] = readableDiff([edit]).split("\n");
  expect(range).toBe("@@ -2,10000 +2,10000 @@");
  expect(lines).toEqual([...rows.map((row) => `-${row.trim()}`), ...rows.toReversed().map((row) => `+${row.trim()}`)]);
});

test("such a change still keeps a later edit of another line", () => {
  const root = scratch();
  writeFileSync(join(root, edit.path), table(rows, "# Prices"));
  editFiles(root, [edit]);
  expect(readFileSync(join(root, edit.path), "utf8")).toBe(table(rows.toReversed(), "# Prices"));
});
