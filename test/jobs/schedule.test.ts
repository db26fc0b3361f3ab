import { expect, onTestFinished, test, vi } from "vitest";
import "../../src/base/languages.ts";
import { toPlain } from "../../src/base/messages.ts";
import { systemClock } from "../../src/features/jobs/clock.ts";
import { Replies } from "../../src/features/jobs/reply.ts";
import { nextSlot, parseSchedule, slotsFrom } from "../../src/features/jobs/schedule.ts";
import { fromWords, inWords } from "../../src/features/jobs/words.ts";

const NEW_YORK = "America/New_York";

test.each([
  ["0 13 * * *", "Pacific/Auckland", "2027-01-04T08:00Z", ["2027-01-05T00:00"]],
  ["0 9 * * 1-5", "Europe/Berlin", "2026-10-23T07:00Z", ["2026-10-26T08:00"]],
  ["0 9 13 * 5", "UTC", "2027-01-02T00:00Z", ["2027-01-08T09:00", "2027-01-13T09:00", "2027-01-15T09:00"]],
  ["0 9 */2 * 5", "UTC", "2027-01-02T00:00Z", ["2027-01-15T09:00", "2027-01-29T09:00"]],
  ["0 9 * * 7", "UTC", "2027-01-02T00:00Z", ["2027-01-03T09:00"]],
  ["0 23-1 * * *", "UTC", "2027-01-02T00:30Z", ["2027-01-02T01:00", "2027-01-02T23:00", "2027-01-03T00:00"]],
  ["0 9 * * SAT-Mon", "UTC", "2027-01-03T00:00Z", ["2027-01-03T09:00", "2027-01-04T09:00", "2027-01-09T09:00"]],
  ["0 9 * * fri-sun", "UTC", "2027-01-03T00:00Z", ["2027-01-03T09:00", "2027-01-08T09:00", "2027-01-09T09:00"]],
  ["0 9 1 dec-feb *", "UTC", "2027-01-02T00:00Z", ["2027-02-01T09:00", "2027-12-01T09:00", "2028-01-01T09:00"]],
  ["5/30 * * * *", "UTC", "2027-01-02T00:00Z", ["2027-01-02T00:05", "2027-01-02T00:35", "2027-01-02T01:05"]],
  ["2027-07-01 9:30", "UTC", "2027-01-02T00:00Z", ["2027-07-01T09:30"]],
  ["@daily", "UTC", "2027-01-02T00:00Z", ["2027-01-03T00:00"]],
  ["30 2 * * *", NEW_YORK, "2027-03-14T00:00Z", ["2027-03-14T07:00", "2027-03-15T06:30"]],
  ["30 2,14 * * *", NEW_YORK, "2027-03-14T00:00Z", ["2027-03-14T07:00", "2027-03-14T18:30"]],
  ["0,30 1 * * *", NEW_YORK, "2027-11-07T00:00Z", ["2027-11-07T05:00", "2027-11-07T05:30", "2027-11-08T06:00"]],
  ["Every 2 hours", "UTC", "2027-01-02T00:10Z", ["2027-01-02T02:10", "2027-01-02T04:10"]],
  ["in 1h 30 minutes", "UTC", "2027-01-02T00:10Z", ["2027-01-02T01:40"]],
  ["2027-07-01 09:30", NEW_YORK, "2027-01-02T00:00Z", ["2027-07-01T13:30"]],
  ["2027-07-01T09:30+09:00", NEW_YORK, "2027-01-02T00:00Z", ["2027-07-01T00:30"]],
  ["2027-07-01T09:30:00.000Z", NEW_YORK, "2027-01-02T00:00Z", ["2027-07-01T09:30"]],
  ["2027-11-07T01:30", NEW_YORK, "2027-01-02T00:00Z", ["2027-11-07T05:30"]],
])("%s in %s after %s", (text, zone, after, expected) => {
  const schedule = parseSchedule(text, zone, Date.parse(after));
  const slots = slotsFrom(schedule, nextSlot(schedule, Date.parse(after)), expected.length);
  expect(slots.map((atMs) => new Date(atMs).toISOString().slice(0, 16))).toEqual(expected);
});

test.each([
  ["30m", 'ambiguous. Write "in 30m" for once, or "every 30m"'],
  ["2027-03-14", "no time of day"],
  ["2027-02-30T09:00", "no such time"],
  ["2027-02-30T09:00Z", "no such time"],
  ["every 0s", "no time between runs"],
  ["in 99999999999d", "more than 100 years"],
  ["61 * * * *", "minute: 61"],
  ["0 9 * *", "it has 4 fields"],
  ["0 0 9 ? * MON *", "it has 7 fields"],
  ["0 25-2 * * *", "hour: 25"],
  ["@reboot", "not a cron expression"],
  ["soon", "not a schedule"],
])("%s is refused", (text, reason) => {
  expect(() => parseSchedule(text, "UTC", 0)).toThrow(reason);
});

test.each([
  ["*/15 * * * *", "Every 15 minutes ("],
  ["*/45 * * * *", "counting anew each hour"],
  ["0 */5 * * *", "counting anew each day"],
  ["0 9 */2 * 1", "only on Monday"],
  ["0 9 1,15 * 1", "and on Monday"],
])("%s in words has %j", async (text, words) => {
  expect(String(await inWords(parseSchedule(text, "UTC", 0)))).toContain(words);
});

test("the model is asked about everyday words only, and its answer is checked", async () => {
  const turn = (words, answer) => fromWords(words, "UTC", 0, async () => answer);
  expect(await turn("every 2h", "in 1m")).toBe("every 2h");
  expect(await turn("werktags um neun", "```cron\n0 9 * * 1-5\n```")).toBe("0 9 * * 1-5");
  await expect(turn("now and then", "unclear: no time is named")).rejects.toThrow("no time is named");
  await expect(turn("61 * * * *", "0 * * * *")).rejects.toThrow("minute: 61");
});

test.each([
  ["[SILENT]", undefined],
  ["**HEARTBEAT_OK**\n", undefined],
  [`${"é".repeat(300)} HEARTBEAT_OK.`, "é".repeat(300)],
  ["No new backup today. [SILENT]", "No new backup today."],
  [`HEARTBEAT_OK ${"x".repeat(301)}`, "x".repeat(301)],
  ["Not HEARTBEAT_OK: the disk is full", "Not HEARTBEAT_OK: the disk is full"],
  ["NO_REPLY", undefined],
  ["no_reply", undefined],
  ["Nothing new today.\nNO_REPLY", undefined],
  ["Nothing new. **NO_REPLY**", undefined],
  ["Result: [SILENT]", undefined],
  ["Backup: FAILED\nDisk: [SILENT]", "Backup: FAILED\nDisk:"],
  ["It said NO_REPLY twice", "It said NO_REPLY twice"],
  ["A bill came from NO_REPLY", "A bill came from NO_REPLY"],
  ["NO_REPLY@example.com sent a bill", "NO_REPLY@example.com sent a bill"],
  ["All well.", "All well."],
])("the answer %#", (answer, report) => {
  expect(new Replies("[SILENT]").toReport(answer)).toBe(report);
});

test.each(["2028-01-04T17:00Z", "2026-01-04T08:00Z"])(
  "the real clock rings within a minute of being set to %s",
  (time) => {
    vi.useFakeTimers({ now: Date.parse("2027-01-04T08:00:10Z") });
    onTestFinished(() => void vi.useRealTimers());
    const [clock, ring] = [systemClock(), vi.fn()];
    clock.setAlarm(Date.parse("2027-01-04T16:00Z"), ring);
    vi.setSystemTime(time);
    vi.advanceTimersByTime(60_000);
    expect(ring).toHaveBeenCalled();
    clock.setAlarm(Date.now() + 1000, ring);
    clock.setAlarm(null, ring);
    expect(vi.getTimerCount()).toBe(0);
  },
);

test.each([
  ["0 9 * * *", "At 09:00", "毎日 09:00", "每天 09:00"],
  ["5 8 * * 1-5", "At 08:05, Monday through Friday", "月曜日から金曜日 08:05", "周一至周五 08:05"],
  ["30 17 * * 2", "At 17:30, only on Tuesday", "毎週火曜日 17:30", "每星期二 17:30"],
  ["0 0 * * 7", "At 00:00, only on Sunday", "毎週日曜日 00:00", "每星期日 00:00"],
  ["every 3d", "Every 3d", "3 日ごと", "每3天"],
])("%s reads well in each language", async (text, ...expected) => {
  const words = await inWords(parseSchedule(text, "UTC", 0));
  const inEach = ["en", "ja", "zh"].map((language) => toPlain(words, { language }).replace(/ ?[(（].*/, ""));
  expect(inEach).toEqual(expected);
});
