import { expect, test, vi } from "vitest";
import { DAY_MS } from "../../src/base/duration.ts";
import { datesIn } from "../../src/features/memory/dates.ts";
import { GUEST, setUp } from "./support.ts";

const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const almonds = many(60, (n) => `Almond ${n} ${"filler ".repeat(70)}`);

test("fills its budget without a model, leaves out its own question, and passes on the mark", async () => {
  const { converse, store, ask } = setUp();
  const sessionId = converse(["Hello", "Hi", "What about walnuts?"]);
  expect((await ask("walnuts", { sessionId })).text).toMatch(/^Nothing found/);
  store.sessions.noteRead(converse(almonds), "outside");
  const askWithin = vi.fn();
  const { text, outside } = await ask("almond", { askWithin });
  expect([text.length > 4500, text.length <= 5000, outside]).toEqual([true, true, true]);
  expect(askWithin).not.toHaveBeenCalled();
});

test("a summariser that the owner set reads four times as much", async () => {
  const auxiliary = { session_search: { provider: "custom", base_url: "http://127.0.0.1:9", model: "m" } };
  const { converse, ask } = setUp({ auxiliary });
  converse(almonds);
  const askWithin = async (_, prompt, { task }) => `${task} saw ${prompt.match(/: Almond/g).length}`;
  expect((await ask("almond", { askWithin })).text).toBe("[A summary of what was found]\nsession_search saw 39");
  const { text } = await ask("almond", { askWithin: () => Promise.reject(new Error("down")) });
  expect(text.match(/: Almond/g)).toHaveLength(9);
});

test.each([
  ["which boiler firm", "Which firm did our boiler?", "Okafor Heating. "],
  ["ボイラーの業者", "ボイラーの業者はどこ？", "岡本設備です。"],
  ["修锅炉的公司", "修锅炉的是哪家公司？", "是东方供暖。"],
])("a long answer shows with the question that has the words: %s", async (query, question, answer) => {
  const { converse, ask } = setUp();
  converse([...many(8, (n) => `Small talk ${n}`), question, `${answer.repeat(200)}END`]);
  const { text } = await ask(query);
  expect(text).toContain(`user: ${question}\nassistant: ${answer.repeat(200)}END`);
  expect(text).not.toContain("Small talk 0");
});

test("long replies are each cut to the place that matches, and a gap between turns shows", async () => {
  const { converse, ask } = setUp();
  const reply = (n) => `${"Nothing here. ".repeat(300)}The heron has ${n} eggs. ${"Nor here. ".repeat(300)}`;
  for (const n of [1, 2, 3, 4, 5, 6]) converse(["Go on", reply(n)]);
  const { text } = await ask("heron");
  expect(text.match(/heron has \d eggs/g)).toHaveLength(6);
  expect(text.length).toBeLessThanOrEqual(5000);
  converse(["An egret", ...many(9, (n) => `Line ${n}`), "Another egret"]);
  expect((await ask("egret")).text).toMatch(/Line [01]\n…\n\w+: Line [78]/);
});

test("conversations with the same words all show, beside one that is full of them", async () => {
  const { converse, ask } = setUp();
  const ids = many(5, (n) => converse(["Send the invoice", `Sent to client ${n}`]));
  converse(many(200, (n) => `Send the invoice, part ${n}`));
  const { text } = await ask("send the invoice");
  for (const id of ids) expect(text).toContain(id);
});

test("another audience's turns are neither neighbours nor found by date", async () => {
  const { converse, ask } = setUp();
  converse(["The safe code?", "4711"], { atMs: Date.UTC(2026, 2, 14) });
  converse(["My code"], { origin: GUEST, atMs: Date.UTC(2026, 2, 14) });
  expect((await ask("safe code 2026-03-14", { origin: GUEST })).text).toMatch(/^\[.*\]\nuser: My code$/);
});

test("a person's own zone decides which day a date means", async () => {
  const { converse, ask, people } = setUp({ timezone: "UTC" });
  converse(["Ramen"], { origin: GUEST, atMs: Date.UTC(2024, 2, 13, 16) });
  people.readers.choose(GUEST.channel, GUEST.sender, "timezone", "Asia/Tokyo");
  expect((await ask("2024-03-14", { origin: GUEST })).text).toMatch(/2024-03-14.*Ramen/s);
});

test("a date finds its day in the owner's zone, however common the words are", async () => {
  const { converse, find } = setUp({ timezone: "Asia/Tokyo" });
  converse(["Lunch was ramen"], { atMs: Date.UTC(2024, 2, 13, 16) });
  converse(["Lunch was soba"], { atMs: Date.UTC(2024, 2, 14, 16) });
  converse(
    many(1200, (n) => `Lunch ${n + 3000}`),
    { atMs: Date.UTC(2024, 5, 1) },
  );
  converse(["We chose the blue tiles"], { atMs: Date.now() - DAY_MS });
  converse(["Yesterday was long"], { atMs: Date.UTC(2020, 0, 1) });
  for (const query of ["lunch on 14 March 2024", "2024年3月14日のlunch", "三月十四号的lunch"])
    expect((await find(query)).slice(0, 2), query).toEqual(["Lunch was ramen", "Lunch was soba"]);
  for (const query of ["yesterday", "昨日", "昨天"]) expect(await find(query)).toEqual(["We chose the blue tiles"]);
});

test.each([
  ["2026-03-04 2026-03-05", "2026-03-04", "March 4th, 2026", "4 Mar", "２０２６年３月４日", "三月四号"],
  ["2025-05-01 2025-06-01", "May 2025", "in May last year", "去年の5月", "2025年五月"],
  [
    "2026-03-16 2026-03-17",
    "two days ago",
    "the day before yesterday",
    "last Monday",
    "一昨日",
    "前天",
    "两天前",
    "月曜日",
  ],
  ["2026-03-09 2026-03-16", "last week", "a week ago", "先週", "上周", "上个星期"],
  ["2026-02-01 2026-03-01", "last month", "in February", "先月", "1ヶ月前", "上个月"],
  ["2025-01-01 2026-01-01", "in 2025", "last year", "昨年", "2025年"],
  ["2026-03-15 2026-03-16", "three days ago", "大前天"],
  ["2026-01-01 2026-02-01", "two months ago", "先々月", "上上个月"],
  ["2024-01-01 2025-01-01", "two years ago", "一昨年"],
  ["", "may I march", "30 February 2026", "port 2025", "13月"],
])("dates that mean %j", (days, ...queries) => {
  for (const query of queries) {
    const [span = []] = datesIn(query, Date.UTC(2026, 2, 18, 12)).spans;
    expect(span.map((at) => new Date(at).toISOString().slice(0, 10)).join(" "), query).toBe(days);
  }
});

test("an attachment is found by its name, also if it was indexed without", async () => {
  const { converse, store, find } = setUp();
  const text = "[Attached: inbox/7-tax_return.pdf, 90 bytes, saved in your working folder]\nIts text\nFile this";
  store.sessions.append(converse([]), { type: "user", text, said: "File this" });
  const found = ["[Attached: inbox/7-tax_return.pdf] File this"];
  store.state.set("search.attachments", "1");
  expect(await find("file")).toEqual(["File this"]);
  store.state.set("search.attachments", undefined);
  expect(await find("tax_return.pdf")).toEqual(found);
  expect(await find("file")).toEqual(found);
});
