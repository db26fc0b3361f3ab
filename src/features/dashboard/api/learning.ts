import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import { CHANGE_STATUSES } from "../../../store/journey.ts";
import { readableDiff } from "../../../store/journey-edits.ts";
import { TARGETS } from "../../memory/files.ts";
import type { Request } from "../../memory/memory.ts";
import { manifestText } from "../../skills/loader.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { audience, id, PAGE_ROWS, pageOf, procedure } from "./procedure.ts";

const memoryFile = { audience, target: z.enum(TARGETS) };
const reason = say.fromDashboard();

export function learningApi({ settings, store: { journey }, memory, skills, extensions }: DashboardContext) {
  function noticeEdits(): void {
    for (const each of extensions.all) each.noticeEdits?.();
  }

  /** Memory also takes a part of an entry, so text that is out of date could name an entry that the page never showed. */
  function entryShownAs(shown: string, { audience, target }: Request): string {
    const entries = memory.view(audience).find((file) => file.target === target)?.entries;
    const entry = entries?.find(({ text }) => settings.secrets.mask(text) === shown);
    if (!entry) throw new UserError(say.entryChanged());
    return entry.text;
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
    decide: procedure({ id, verb: z.enum(["approve", "reject", "undo"]) }, async ({ id, verb }) => {
      noticeEdits();
      return (verb === "undo" ? await journey.undoAnywhere(id) : journey[verb](id)).summary;
    }),

    audiences: procedure({}, () => memory.files.audiences()),
    memory: procedure({ audience }, ({ audience }) => memory.view(audience)),
    remember: procedure(
      { ...memoryFile, text: z.string(), old: z.string().optional(), pin: z.boolean().optional() },
      ({ text, old, ...request }) =>
        (old === undefined
          ? memory.add({ ...request, reason }, text)
          : memory.replace({ ...request, reason }, entryShownAs(old, request), text)
        ).report,
    ),
    forget: procedure(
      { ...memoryFile, text: z.string() },
      ({ text, ...request }) => memory.remove({ ...request, reason }, entryShownAs(text, request)).report,
    ),
    archive: procedure({ audience, cursor: id.optional() }, ({ audience, cursor }) =>
      pageOf(memory.passages.archived(audience, cursor, PAGE_ROWS), (last) => last.id),
    ),

    skills: procedure({ text: z.string().default(""), cursor: id.default(0) }, ({ text, cursor }) => {
      const found = skills
        .list("private")
        .filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(text.toLowerCase()));
      const rows = found.slice(cursor, cursor + PAGE_ROWS);
      return { ...pageOf(rows, () => cursor + PAGE_ROWS), count: found.length, broken: skills.loader.broken() };
    }),
    skillText: procedure({ name: z.string() }, ({ name }) =>
      printable(manifestText(skills.require(name, "private").folder)),
    ),
    lockSkill: procedure({ name: z.string(), locked: z.boolean() }, ({ name, locked }) =>
      skills.setLocked(name, locked),
    ),
  };
}
