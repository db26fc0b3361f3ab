import { describe, expect, test } from "vitest";
import { readTime, zoneNamed } from "../../src/base/zones.ts";
import { spanText } from "../../src/features/calendar/agenda.ts";
import { editEvent, newEvent } from "../../src/features/calendar/edit.ts";
import { occurrencesIn } from "../../src/features/calendar/series.ts";
import { calendarOf } from "./support.ts";

const BERLIN = "Europe/Berlin";

function listed(text, { from = "2026-03-01", to = "2026-04-15", timezone = BERLIN } = {}) {
  const [fromMs, toMs] = [from, to].map((time) => readTime(time, zoneNamed(timezone)).atMs);
  const { occurrences, problems } = occurrencesIn(text, { fromMs, toMs, timezone, own: [] });
  return [
    ...occurrences.sort((a, b) => a.startMs - b.startMs).map((each) => spanText(each, timezone).slice(9)),
    ...problems,
  ];
}

// New York's clocks change on 8 March 2026, and Berlin's on 29 March.
const weekly = (zone, rule = "FREQ=WEEKLY;INTERVAL=2;COUNT=3") => [
  `DTSTART;TZID=${zone}:20260302T090000`,
  "DURATION:PT1H",
  `RRULE:${rule}`,
  "SUMMARY:Call",
];
const FROM_NEW_YORK = ["03-02 15:00-16:00", "03-16 14:00-15:00", "03-30 15:00-16:00"];
const OUTLOOK_ZONE =
  `BEGIN:VTIMEZONE TZID:Customized BEGIN:STANDARD DTSTART:16010101T020000 TZOFFSETFROM:-0400 TZOFFSETTO:-0500
  RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11 END:STANDARD BEGIN:DAYLIGHT DTSTART:16010101T020000 TZOFFSETFROM:-0500
  TZOFFSETTO:-0400 RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3 END:DAYLIGHT END:VTIMEZONE`.split(/\s+/);

describe("reading", () => {
  test.each([
    ["a zone that the file does not define", [weekly("America/New_York")], FROM_NEW_YORK],
    ["a Windows zone", [weekly('"Eastern Standard Time"')], FROM_NEW_YORK],
    ["a zone that only the file knows", [OUTLOOK_ZONE, weekly("Customized")], FROM_NEW_YORK],
    ["an unknown zone", [weekly("Mars")], ['The event "Call" is left out: its time zone "Mars" is unknown']],
    [
      "an end in UTC, on the last date",
      [weekly("America/New_York", "FREQ=WEEKLY;INTERVAL=2;UNTIL=20260330T130000Z")],
      FROM_NEW_YORK,
    ],
    [
      "an end just before it",
      [weekly("America/New_York", "FREQ=WEEKLY;INTERVAL=2;UNTIL=20260330T125959Z;")],
      FROM_NEW_YORK.slice(0, 2),
    ],
    ["a time with no zone", [["DTSTART:20260330T090000", "DTEND:20260330T093000"]], ["03-30 09:00-09:30"]],
    [
      "a time that the clocks skip",
      [[`DTSTART;TZID=${BERLIN}:20260328T023000`, "RRULE:FREQ=DAILY;COUNT=3"]],
      ["03-28 02:30-02:30", "03-29 03:30-03:30", "03-30 02:30-02:30"],
    ],
    [
      "whole days over the change",
      [["DTSTART;VALUE=DATE:20260328", "DTEND;VALUE=DATE:20260331"]],
      ["03-28 to Mon 2026-03-30, all day"],
    ],
    ["a birthday", [["DTSTART;VALUE=DATE:19500329", "RRULE:FREQ=YEARLY"]], ["03-29, all day"]],
    [
      "a trip that began before",
      [["DTSTART:20260220T090000Z", "DTEND:20260302T090000Z"]],
      ["02-20 10:00 to Mon 2026-03-02 10:00"],
    ],
    [
      "the last working day, for decades",
      [[`DTSTART;TZID=${BERLIN}:19900131T170000`, "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"]],
      ["03-31 17:00-17:00"],
    ],
    [
      "dates that are added, left out, moved and cancelled",
      [
        [
          ...weekly(BERLIN, "FREQ=WEEKLY;COUNT=9"),
          "EXDATE:20260309T080000Z,20260330T070000Z",
          "EXDATE;VALUE=DATE:20260316",
          "RDATE;VALUE=PERIOD:20260305T120000Z/PT2H",
        ],
        ["RECURRENCE-ID:20260323T080000Z", "DTSTART:20260601T080000Z"],
        ["RECURRENCE-ID:20260427T070000Z", "DTSTART:20260401T100000Z", "DTEND:20260401T110000Z"],
        ["RECURRENCE-ID:20260406T070000Z", "DTSTART:20260406T070000Z", "STATUS:CANCELLED"],
      ],
      ["03-02 09:00-10:00", "03-05 13:00-15:00", "04-01 12:00-13:00", "04-13 09:00-10:00"],
    ],
    [
      "an invitation to one date of a series",
      [["RECURRENCE-ID:20260323T080000Z", "DTSTART:20260323T090000Z"]],
      ["03-23 10:00-10:00"],
    ],
  ])("%s", (_, events, expected) => expect(listed(calendarOf(...events))).toEqual(expected));

  test("a daily event of forty years, and a whole day on either side of the world", () => {
    const daily = calendarOf(["DTSTART:19860101T090000Z", "RRULE:FREQ=DAILY"]);
    expect(listed(daily, { to: "2026-03-02" })).toEqual(["03-01 10:00-10:00"]);
    for (const timezone of ["Pacific/Auckland", "America/Los_Angeles"])
      expect(listed(calendarOf(["DTSTART;VALUE=DATE:20260310"]), { timezone })).toEqual(["03-10, all day"]);
  });

  test("a file with a byte order mark and bare line feeds is read, and a cut one is refused", () => {
    const text = calendarOf(weekly("America/New_York"));
    expect(listed(`\ufeff${text.replaceAll("\r", "")}`)).toEqual(FROM_NEW_YORK);
    for (const broken of [text.slice(0, -20), "<html>"]) expect(() => listed(broken)).toThrow("not a whole iCalendar");
  });
});

describe("editing", () => {
  const add = (more) =>
    newEvent("id", { action: "add", title: "Yoga", start: "2026-03-23 09:00", ...more }, BERLIN).text;
  const edit = (text, date, input) => editEvent(text, Date.parse(date), { action: "change", ...input }, BERLIN).text;

  test("a new series keeps its hour, also for a program that goes by the file's own zone", () => {
    const text = add({ repeat: "FREQ=WEEKLY;UNTIL=20260330" });
    for (const each of [text, text.replaceAll(BERLIN, "Own")])
      expect(listed(each)).toEqual(["03-23 09:00-10:00", "03-30 09:00-10:00"]);
    expect(text).toContain("DTSTART:20260329T020000\r\nTZOFFSETFROM:+0100\r\nTZOFFSETTO:+0200");
  });

  test("a whole series moves with its exceptions and its end", () => {
    let text = add({ start: "2026-03-16 09:00", repeat: "FREQ=WEEKLY;UNTIL=20260406T070000Z" });
    text = edit(text, "2026-03-23T08:00Z", { action: "remove" });
    text = edit(text, "2026-03-30T07:00Z", { start: "2026-03-31 12:00" });
    text = edit(text, "2026-03-16T08:00Z", { start: "2026-03-16 18:00", series: true });
    expect(listed(text)).toEqual(["03-16 18:00-19:00", "03-31 12:00-13:00", "04-06 18:00-19:00"]);
    expect(() => edit(text, "2026-03-16T17:00Z", { start: "2026-03-17 18:00", series: true })).toThrow("same day");
    expect(() => edit(text, "2026-03-23T17:00Z", { action: "remove" })).toThrow("not in the calendar");
  });

  test("a whole day is free, and takes time once it is moved to an hour", () => {
    const question = { fromMs: 0, toMs: 2e12, timezone: BERLIN, own: [] };
    const day = add({ start: "2026-03-23" });
    const hour = editEvent(day, undefined, { action: "change", start: "2026-03-23 10:00" }, BERLIN).text;
    expect([day, hour].map((text) => occurrencesIn(text, question).occurrences[0].isBusy)).toEqual([false, true]);
  });

  test("text stays text, in lines of 75 bytes", () => {
    const title = `a;b,c\\n\nATTENDEE:mailto:bob@example.com ${"会議".repeat(40)}`;
    const text = add({ title });
    const [read] = occurrencesIn(text, { fromMs: 0, toMs: 2e12, timezone: BERLIN, own: [] }).occurrences;
    expect(read).toMatchObject({ title, people: [] });
    expect(Math.max(...text.split("\r\n").map((line) => Buffer.byteLength(line)))).toBeLessThanOrEqual(75);
  });

  test.each([
    [{ start: "2026-02-30 09:00" }, "not a date"],
    [{ end: "2026-03-23 08:00" }, "must be after"],
    [{ end: "2026-03-24" }, "both be dates"],
    [{ repeat: "FREQ=WEEKLY\nATTENDEE:x" }, "write it as in"],
    [{ repeat: "FREQ=WEEKLY;BYDAY=TU" }, "its first date"],
  ])("%j is refused", (input, cause) => expect(() => add(input)).toThrow(cause));
});
