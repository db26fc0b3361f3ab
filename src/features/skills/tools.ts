import * as z from "zod";
import { pageFor } from "../../agent/pages.ts";
import { defineTool, WORKING_RUNS } from "../../agent/tool.ts";
import type { Settings } from "../../config/settings.ts";
import { appliedNotice, pendingNotice } from "./chat.ts";
import { MANIFEST } from "./manifest.ts";
import { say } from "./messages.ts";
import { propose } from "./propose.ts";
import { ratedNote } from "./ratings.ts";
import { shortDescription } from "./skill-index.ts";
import type { Skills } from "./skills.ts";
import { waitingLike, waitingNote } from "./waiting.ts";

const MATCHES_SHOWN = 8;
const DESCRIPTION_CHARS = 300;

export const skillViewTool = (skills: Skills, { secrets }: Settings) =>
  defineTool({
    name: "skill_view",
    description:
      "Load a skill's instructions, or one of its files by path. Keywords in place of a name search the skills.",
    input: z.object({
      name: z.string(),
      path: z.string().optional().describe("omit for instructions"),
      offset: z.number().min(0).optional(),
    }),
    longResults: true,
    runs: [...WORKING_RUNS, "review", "flush"],
    guests: true,
    run({ name, path, offset }, run) {
      const { origin, kind, sessionId } = run;
      const skill = skills.loader.find(name, origin.audience);
      if (!skill) {
        const matches = skills.search(name, origin.audience).slice(0, MATCHES_SHOWN);
        const waiting = waitingNote(waitingLike(skills, name, origin.audience));
        if (matches.length === 0)
          return {
            text: `No skill has that name or matches those words. Go on without one.\n${waiting}`.trim(),
            failed: true,
          };
        const usage = skills.ratings.byName();
        const lines = matches.map(
          (match) =>
            `- ${match.name}${ratedNote(usage.get(match.name))}: ${shortDescription(match, DESCRIPTION_CHARS)}`,
        );
        return ["No skill has that name. These match; load one by its name:", ...lines, waiting].join("\n").trim();
      }
      // A review reads in order to patch, so it gets the file as written, and that is no use of the skill.
      const text = path || kind === "review" ? skills.file(skill, path || MANIFEST) : skills.use(skill, sessionId);
      return pageFor(run, secrets.mask(text), { offset });
    },
  });

export const skillManageTool = (skills: Skills) =>
  defineTool({
    name: "skill_manage",
    summary: "{action: create, name, content: SKILL.md} also patch, delete",
    description:
      "Keep a procedure as a skill. create takes the whole file as content; SKILL.md starts with name and description " +
      "(what it does and when to use it) between lines of ---. patch takes old_text and new_text, or content. " +
      "path names another file of the skill, such as scripts/run.sh.",
    input: z.object({
      action: z.enum(["create", "patch", "delete"]),
      name: z.string(),
      path: z.string().optional(),
      content: z.string().optional(),
      old_text: z.string().optional(),
      new_text: z.string().optional(),
      reason: z.string().optional().describe("One line on why, for the skill's history"),
    }),
    uses: { create: ["name", "path", "content", "reason"], delete: ["name", "path", "reason"] },
    runs: ["chat", "job", "review", "flush"],
    run({ reason, ...proposal }, run) {
      const { change, waits } = propose(skills, proposal, {
        sessionId: run.about?.sessionId ?? run.sessionId,
        audience: run.origin.audience,
        reason: reason || run.about?.reason || say.writtenDuring({ kind: run.kind }),
        outside: run.holdsOutsideText(),
      });
      run.announce(waits ? pendingNotice(change, waits) : appliedNotice(change));
      if (!waits) return `${change.summary}. The owner has been told.`;
      return `Not applied yet: it waits for the owner's approval as change ${change.id}. They were shown it, with the reason "${waits}". Do not try again.`;
    },
  });
