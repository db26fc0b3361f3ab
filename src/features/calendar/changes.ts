// Changes to events, as steps of the journey.

import { randomUUID } from "node:crypto";
import type { ApprovalRequest, Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { joined, Message, type Text } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import type { Change, Edit } from "../../store/journey.ts";
import { spanText } from "./agenda.ts";
import { editEvent, newEvent, reissued } from "./edit.ts";
import { parseCalendar } from "./ical.ts";
import { CALENDAR_CHANGE, type Input, type Plan } from "./input.ts";
import { say } from "./messages.ts";
import { peopleIn } from "./series.ts";
import { CalDav, type Calendar } from "./server.ts";
import type { CalendarSettings } from "./settings.ts";

const WRITE_WITHIN_MS = 60_000;
const TITLE_CHARS = 100;
/** What a server may rewrite whenever it stores an event. */
const BOOKKEEPING = /^(DTSTAMP|LAST-MODIFIED|SEQUENCE|CREATED)$/;

/** A write is not cut off with its run, since it might then be made and not recorded. */
const writer = (settings: CalendarSettings): CalDav => new CalDav(settings, AbortSignal.timeout(WRITE_WITHIN_MS));

const eventsIn = (text?: string | null) => (text ? parseCalendar(text).events : []);

const contentOf = (text?: string | null): string =>
  eventsIn(text)
    .map(({ properties }) =>
      properties
        .flatMap(({ name, value }) => (BOOKKEEPING.test(name) ? [] : `${name}:${value}`))
        .sort()
        .join("\n"),
    )
    .sort()
    .join("\n\n");

/** An id is a calendar's, a file's name, and for a date of a series its key in seconds. */
function locate(calendars: Calendar[], id: string) {
  const [, calendarId, name = "", seconds] = /^(\w+)\/([^/\\?#]+)(?:#(-?\d+))?$/.exec(id) ?? [];
  const calendar = calendars.find((each) => each.id === calendarId);
  const url = calendar && new URL(`./${name}`, calendar.url).href;
  if (!calendar || !url || url.endsWith("/")) return undefined;
  return { calendar, url, path: `${calendar.id}/${name}`, key: seconds ? Number(seconds) * 1000 : undefined };
}

export async function applyEdits(settings: CalendarSettings, edits: Edit[]): Promise<void> {
  const server = writer(settings);
  const calendars = await server.calendars();
  for (const { path, before, after } of edits) {
    const place = locate(calendars, path);
    if (!place) throw new UserError(say.otherAccount());
    const current = await server.get(place.url);
    if (contentOf(current?.text) === contentOf(after)) continue;
    if (contentOf(current?.text) !== contentOf(before)) throw new UserError(say.changedSince());
    await server.replace(place.url, current, after && reissued(after, eventsIn(current?.text)));
  }
}

/** A CalDAV server mails an event's people of its own accord (RFC 6638). */
const peopleToldOf = ({ before, after }: Edit): string => peopleIn([before, after].flatMap(eventsIn)).join(", ");

export function questionAbout({ summary, status, edits: [edit] }: Change): Message | undefined {
  const people = edit && peopleToldOf(edit);
  return people ? say.askToReverse({ summary, status, people }) : undefined;
}

function approvalFor(edit: Edit, lines: Text[]): ApprovalRequest | undefined {
  const people = peopleToldOf(edit);
  if (!people) return undefined;
  return { reason: say.askToChange(), action: joined([...lines, say.linePeople({ people })]) };
}

export function planUndo({ store: { journey } }: App, { id }: Input, run: Run): Plan {
  const change = id ? journey.get(Number(id)) : journey.list({ kind: CALENDAR_CHANGE, status: "applied", limit: 1 })[0];
  if (change?.kind !== CALENDAR_CHANGE || !change.edits[0])
    throw new UserError("There is no such change to a calendar.");
  run.reach.noteRead("calendar");
  return {
    approval: approvalFor(change.edits[0], [`Undo: ${change.summary}`]),
    make: async () => `Undone: ${(await journey.undoAnywhere(change.id)).summary}`,
  };
}

function calendarNamed(calendars: Calendar[], wanted: string | undefined): Calendar {
  const matches = calendars.filter(({ name }) => !wanted || name.toLowerCase() === wanted.toLowerCase());
  if (matches[0] && (wanted || matches.length === 1)) return matches[0];
  throw new UserError(`Give "calendar" as one that can be changed: ${calendars.map(({ name }) => name).join(", ")}.`);
}

export async function planChange(
  { settings, store, people }: App,
  input: Input,
  run: Run,
  signal: AbortSignal,
): Promise<Plan> {
  const [account, timezone] = [settings.config.calendar, people.readers.zoneAt(run.origin)];
  if (!account.url) throw new UserError("Calendars from links are read only. `limpet setup` adds a CalDAV account.");
  const server = new CalDav(account, signal);
  const calendars = await server.calendars();
  const [isNew, uid] = [input.action === "add", randomUUID()];
  const id = isNew ? `${calendarNamed(calendars, input.calendar || account.default).id}/${uid}.ics` : input.id;
  const place = locate(calendars, id ?? "");
  const old = place && !isNew ? await server.get(place.url) : undefined;
  if (!place || !(isNew || old)) throw new UserError("There is no event with that id. List the events for theirs.");
  if (old) run.reach.noteRead("calendar");
  const edited = old ? editEvent(old.text, place.key, input, timezone) : newEvent(uid, input, timezone);

  const title = shorten(edited.title, TITLE_CHARS);
  const span = new Message((style) => style.escape(spanText(edited.span, timezone, style.language)));
  const when = input.repeat || input.series ? say.wholeSeries({ when: span }) : span;
  const summary = say.changed({ verb: input.action, title, when, calendar: place.calendar.name });
  const edit = { path: place.path, before: old?.text ?? null, after: edited.text };
  const shown = Object.entries({ [input.action]: edited.title, when, location: input.location, notes: input.notes });
  return {
    approval: approvalFor(
      edit,
      shown.flatMap(([label, text]) => (text ? say.lineField({ label, text }) : [])),
    ),
    async make() {
      const server = writer(account);
      await server.replace(place.url, old, edited.text);
      // An undo compares with the server's own wording.
      const stored = edited.text ? await server.get(place.url).catch(() => undefined) : undefined;
      const change = store.journey.record({
        ...{ kind: CALENDAR_CHANGE, subject: title, summary, sessionId: run.sessionId, audience: run.origin.audience },
        edits: [{ ...edit, after: stored?.text ?? edited.text }],
      });
      run.announce(say.announce({ summary, id: String(change.id) }));
      const newId = isNew && !input.repeat ? ` Its id is ${place.path}.` : "";
      return `${summary}${newId} To take it back: undo with id ${change.id}.`;
    },
  };
}
