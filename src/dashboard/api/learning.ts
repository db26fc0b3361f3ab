import * as z from "zod";
import { printable } from "../../config/text.ts";
import { TARGETS } from "../../memory/files.ts";
import { readableDiff } from "../../skills/files.ts";
import { manifestText } from "../../skills/shelf.ts";
import { CHANGE_STATUSES } from "../../store/journey.ts";
import type { DashboardParts } from "../parts.ts";
import { audience, id, PAGE_ROWS, pageOf, procedure } from "./procedure.ts";

const memoryFile = { audience, target: z.enum(TARGETS) };
const reason = "From the dashboard.";

export function learningApi({ store: { journey }, memory, skills }: DashboardParts) {
  function noticeEdits(): void {
    memory.noticeEdits();
    skills.versions.notice();
  }

  return {
    journey: procedure(
      { kind: z.string().optional(), status: z.enum(CHANGE_STATUSES).optional(), cursor: id.optional() },
      ({ cursor, ...filter }) => {
        noticeEdits();
        const changes = journey.list({ ...filter, beforeId: cursor, limit: PAGE_ROWS });
        return pageOf(
          changes.map(({ edits: _, ...change }) => change),
          (last) => last.id,
        );
      },
    ),
    diff: procedure({ id }, ({ id }) => readableDiff(journey.require(id).edits)),
    decide: procedure({ id, verb: z.enum(["approve", "reject", "undo"]) }, ({ id, verb }) => {
      noticeEdits();
      return journey[verb](id).summary;
    }),

    audiences: procedure({}, () => memory.files.audiences()),
    memory: procedure({ audience }, ({ audience }) => memory.view(audience)),
    remember: procedure(
      { ...memoryFile, text: z.string(), old: z.string().optional(), pin: z.boolean().optional() },
      ({ text, old, ...request }) =>
        (old === undefined
          ? memory.add({ ...request, reason }, text)
          : memory.replace({ ...request, reason }, old, text)
        ).report,
    ),
    forget: procedure(
      { ...memoryFile, text: z.string() },
      ({ text, ...request }) => memory.remove({ ...request, reason }, text).report,
    ),
    archive: procedure({ audience, cursor: id.optional() }, ({ audience, cursor }) =>
      pageOf(memory.passages.archived(audience, cursor, PAGE_ROWS), (last) => last.id),
    ),

    skills: procedure({}, () => ({ items: skills.list(), broken: skills.shelf.broken() })),
    skillText: procedure({ name: z.string() }, ({ name }) => printable(manifestText(skills.require(name).folder))),
    lockSkill: procedure({ name: z.string(), locked: z.boolean() }, ({ name, locked }) =>
      skills.setLocked(name, locked),
    ),
  };
}
