import * as z from "zod";
import { pageFor } from "../../agent/pages.ts";
import { defineTool, WORKING_RUNS } from "../../agent/tool.ts";
import type { Settings } from "../../config/settings.ts";
import { shortDescription } from "./skill-index.ts";
import type { Skills } from "./skills.ts";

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
      const skill = skills.shelf.find(name, origin.audience);
      if (!skill) {
        const matches = skills.search(name, origin.audience).slice(0, MATCHES_SHOWN);
        if (matches.length === 0)
          return { text: "No skill has that name or matches those words. Go on without one.", failed: true };
        const lines = matches.map((match) => `- ${match.name}: ${shortDescription(match, DESCRIPTION_CHARS)}`);
        return ["No skill has that name. These match; load one by its name:", ...lines].join("\n");
      }
      // A review reads in order to patch, so it gets the file as written, and that is no use of the skill.
      const text = path || kind === "review" ? skills.file(skill, path || "SKILL.md") : skills.use(skill, sessionId);
      return pageFor(run, secrets.mask(text), { offset });
    },
  });
