import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { specOf } from "../../src/agent/catalog.ts";
import { Page } from "../../src/features/memory/page.ts";
import { memoryTool } from "../../src/features/memory/tool.ts";
import { makeRun } from "../support/settings.ts";
import { GUEST, setUp } from "./support.ts";

const entriesOf = (text) => new Page(text).entries.map(({ markdown }) => markdown);
const small = { memory: { memory_char_limit: 60, user_char_limit: 60 } };

describe("entries", () => {
  test("are list items and paragraphs, with what belongs to them", () => {
    const code = "```sh\n# not a heading\n\n- not an item\n```";
    const text = `# Notes\n<!-- keep\nshort -->\n- one\n  - nested\n\n  more\n* two\nlazy\n1. three\n\nA paragraph\nof two lines.\n§\nNext.\n\n---\n${code}\n`;
    const expected = [
      "- one\n  - nested\n\n  more",
      "* two\nlazy",
      "1. three",
      "A paragraph\nof two lines.",
      "Next.",
      code,
    ];
    expect(entriesOf(text)).toEqual(expected);
    expect(new Page(text).text).toBe(text);
  });

  test("an add keeps all the text around it, and a remove gives the file back", () => {
    const line = fc.constantFrom("", " ", "# H", "- a", "  b", "1. c", "text", "```", "<!--", "-->", "§", "\t");
    fc.assert(
      fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
        const text = lines.join("\n");
        const page = new Page(text);
        page.append("- fresh");
        expect(page.text.replace(/\s+/g, "")).toBe(`${text}-fresh`.replace(/\s+/g, ""));
        const again = new Page(page.text);
        again.remove(again.twins({ markdown: "fresh" })[0]);
        expect(again.text.trim()).toBe(text.trim());
      }),
      { seed: 6, numRuns: 1000 },
    );
  });

  test("content that looks like Markdown stays one entry", () => {
    const { add, read } = setUp();
    add("Steps:\n\n# first\n- second\r\n```\n<!-- third");
    add("- Likes tea");
    expect(entriesOf(read())).toEqual(["- Steps:\n  # first\n  - second\n  ```\n  <!-- third", "- Likes tea"]);
  });
});

describe("a full memory", () => {
  test("1,000 adds all succeed, stay within the limit and can all be found", async () => {
    const { add, read, find } = setUp();
    add("Born in Lyon", { pin: true });
    const fact = (n) => `Locker ${n} at the depot holds the spare parts for the pump`;
    for (let n = 0; n < 1000; n++) {
      expect(add(fact(n))).toMatch(/^Saved: /);
      expect(read().length).toBeLessThanOrEqual(2200);
    }
    expect(read()).toMatch(/^- Born in Lyon \(pinned\)\n.*Locker 999 /s);
    for (let n = 0; n < 1000; n++) expect((await find(`locker ${n}`))[0]).toBe(fact(n));
  });

  test("at 2,150 of 2,200 an add of 200 says what moved; a failed replace lists the entries, three times at most", () => {
    const { call, write, read } = setUp();
    write(Array.from({ length: 10 }, (_, n) => `- fact ${n} ${"x".repeat(205)}\n`).join(""));
    expect(read()).toHaveLength(2150);
    const run = makeRun();
    expect(call({ action: "add", content: "y".repeat(200) }, run)).toMatch(/moved to the archive.*\n- fact 0 x+…$/);
    const replace = () => call({ action: "replace", old_text: "nothing", content: "z" }, run);
    for (let n = 0; n < 3; n++) expect(replace).toThrow(/No entry.*- fact 1 .*- fact 9 /s);
    expect(replace).toThrow(/Stop editing/);
    expect(call({ action: "add", content: "still works" }, run)).toMatch(/^Saved/);
  });

  test("counts characters, not bytes or UTF-16 units", () => {
    const { add, read } = setUp(small);
    add("😀".repeat(57));
    expect([...read()]).toHaveLength(60);
  });

  test("an entry that cannot fit goes to the archive, and moves no other", async () => {
    const { add, read, hits, store } = setUp(small);
    add("The user's name is Ann", { target: "user" });
    add("Likes tea", { target: "user" });
    expect(add("Grows seventeen kinds of rhubarb", { target: "user" })).toMatch(/^Saved in the archive/);
    expect(read("USER.md")).toBe("- The user's name is Ann (pinned)\n- Likes tea\n");
    expect(await hits("rhubarb")).toMatchObject([{ kind: "archive", source: "USER.md" }]);
    store.journey.undo(store.journey.list()[0].id);
    expect(await hits("rhubarb")).toEqual([]);
  });

  test("an archived entry can be replaced, removed or brought back", async () => {
    const { add, call, hits, read } = setUp(small);
    for (const fact of ["Car is a red Fiat", "Bike is green", "Boat is blue", "x".repeat(50)]) add(fact);
    call({ action: "remove", old_text: "bike" });
    call({ action: "replace", old_text: "fiat", content: "Car is a Saab" });
    add("Boat is blue");
    expect(read()).toBe("- Car is a Saab\n- Boat is blue\n");
    expect(await hits("bike fiat boat")).toMatchObject([{ kind: "memory", text: "Boat is blue" }]);
  });

  test("says once when enough has been archived to consolidate", () => {
    const { add, memory } = setUp(small);
    for (let n = 0; n < 20; n++) add(`${n}`.padEnd(40, "x"));
    expect(memory.takeNewlyArchived("private")).toEqual([]);
    add("y".repeat(40));
    expect(memory.takeNewlyArchived("private")).toHaveLength(20);
    expect(memory.takeNewlyArchived("private")).toEqual([]);
  });
});

describe("changes", () => {
  test("a duplicate is not added, but may be pinned", () => {
    const { add, read, store } = setUp();
    add("Likes green tea.");
    expect(add("likes  GREEN tea")).toBe("That is already saved.");
    expect(store.journey.list()).toHaveLength(1);
    add("Likes green tea", { pin: true });
    expect(read()).toBe("- Likes green tea. (pinned)\n");
  });

  test("replace keeps the entry's place and pin, and refuses text that fits several", () => {
    const { call, write, read } = setUp();
    write("# Home\n- Lives in Oslo (pinned)\n\n# Work\n- Works in Oslo\n");
    expect(() => call({ action: "replace", old_text: "oslo", content: "x" })).toThrow(/2 entries/);
    expect(() => call({ action: "replace", old_text: "oslo" })).toThrow("replace needs content.");
    call({ action: "replace", old_text: "Lives in", content: "Lives in Bergen" });
    expect(read()).toBe("# Home\n- Lives in Bergen (pinned)\n\n# Work\n- Works in Oslo\n");
  });

  test("only those of background runs and after outside text are announced", () => {
    const { call } = setUp();
    const outside = { read: ["outside"] };
    const runs = [makeRun(), makeRun({ kind: "review" }), makeRun(outside), makeRun({ ...outside, origin: GUEST })];
    for (const [n, run] of runs.entries()) call({ action: "add", content: `fact ${n}` }, run);
    expect(runs.map((run) => run.announced)).toEqual([
      [],
      ["Memory: Saved: fact 1 (/memory undo 2)"],
      [expect.stringContaining("Save: fact 2\n`/memory confirm 3`")],
      [],
    ]);
  });

  test("an undo keeps what was saved since, and refuses once its entry has changed", async () => {
    const { add, call, read, find, store } = setUp();
    for (const fact of ["alpha", "beta", "gamma"]) add(fact);
    call({ action: "replace", old_text: "alpha", content: "delta" });
    store.journey.undo(2);
    expect(() => store.journey.undo(1)).toThrow(/"alpha" has been changed or removed since/);
    store.journey.undo(4);
    expect(read()).toBe("- alpha\n- gamma\n");
    expect(await find("beta delta")).toEqual([]);
  });

  test("undoing an add brings back what it moved to the archive", () => {
    const { add, read, store, memory } = setUp(small);
    for (const fact of ["a".repeat(25), "b".repeat(25)]) add(fact);
    const before = read();
    add("c".repeat(25));
    store.journey.undo(3);
    expect(read()).toBe(before);
    expect(memory.passages.archived("private")).toEqual([]);
  });

  test("a guest's memory is a file of their own, out of the tools' folder", () => {
    const { call, add, memory, settings } = setUp();
    add("The safe code is 4711");
    const run = makeRun({ origin: { ...GUEST, audience: "guest:x:../../files/a" } });
    call({ action: "add", content: "Likes jazz" }, run);
    expect(() => call({ action: "remove", old_text: "safe" }, run)).toThrow(/It has:\n- Likes jazz$/);
    expect(memory.lines("private", "memory")).toEqual(["- The safe code is 4711"]);
    expect(readdirSync(join(settings.home.workspace, "memories"))).toEqual([
      expect.stringMatching(/^guest-x-files-a-/),
    ]);
  });

  test("the tool's description and schema stay small", () => {
    expect(JSON.stringify(specOf(memoryTool(setUp().memory))).length).toBeLessThan(700);
  });
});

describe("edits by a person", () => {
  test("a file over its limit is bounded in the prompt, whole on disk, and searchable", async () => {
    const { write, read, add, memory, find } = setUp(small);
    const text = "# Family\n- Mother is Ida (pinned)\n\n# Food\n- Hates liquorice in every form\n- Likes tea\n";
    write(text);
    const shown = ["# Family", "- Mother is Ida (pinned)", "# Food", "- Likes tea", expect.stringContaining("More")];
    expect(memory.lines("private", "memory")).toEqual(shown);
    expect(await find("liquorice")).toEqual(["Hates liquorice in every form"]);
    add("Likes figs");
    expect(read()).toBe(`${text}- Likes figs\n`);
    expect(memory.lines("private", "memory")).toContain("- Likes figs");
    write("x".repeat(100));
    expect(memory.lines("private", "memory")[0]).toBe(`${"x".repeat(60)}…`);
  });

  test("what a sync removes is recorded once, and comes back beside what it added", async () => {
    const { add, write, read, memory, store, find } = setUp();
    for (const fact of ["alpha", "beta"]) add(fact);
    write("\uFEFF- alpha\r\n- gamma\r\n");
    memory.noticeEdits();
    memory.noticeEdits();
    expect(store.journey.list().map(({ summary }) => String(summary))).toEqual([
      "An edit removed or reworded 1 entry",
      "Saved: beta",
      "Saved: alpha",
    ]);
    expect(await find("beta gamma")).toEqual(["gamma"]);
    store.journey.undo(3);
    expect(read()).toBe("\uFEFF- alpha\r\n- beta\r\n- gamma\r\n");
  });

  test("a deleted file comes back as it was, over its limit or not", () => {
    const { write, read, memory, store, settings } = setUp(small);
    const text = `# Notes\n\n${"Long. ".repeat(30)}End.\n`;
    write(text);
    memory.noticeEdits();
    rmSync(settings.home.workspace, { recursive: true });
    mkdirSync(settings.home.workspace);
    memory.noticeEdits();
    store.journey.undo(1);
    expect(read()).toBe(text);
  });

  test("a file that is not UTF-8 stops no turn, and is never overwritten", () => {
    const { add, write, memory } = setUp();
    add("alpha");
    write(Buffer.from("- caf\xe9\n", "latin1"));
    expect(memory.lines("private", "memory")).toEqual(["- alpha", expect.stringContaining("not UTF-8")]);
    expect(() => add("beta")).toThrow(/MEMORY.md is not UTF-8/);
  });
});

describe("files as people write them", () => {
  test("properties, underlined headings and pins in other places stay when the file is full", () => {
    const { add, read, write } = setUp({ memory: { memory_char_limit: 160 } });
    const kept =
      "---\ntags:\n  - memory\n---\nFamily\n======\n\n* Mum is Ida (pinned).\n* Dad (pinned)\n    * golf\n\n";
    write(`${kept}~~~\nx\n\ny\n~~~\n`);
    add("z".repeat(60));
    expect(read()).toBe(`${kept}- ${"z".repeat(60)}\n`);
  });

  test("the user's name stays, though nobody pinned it", () => {
    const { add, read, write } = setUp(small);
    write("- **Name:** Ada\n- **Timezone:** Oslo\n", "USER.md");
    add("z".repeat(30), { target: "user" });
    expect(read("USER.md")).toBe(`- **Name:** Ada\n- ${"z".repeat(30)}\n`);
  });

  test("a number at an entry's start is part of it, in the archive too", async () => {
    const { add, call, read, find } = setUp(small);
    for (const content of ["3. Mai: Zahnarzt", "10. Mai: Zahnarzt", "- 10. Mai: Zahnarzt"]) add(content);
    expect(read()).toBe("- 3. Mai: Zahnarzt\n- 10. Mai: Zahnarzt\n");
    add("z".repeat(55));
    call({ action: "remove", old_text: "3. Mai" });
    expect(await find("Zahnarzt")).toEqual(["10. Mai: Zahnarzt"]);
  });
});
