import { expect, test } from "vitest";
import { reasonToReview, shapeOf } from "../../src/features/learning/triggers.ts";

const calls = (count, status = "ok", name = "terminal") => Array(count).fill({ name, detail: "ls", status });
const reason = ({ before = "nothing", interval = 15, ...facts }) =>
  reasonToReview(
    {
      said: "Hi",
      answered: true,
      calls: [],
      unreviewedCalls: 0,
      timesSeen: 0,
      namesOwnSkill: () => false,
      before: () => before,
      ...facts,
    },
    interval,
  );

test.each([
  [{ calls: calls(5) }, "took 5 tool calls"],
  [{ calls: [...calls(4, "failed"), ...calls(1)] }, "after 4 failed steps"],
  [{ calls: calls(1), unreviewedCalls: 15 }, "15 tool calls since"],
  [{ calls: calls(3), timesSeen: 1 }, "came up twice"],
  [{ said: "Great. Can you remember this for later?" }, "remember"],
  [{ said: "remember how we did it", calls: calls(1, "ok", "memory"), before: "work" }, "remember"],
  [{ said: "Remember this: build, then upload", calls: calls(1, "ok", "memory") }, "remember"],
  [{ said: "请记住这个流程" }, "remember"],
  [{ said: "That’s wrong, it goes in euros", before: "talk" }, "correction"],
  [{ said: "No, use rsync", before: "work" }, "correction"],
  [{ said: "Use tar instead", before: "work" }, "correction"],
])("turn %# is reviewed", (facts, expected) => {
  expect(String(reason(facts))).toContain(expected);
});

test.each([
  {},
  { calls: calls(4) },
  { calls: [...calls(3, "failed"), ...calls(1)] },
  { calls: calls(9), answered: false },
  { calls: [...calls(6), ...calls(1, "ok", "skill_manage")] },
  { calls: calls(1), unreviewedCalls: 99, interval: 0 },
  { calls: calls(3), timesSeen: 2 },
  { said: "Do you remember this song?" },
  { said: "I can't remember how it ends" },
  { said: "Remember this: I take no sugar", calls: calls(1, "ok", "memory") },
  { said: "That's wrong, said the fox" },
  { said: "No, I live in Leeds", before: "talk" },
  { said: "No, thanks", before: "work" },
  { said: "No rain today?", before: "work" },
  { said: `Summarise: ${"text ".repeat(100)} next time ${"text ".repeat(100)}`, before: "work" },
])("turn %# is not reviewed", (facts) => {
  expect(reason(facts)).toBeUndefined();
});

test.each([
  [
    "remember",
    "Please remember that I take the 8:10|この手順を覚えておいて|これ、おぼえといてね|スキルとして保存して|忘れないでください|帮我记一下这个做法|請記住|把它存成技能",
  ],
  [
    "correction",
    "違います、円で計算して|それは違うよ|間違っています|そうじゃなくて、PDFで|次からは表にして|不对，用人民币|你搞错了|不是这个意思|以后请用表格|ｔｈａｔ’ｓ ｗｒｏｎｇ",
  ],
  ["correction", "いや、rsyncで|tarではなくzipにして|不，用 rsync|改用 tar|换成欧元"],
  [
    "undefined",
    "この曲を覚えていますか|覚えてる？|間違いないです|間違っていません|違う曲をかけて|いいえ、大丈夫です|你记住了吗|我记住了|对不对？|不错了|不，谢谢|下次见",
  ],
])("after work, %s is found in %s", (expected, messages) => {
  for (const said of messages.split("|"))
    expect(`${said} ${reason({ said, before: "work" })}`).toMatch(new RegExp(`${expected}( it)?$`));
});

test("two turns have one shape if they ran the same programs, whatever the arguments and slips", () => {
  const run = (...commands) => commands.map((detail) => ({ name: "terminal", detail, status: "ok" }));
  const shape = shapeOf(run("git pull", "make a", "rsync a b"));
  expect(shapeOf([...calls(1, "failed"), ...run("git fetch", "make b", "rsync c d")])).toBe(shape);
  expect(shapeOf(run("git pull", "make a", "scp a b"))).not.toBe(shape);
  expect(shapeOf(run("git pull", "make a"))).toBeNull();
});
