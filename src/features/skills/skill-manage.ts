import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import { appliedNotice, pendingNotice } from "./notices.ts";
import { propose } from "./propose.ts";
import type { Skills } from "./skills.ts";

export const skillManageTool = (skills: Skills) =>
  defineTool({
    name: "skill_manage",
    summary: "create, patch or delete a skill",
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
    runs: ["chat", "job", "review", "flush"],
    run({ reason, ...proposal }, run) {
      const { change, waits } = propose(skills, proposal, {
        sessionId: run.about?.sessionId ?? run.sessionId,
        audience: run.origin.audience,
        reason: reason || run.about?.reason || `Written during a ${run.kind}`,
        outside: run.holdsOutsideText(),
      });
      run.announce(waits ? pendingNotice(change, waits) : appliedNotice(change));
      if (!waits) return `${change.summary}. The owner has been told.`;
      return `Not applied yet: it waits for the owner's approval as change ${change.id}, because ${waits}. The owner has been shown it. Do not try again.`;
    },
  });
