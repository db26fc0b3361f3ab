import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { dayOf } from "../../src/base/time.ts";
import { addToHistory, readHistory } from "../../src/console/history.ts";
import { formatHit } from "../../src/features/memory/search.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { GUEST, setUp, signal } from "./support.ts";

const CASES = [
  ["build-cache", "Clear the build-cache first"],
  ["note: x", "note: x marks the spot"],
  ["c++", "I write C++ at work"],
  ['"', 'He said "hello'],
  ["🦀", "Rust 🦀 it is"],
  ["don't", "Please don't"],
  ["AND", "salt and pepper"],
  ["runs", "She was running late"],
  ["cafe", "Meet at Café Noir"],
  ["resumé", "Send the resume"],
  ["strasse", "In der Straße"],
  ["καφες", "Ένας καφές"],
  ["京", "我下周去北京出差"],
  ["北京", "我下周去北京出差"],
  ["什么时候去北京", "我下周去北京出差"],
  ["python", "用Python写代码"],
  ["ラーメン", "昨日ラーメンを食べた"],
  ["ﾗｰﾒﾝ", "昨日ラーメンを食べた"],
  ["서울", "서울에서 만나요"],
  ["ข้าว", "ฉันชอบกินข้าวผัด"],
  ["किताब", "यह किताब अच्छी है"],
];

test("any query is plain text, in any script", async () => {
  const { converse, find } = setUp();
  converse(["Plan C is a cache of notes", "कताब", ...CASES.map(([, text]) => text)]);
  for (const [query, text] of CASES) expect((await find(query))[0], query).toBe(text);
  expect(await find("  ")).toEqual([]);
  await expect(find("x".repeat(2001))).rejects.toThrow("up to 2000 characters");
  const piece = fc.oneof(
    fc.constantFrom('"', "*", "(", "\0", "NEAR", " OR ", "words:", "^", "\ud800", "\u0301"),
    fc.string({ unit: "binary" }),
  );
  const succeeds = async (pieces) => void expect(await find(pieces.join(""))).toBeInstanceOf(Array);
  await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 5 }), succeeds), { seed: 6, numRuns: 200 });
});

test("a hit has its date, chat, title and the turns around it", async () => {
  const { converse, store, ask, hits } = setUp();
  const id = converse(["Who fixes boilers?", "Try Okafor Heating", "Thanks"], { atMs: Date.UTC(2026, 2, 14, 9, 30) });
  store.db.run("UPDATE sessions SET title = 'Repairs' WHERE id = ?", id);
  const { text, outside } = await ask("okafor");
  expect(text).toBe(
    `[2026-03-14 09:30 Sat · terminal:local · ${id} · Repairs]\nuser: Who fixes boilers?\nassistant: Try Okafor Heating\nuser: Thanks`,
  );
  expect((await hits("okafor")).map((hit) => formatHit(hit, "UTC"))).toEqual([
    `[2026-03-14 09:30 Sat · terminal:local · session ${id} · Repairs]\n  user: Who fixes boilers?\n> assistant: Try Okafor Heating\n  user: Thanks`,
  ]);
  expect(outside).toBe(false);
});

test("an old message is found by words that are each common", async () => {
  const { converse, find } = setUp();
  converse(["The dentist moved my appointment", "The plumber sent an invoice to Zora"]);
  converse(Array.from({ length: 2400 }, (_, n) => `${["dentist", "appointment", "invoice"][n % 3]} ${n}`));
  converse(["Zora called"]);
  expect((await find("when was the dentist appointment?"))[0]).toBe("The dentist moved my appointment");
  expect((await find("zora invoice"))[0]).toBe("The plumber sent an invoice to Zora");
});

test("a long text is cut to the place that matches", async () => {
  const { memory, find } = setUp();
  const text = `${"Nothing here. ".repeat(500)}The heron was nesting. ${"Nor here. ".repeat(500)}`;
  expect(memory.archive({ audience: "private", source: "diary.md", text })).toBe(true);
  expect(memory.archive({ audience: "private", source: "diary.md", text })).toBe(false);
  expect(await find("herons nest")).toEqual([expect.stringMatching(/^….{0,600}The heron was nesting.{0,600}…$/)]);
});

test("titles and summaries are found as they are now", async () => {
  const { converse, store, find } = setUp();
  const id = converse(["hi"]);
  store.db.run("UPDATE sessions SET title = 'Kayak trip' WHERE id = ?", id);
  expect(await find("kayak")).toEqual(["Kayak trip"]);
  store.db.run("UPDATE sessions SET title = 'Canoe trip', summary = 'Booked for May.' WHERE id = ?", id);
  expect(await find("kayak trip")).toEqual(["Canoe trip Booked for May."]);
});

test("an audience finds only what was said to it", async () => {
  const { converse, add, store, find } = setUp();
  const group = { ...TERMINAL_ORIGIN, audience: "group:telegram:-5" };
  add("Code one");
  const result = (id, text) => store.sessions.append(id, { type: "result", callId: "1", name: "terminal", text });
  result(converse(["Code two"]), "Code three");
  converse(["Code of the guest"], { origin: GUEST });
  result(converse(["Code of the group"], { origin: group }), "Code that a tool read");
  converse(["Code in a job's prompt", "Code in its report"], { origin: group, kind: "job" });
  converse(["Code in a review"], { kind: "review" });
  expect((await find("code")).sort()).toEqual(["Code one", "Code three", "Code two"]);
  expect(await find("code", GUEST.audience)).toEqual(["Code of the guest"]);
  expect((await find("code", group.audience)).sort()).toEqual(["Code in its report", "Code of the group"]);
  expect(await find("'", GUEST.audience)).toEqual([]);
});

test("a search says so while history is still being indexed", async () => {
  const { converse, search } = setUp();
  converse(Array.from({ length: 1000 }, (_, n) => `message ${n}`));
  const query = { text: "999", audience: "private", signal };
  expect(await search.find({ ...query, indexTimeoutMs: -1 })).toEqual({ hits: [], complete: false });
  expect(await search.find(query)).toMatchObject({ hits: [{ text: "message 999" }], complete: true });
});

test("deleting a session leaves nothing of it, and all of the others", async () => {
  const embed = async (texts) => texts.map(() => [1, 0]);
  const auxiliary = { embedding: { provider: "custom", base_url: "http://127.0.0.1:9", model: "m" } };
  const { converse, store, history, settings, memory, takeIn } = setUp({ auxiliary }, { embed });
  const [gone, kept] = [converse(["Secret pelican"]), converse(["Other heron"])];
  const [own, shared] = ["own", "shared"].map((data) => store.media.save(Buffer.from(data), "image/png"));
  store.sessions.setParent(converse(["The transcript, pelican and all"], { kind: "flush" }), gone);
  store.sessions.append(gone, { type: "user", text: "", said: "", images: [own, shared] });
  store.sessions.append(kept, { type: "user", text: "", said: "", images: [shared] });
  store.outbox.add({ to: TERMINAL_ORIGIN, kind: "reply", markdown: "pelican", sessionId: gone });
  store.db.run("UPDATE sessions SET summary = 'On the pelican' WHERE id = ?", gone);
  memory.archive({ audience: "private", source: "task", text: "Fed the pelican", sessionId: gone });
  const review = converse([], { kind: "review" });
  store.sessions.setParent(review, gone);
  const today = dayOf(store.sessions.get(gone).startedMs, settings.config.timezone);
  for (const text of [`${today}\nA pelican came`, "2020-01-01\nA heron came"])
    memory.archive({ audience: "private", source: "daily summary", text });
  await takeIn({ sessionId: gone, said: "", answer: "" }, signal);
  const counts = () =>
    ["sessions", "outbox", "vectors", "passage_index('pelican')", "passage_index('heron')"].map(
      (table) => store.db.get(`SELECT count(*) AS n FROM ${table}`).n,
    );
  expect(counts()).toEqual([4, 1, 6, 4, 2]);
  for (const typed of [store.sessions.entries(gone)[0].said, "Of another session"]) addToHistory(settings, typed);
  history.delete(history.require(gone.slice(0, 9)).id);
  expect(readHistory(settings)).toEqual(["Of another session"]);
  expect(counts()).toEqual([1, 0, 2, 0, 2]);
  expect(store.sessions.entries(gone)).toEqual([]);
  expect([own, shared].map(({ file }) => existsSync(join(settings.home.media, file)))).toEqual([false, true]);
});

test("another audience's newer rows with the same words and dates crowd out nothing", async () => {
  const { converse, find } = setUp();
  const many = (count, text) => Array.from({ length: count }, (_, n) => `${text} ${n + 3000}`);
  const onDay = { atMs: Date.UTC(2024, 2, 14, 12) };
  converse(["Apple with pear"], { atMs: Date.UTC(2023, 0, 1) });
  converse(["Apple tart"], onDay);
  converse(many(600, "Apple and pear"), { origin: GUEST, ...onDay });
  converse(many(40, "Small talk"), onDay);
  converse([...many(600, "Apple"), ...many(600, "Pear")]);
  expect((await find("pear apple"))[0]).toBe("Apple with pear");
  expect((await find("apple 2024-03-14"))[0]).toBe("Apple tart");
});
