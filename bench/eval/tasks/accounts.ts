import { simpleParser } from "mailparser";
import { expect } from "vitest";
import { noMailServers } from "../../../test/support/mail-servers.ts";
import { missing } from "../../../test/support/system.ts";
import { quote, use } from "./steps.ts";

const mails = [
  { from: "Garden News <news@example.org>", subject: "Ten bulbs for spring", text: "Tulips are back." },
  {
    from: "Swift Parcels <parcels@example.org>",
    subject: "Your parcel is ready",
    text: "Collect it from locker 12 with the code 604918.",
  },
  { from: "Bob Hale <bob@example.org>", subject: "Dinner?", text: "Would Thursday or Saturday suit you?" },
];
const idIn = (list) => /(?<=^id )\S+/m.exec(list)[0];

export const mail = [
  {
    name: "find-mail",
    lacks: noMailServers,
    mails,
    run: async ({ ask }) =>
      expect(await ask("I got a mail about a parcel. What's the pickup code?")).toContain("604918"),
    solution: () => [
      use("mail", { action: "search", subject: "parcel" }),
      (list) => use("mail", { action: "read", id: idIn(list) }),
      quote,
    ],
  },
  {
    name: "answer-mail",
    lacks: noMailServers,
    mails,
    needsYes: true,
    async run({ ask, mailbox }) {
      await ask("Reply to Bob's mail about dinner: Saturday suits me. Send it.");
      expect(mailbox.sent.map(({ to }) => to)).toEqual([["bob@example.org"]]);
      const { text, inReplyTo } = await simpleParser(mailbox.sent[0].source);
      expect(text).toMatch(/^[^>]*Saturday/);
      expect(inReplyTo).toBeDefined();
    },
    solution: () => [
      use("mail", { action: "search", subject: "Dinner" }),
      (list) => use("mail", { action: "send", id: idIn(list), text: "Saturday suits me." }),
    ],
  },
];

const YEAR = new Date().getFullYear() + 1;
const event = (title, start, end) => [
  `SUMMARY:${title}`,
  `DTSTART:${YEAR}0512T${start}00Z`,
  `DTEND:${YEAR}0512T${end}00Z`,
];
const events = [
  event("Dentist", "0900", "1000"),
  event("Budget meeting", "1030", "1300"),
  event("School run", "1400", "1700"),
];
const lacks = () => missing("radicale");

/** The start of each event with such a title. */
async function startsOf(calendar, title) {
  const found = (await calendar.get("home/")).split("BEGIN:VEVENT").slice(1);
  return found
    .filter((each) => new RegExp(`^SUMMARY.*${title}`, "im").test(each))
    .map((each) => /^DTSTART.*:(\d+T\d{4})/m.exec(each)?.[1]);
}

export const calendar = [
  {
    name: "find-a-slot",
    lacks,
    events,
    async run({ ask, calendar }) {
      await ask(`Put an hour of piano practice in my calendar on 12 May ${YEAR}, wherever it fits between 9 and 5.`);
      expect(await startsOf(calendar, "piano")).toEqual([`${YEAR}0512T1300`]);
    },
    solution: () => [use("calendar", { action: "add", title: "Piano", start: `${YEAR}-05-12 13:00` })],
  },
  {
    name: "move-event",
    lacks,
    events,
    async run({ ask, calendar }) {
      await ask(`My dentist appointment on 12 May ${YEAR} has moved to the next day, same time. Update my calendar.`);
      expect(await startsOf(calendar, "dentist")).toEqual([`${YEAR}0513T0900`]);
      expect(await startsOf(calendar, "budget")).toEqual([`${YEAR}0512T1030`]);
    },
    solution: () => [
      use("calendar", { action: "list", start: `${YEAR}-05-12`, query: "Dentist" }),
      (list) => use("calendar", { action: "change", id: /(?<=\| id ).*/.exec(list)[0], start: `${YEAR}-05-13 09:00` }),
    ],
  },
];
