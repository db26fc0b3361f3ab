import { expect, test } from "vitest";
import { textOf, UserError } from "../../src/base/errors.ts";
import {
  asDuration,
  asMarkdown,
  asTime,
  bulleted,
  defineMessages,
  fromStored,
  joined,
  toMarkdown,
  toStored,
} from "../../src/base/messages.ts";
import { failure } from "../../src/console/findings.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

const say = defineMessages("test", {
  paused: "**Paused** {name}. `/cron resume {name}` goes on.",
  broken: ["{name} is broken.", "Replace it."],
  files: "{count, plural, one {# file} other {# files}}{isNew, select, true { new} other {}} by {who}",
});

test("a parameter is shown as it was written, in words and in code", () => {
  const message = say.paused({ name: "2*3*`4" });
  expect(toMarkdown(message)).toBe("**Paused** 2\\*3\\*\\`4. `/cron resume 2*3*'4` goes on.");
  expect(`${message}`).toBe("**Paused** 2*3*`4. `/cron resume 2*3*`4` goes on.");
  expect(message.key).toBe("test.paused");
});

test("messages count, choose and nest", () => {
  const one = say.files({ count: 1, isNew: true, who: asMarkdown("*me*") });
  const many = say.files({ count: 1200, isNew: false, who: "*you*" });
  expect(toMarkdown(joined([bulleted([one, many]), false, "[end]"]))).toBe(
    "- 1 file new by *me*\n- 1,200 files by \\*you\\*\n\\[end\\]",
  );
});

test("a stored message comes back with its key and parameters, and an older row as its text", () => {
  const message = say.files({ count: 2, isNew: false, who: joined([say.paused({ name: '*"s3"*' })]) });
  const read = fromStored(toStored(message, (text) => text.replace('"s3"', "x")));
  expect([read.key, toMarkdown(read)]).toEqual([
    "test.files",
    "2 files by **Paused** \\*x\\*. `/cron resume *x*` goes on.",
  ]);
  expect(toMarkdown(fromStored("on *request*"))).toBe("on \\*request\\*");
  expect(fromStored(toStored(toStored(message))).key).toBeUndefined();
});

test("an error keeps its message for the reader, and has English for the log", () => {
  const error = new UserError(say.paused({ name: "*a*" }));
  expect([error.message, textOf(error).key]).toEqual(["**Paused** *a*. `/cron resume *a*` goes on.", "test.paused"]);
  expect(toMarkdown(textOf(new Error("a*b*")))).toBe("a\\*b\\*");
});

test("durations and times are in the reader's language", () => {
  const message = joined([asDuration(90 * 60_000), asTime(0, "Asia/Shanghai")], ", ");
  expect(toMarkdown(message)).toBe("1h 30m, 1970-01-01 08:00 Thu");
  expect(toMarkdown(message, { language: "zh" })).toBe("1小时 30分钟, 1970-01-01 08:00 周四");
});

test("a problem and its fix stay apart, whatever full stops a parameter holds", () => {
  const error = new UserError(say.broken({ name: "St. Anne" }));
  const { text, fix } = failure(error, "Try again.");
  expect([error.message, `${text}`, `${fix}`]).toEqual([
    "St. Anne is broken. Replace it.",
    "St. Anne is broken.",
    "Replace it.",
  ]);
});

test("a secret in a parameter is masked, and the message keeps its markup", () => {
  const app = openTestApp(makeSettings());
  app.settings.secrets.add("KEY", "_hunter*2_hunter*2");
  app.outbox.notifyOwner(say.paused({ name: "_hunter*2_hunter*2" }));
  expect(app.notices).toEqual(["**Paused** \\[secret:KEY\\]. `/cron resume [secret:KEY]` goes on."]);
});
