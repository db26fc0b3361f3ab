import fc from "fast-check";
import { expect, test } from "vitest";
import { fromArchived, labelOf } from "../../src/features/memory/entries.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun } from "../support/settings.ts";
import { setUp } from "./support.ts";

const TWINS = "# Anna\n- Allergic to nuts\n- Birthday 3 May\n\n# Ben\n- Allergic to nuts\n- Plays cello\n";
const FILE = { audience: "private", target: "memory" };

function start(text, limit = 2200, env = {}) {
  const app = setUp({ memory: { memory_char_limit: limit } }, { env });
  app.write(text);
  const entries = () => app.memory.view("private")[0].entries;
  return {
    ...app,
    entries,
    journey: app.store.journey,
    edit: (index, words, pin = undefined) =>
      app.memory.replace({ ...FILE, pin }, entries()[index], words ?? app.settings.secrets.mask(entries()[index].text)),
    archive: () =>
      app.memory.passages
        .archived("private", undefined, -1)
        .map(({ id, text }) => ({ id, label: labelOf(fromArchived(text)) })),
  };
}

test.each([{ heading: "ben" }, { old_text: "Ben: Allergic to nuts" }, { old_text: "# Ben\n- Allergic" }])(
  "the tool tells twins apart by %j",
  (naming) => {
    const { call, read, add } = start(TWINS);
    expect(() => call({ action: "remove", old_text: "Allergic to nuts" })).toThrow(
      /- Anna: Allergic.*\n- Ben: Allergic/,
    );
    call({ action: "remove", old_text: "nuts", ...naming });
    expect(read()).toBe(TWINS.replace("# Ben\n- Allergic to nuts", "# Ben"));
    expect(add("Plays cello")).toBe("That is already saved under the heading Ben.");
    add("Plays cello", { heading: "Anna" });
    expect(read()).toBe("# Anna\n- Allergic to nuts\n- Birthday 3 May\n- Plays cello\n\n# Ben\n- Plays cello\n");
  },
);

test("a change that waited applies to its own twin, and is undone in place", () => {
  const { call, read, journey } = start(TWINS);
  const run = makeRun({ read: ["outside"] });
  call({ action: "replace", heading: "Ben", old_text: "nuts", content: "Birthday 3 May" }, run);
  expect(run.announced[0]).toContain("Ben: Allergic to nuts");
  journey.approve(1);
  expect(read()).toBe(TWINS.replace("# Ben\n- Allergic to nuts", "# Ben\n- Birthday 3 May"));
  journey.undo(1);
  expect(read()).toBe(TWINS);
});

test("an undo puts an entry back where it was, with what it pushed out, and can be taken back", () => {
  const { call, add, read, journey, archive } = start(TWINS, TWINS.length + 10);
  call({ action: "remove", heading: "Anna", old_text: "nuts" });
  add("Tall");
  journey.undo(1);
  expect(read()).toBe(`${TWINS}- Tall\n`);
  add("A wrong fact that is rather long");
  expect(archive().map(({ label }) => label)).toEqual(["Anna: Birthday 3 May", "Anna: Allergic to nuts"]);
  call({ action: "remove", old_text: "Tall" });
  const before = read();
  journey.undo(3);
  expect([read(), archive()]).toEqual([TWINS, []]);
  journey.redo(3);
  expect([read(), archive().length]).toEqual([before, 2]);
});

test("a pinned entry is never archived", () => {
  const text = "- One (pinned)\n- Blood type O\n";
  const { edit, add, read, archive } = start(text, text.length + 5);
  for (const change of [
    () => edit(1, undefined, true),
    () => edit(0, "x".repeat(40)),
    () => add("y".repeat(30), { pin: true }),
  ])
    expect(change).toThrow("has no room");
  expect([read(), archive()]).toEqual([text, []]);
});

test("archived twins are restored and removed one by one, from a chat too", async () => {
  const { add, call, read, archive, extensions } = start(TWINS, TWINS.length);
  const chat = (args) =>
    String(
      extensions.all
        .flatMap((each) => each.commands ?? [])
        .find(({ name }) => name === "memory")
        .run({ args, origin: TERMINAL_ORIGIN }),
    );
  add("x".repeat(50));
  call({ action: "remove", old_text: "xxx" });
  expect(chat("archive")).toContain("Ben: Allergic to nuts");
  expect(chat("restore Anna: Allergic")).toContain("Restored");
  expect(chat("forget nuts")).toContain("Removed: Ben: Allergic to nuts");
  expect(read()).toMatch(/^# Anna\n+- Allergic to nuts\n+# Ben\n- Plays cello\n$/);
  chat("undo 4");
  expect(archive()).toHaveLength(2);
  chat("redo 4");
  expect(archive()).toMatchObject([{ label: "Anna: Birthday 3 May" }]);
});

test("forgetting from a chat takes no entry of the other file's archive for the one that was named", () => {
  const { memory, archive, extensions } = start("");
  const { run } = extensions.all.flatMap((each) => each.commands ?? []).find(({ name }) => name === "memory");
  memory.passages.add("archive", { audience: "private", source: "MEMORY.md", text: "Likes tea" });
  memory.passages.add("archive", { audience: "private", source: "USER.md", text: "Likes tea with milk" });
  expect(() => run({ args: "forget tea", origin: TERMINAL_ORIGIN })).toThrow("2 entries hold that text");
  run({ args: "forget likes tea", origin: TERMINAL_ORIGIN });
  expect(archive()).toMatchObject([{ label: "Likes tea with milk" }]);
});

test("an archived entry with a secret is restored by the words that a chat shows", () => {
  const { memory, read, extensions } = start("", 2200, { WIFI: "hunter2-wifi-pass" });
  const { run } = extensions.all.flatMap((each) => each.commands ?? []).find(({ name }) => name === "memory");
  memory.passages.add("archive", { audience: "private", source: "USER.md", text: "Wifi is hunter2-wifi-pass" });
  run({ args: "restore Wifi is [secret:WIFI]", origin: TERMINAL_ORIGIN });
  expect(read("USER.md")).toBe("- Wifi is hunter2-wifi-pass\n");
});

test("an edit keeps a secret, and never lays one bare", () => {
  const { edit, call, read, journey } = start("- Wifi is hunter2-wifi-pass, door is k9x2mq\n", 2200, {
    WIFI: "hunter2-wifi-pass",
    DOOR_PIN: "k9x2mq",
  });
  edit(0, undefined, true);
  call({
    action: "replace",
    old_text: "is [secret:WIFI]",
    content: "Guest wifi: [secret:WIFI], door: [secret:DOOR_PIN]",
  });
  expect(() => edit(0, "a[secret:DOOR_PIN]")).toThrow("in place of the secret");
  expect(() => call({ action: "remove", old_text: "hunter2" })).toThrow("No entry");
  expect(read()).toBe("- Guest wifi: hunter2-wifi-pass, door: k9x2mq (pinned)\n");
  expect(
    journey
      .list()
      .map(({ summary }) => String(summary))
      .join(),
  ).not.toMatch(/hunter2|k9x2mq/);
});

test("an edit or a pin keeps the form of a hand-written file", () => {
  const text = "\n1. Build\n2. Upload\n3. Tell\n\n```py\nif a:\n    b()\n\nc()\n```\n\nA paragraph.\n\n".replaceAll(
    "\n",
    "\r\n",
  );
  const { edit, read } = start(text);
  for (const pin of [true, false]) for (const index of [1, 3, 4]) edit(index, undefined, pin);
  expect(read()).toBe(text);
  edit(1, "Upload to S3");
  edit(3, "```py\nif a:\n    d()\n\nc()\n```");
  edit(4, "Another.");
  expect(read()).toBe(text.replace("Upload", "Upload to S3").replace("b()", "d()").replace("A paragraph", "Another"));
});

test("a file that is not UTF-8 does not hide the other", () => {
  const { memory, add } = start(Buffer.from("- caf\xe9\n", "latin1"));
  add("Likes tea", { target: "user" });
  const [broken, healthy] = memory.view("private");
  expect([String(broken.problem), healthy.entries[0].text]).toEqual([
    expect.stringContaining("not UTF-8"),
    "Likes tea",
  ]);
});

test("edits, pins, overflow and undo never change an entry that was not named", () => {
  const LIMIT = 190;
  const HEADINGS = ["Anna", "Anna › Food", "Ben", "Ben › Food"];
  const words = fc.constantFrom(
    "Allergic to nuts",
    "Vegetarian",
    "Plays cello",
    "Keeps bees on the roof of the old mill",
  );
  const section = fc.uniqueArray(fc.record({ words, form: fc.constantFrom("- $", "* $ (pinned)", "1. $", "\n$\n") }), {
    maxLength: 2,
    selector: (each) => each.words,
  });
  const verb = fc.constantFrom("add", "add", "edit", "pin", "remove", "restore", "forget", "undo", "undo", "redo");
  const steps = fc.array(fc.record({ verb, words, n: fc.nat(50) }), { minLength: 8, maxLength: 16 });
  const { memory, journey, store, write, read, entries, archive } = start("", LIMIT);
  const label = ({ heading, text }) => `${heading}: ${text}`;
  const state = () => ({
    text: read(),
    file: entries(),
    all: [...entries().map(label), ...archive().map((each) => each.label)],
  });
  const seen = new Set();

  function play(sections, moves) {
    const lines = sections.map((items, n) => [
      ["# Anna", "## Food", "# Ben", "## Food"][n],
      ...items.map((item) => item.form.replace("$", item.words)),
    ]);
    write(`${lines.flat().join("\n").trim()}\n`);
    memory.noticeEdits();
    store.db.run("DELETE FROM passages WHERE kind = 'archive'");
    const changes = [];
    for (const { verb, words, n } of moves) {
      const before = state();
      const choose = (list) => list[n % list.length];
      const [entry, archived, heading] = [choose(before.file), choose(archive()), choose(HEADINGS)];
      const earlier = choose(
        changes.filter(({ id }) => journey.get(id).status === (verb === "undo" ? "applied" : "undone")),
      );
      const [named, act] = {
        add: [[`${heading}: ${words}`], () => memory.add({ ...FILE, heading }, words)],
        edit: [entry && [label(entry), `${entry.heading}: ${words}`], () => memory.replace(FILE, entry, words)],
        pin: [entry && [label(entry)], () => memory.replace({ ...FILE, pin: !entry.pinned }, entry, entry.text)],
        remove: [entry && [label(entry)], () => memory.remove(FILE, entry)],
        restore: [archived && [archived.label], () => memory.restore(FILE, archived)],
        forget: [archived && [archived.label], () => memory.remove(FILE, archived)],
        undo: [earlier?.named, () => journey.undo(earlier.id)],
        redo: [earlier?.named, () => journey.redo(earlier.id)],
      }[verb];
      if (!named) continue;
      let result;
      try {
        result = act();
      } catch (error) {
        expect(error.message).toMatch(/no room|changed or removed since/);
        expect(state()).toEqual(before);
        continue;
      }
      const after = state();
      const others = (labels) => labels.filter((each) => !named.includes(each));
      const inBoth = (one, two) =>
        one.file.filter((each) => !named.includes(label(each)) && two.file.some(({ id }) => id === each.id));
      const pinned = ({ file }) => others(file.filter((each) => each.pinned).map(label));
      expect(others(after.all).sort()).toEqual(others(before.all).sort());
      expect(inBoth(after, before)).toEqual(inBoth(before, after));
      expect(pinned(after)).toEqual(pinned(before));
      if (before.text.length <= LIMIT && !earlier) expect(after.text.length).toBeLessThanOrEqual(LIMIT);
      seen.add(verb).add(after.all.length > after.file.length && "overflow");
      const id = result.change?.id ?? result.id;
      if (!id) continue;
      if (result.change) changes.push({ id, named });
      // Every step can be taken back exactly, and made again.
      for (const expected of [before, after]) {
        journey[journey.get(id).status === "applied" ? "undo" : "redo"](id);
        expect([read(), state().all.sort()]).toEqual([expected.text, expected.all.toSorted()]);
      }
    }
  }
  fc.assert(
    fc.property(fc.array(section, { minLength: 4, maxLength: 4 }), steps, (...drawn) =>
      store.db.withoutSync(() => play(...drawn)),
    ),
    { seed: 22, numRuns: 25, endOnFailure: true },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["edit", "pin", "restore", "undo", "redo", "overflow"]));
});
