import * as z from "zod";
import type { ApprovalRequest } from "../../agent/tool.ts";

export const CALENDAR_CHANGE = "calendar";

export const input = z.object({
  action: z.enum(["list", "free", "add", "change", "remove", "undo"]),
  start: z.string().optional().describe("2026-03-14 09:30 in the owner's zone, or 2026-03-14 for a whole day"),
  end: z.string().optional().describe("A date includes that day"),
  calendar: z.string().optional().describe("Its name. Default: all, and for add the usual one"),
  query: z.string().optional().describe("list: only events with this text"),
  minutes: z.int().min(1).optional().describe("free: the shortest gap. Default: 30"),
  hours: z.string().optional().describe("free: default 09:00-18:00"),
  id: z.string().optional().describe("change, remove: from list. undo: the change, by default the last"),
  series: z.boolean().optional().describe("change, remove: every date of a repeating event, not only this one"),
  title: z.string().optional(),
  location: z.string().optional(),
  notes: z.string().optional(),
  repeat: z.string().optional().describe("add: an RRULE, such as FREQ=WEEKLY;COUNT=10"),
});

export type Input = z.output<typeof input>;

/** A change that has been worked out, and not yet made. */
export interface Plan {
  approval?: ApprovalRequest;
  make(): Promise<string>;
}
