import * as z from "zod";
import { printable } from "../../../base/text.ts";
import { CHANGE_STATUSES } from "../../../store/journey.ts";
import { readableDiff } from "../../../store/journey-edits.ts";
import { fromArchived, labelOf } from "../../memory/entries.ts";
import { TARGETS } from "../../memory/files.ts";
import { manifestText } from "../../skills/loader.ts";
import { descriptionForPeople } from "../../skills/skill-index.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { audience, id, PAGE_ROWS, pageAt, pageOf, procedure } from "./procedure.ts";

const memoryFile = { audience, target: z.enum(TARGETS) };
const entryId = z.union([z.string(), id]);
const reason = say.fromDashboard();

export function learningApi({ store: { journey, sessions }, memory, skills, extensions }: DashboardContext) {
  function noticeEdits(): void {
    for (const each of extensions.all) each.noticeEdits?.();
  }

  return {
    journey: procedure(
      { kind: z.string().optional(), status: z.enum(CHANGE_STATUSES).optional(), cursor: id.optional() },
      ({ cursor, ...filter }) => {
        noticeEdits();
        const changes = journey.list({ ...filter, beforeId: cursor, limit: PAGE_ROWS });
        return pageOf(
          changes.map(({ edits: _, ...change }) => ({ ...change, sessionId: sessions.get(change.sessionId)?.id })),
          (last) => last.id,
        );
      },
    ),
    diff: procedure({ id }, ({ id }) => readableDiff(journey.require(id).edits)),
    /** Without `isAgreed`, it changes nothing where there is a `question` to ask first. */
    decide: procedure(
      { id, verb: z.enum(["approve", "reject", "undo", "redo"]), isAgreed: z.boolean().optional() },
      async ({ id, verb, isAgreed }) => {
        noticeEdits();
        if (verb === "approve" || verb === "reject") return { summary: journey[verb](id).summary };
        const question = !isAgreed && (await journey.questionBefore(verb, id));
        return question ? { question } : { summary: (await journey[`${verb}Anywhere`](id)).summary };
      },
    ),

    memory: procedure({ audience }, ({ audience }) => memory.view(audience)),
    remember: procedure(
      {
        ...memoryFile,
        text: z.string(),
        id: entryId.optional(),
        heading: z.string().optional(),
        pin: z.boolean().optional(),
      },
      ({ text, id, ...request }) =>
        (id === undefined
          ? memory.add({ ...request, reason }, text)
          : memory.replace({ ...request, reason }, { id }, text)
        ).report,
    ),
    forget: procedure(
      { ...memoryFile, id: entryId },
      ({ id, ...request }) => memory.remove({ ...request, reason }, { id }).report,
    ),
    restore: procedure(
      { ...memoryFile, id },
      ({ id, ...request }) => memory.restore({ ...request, reason }, { id }).report,
    ),
    archive: procedure({ audience, cursor: id.optional() }, ({ audience, cursor }) => {
      const rows = memory.passages.archived(audience, cursor, PAGE_ROWS).map(({ id, kind, source, text, atMs }) => {
        const target = TARGETS.find((each) => kind === "archive" && memory.files.of(audience, each).source === source);
        return { id, source, atMs, target, text: target ? labelOf(fromArchived(text)) : text };
      });
      return pageOf(rows, (last) => last.id);
    }),

    skills: procedure({ text: z.string().default(""), cursor: id.default(0) }, ({ text, cursor }) => {
      const all = skills.list("private");
      const byWords = skills.search(text, "private").flatMap(({ name }) => all.filter((skill) => skill.name === name));
      const byLetters = all.filter(({ name, description }) =>
        `${name} ${description}`.toLowerCase().includes(text.toLowerCase()),
      );
      const found = [...new Set([...byWords, ...byLetters])].map((skill) => ({
        ...skill,
        description: descriptionForPeople(skill, Infinity),
      }));
      return { ...pageAt(found, cursor), count: found.length, broken: skills.loader.broken() };
    }),
    skillText: procedure({ name: z.string() }, ({ name }) =>
      printable(manifestText(skills.require(name, "private").folder)),
    ),
    lockSkill: procedure({ name: z.string(), locked: z.boolean() }, ({ name, locked }) =>
      skills.setLocked(name, locked),
    ),
  };
}
