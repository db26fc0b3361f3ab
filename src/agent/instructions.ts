import { join } from "node:path";
import { readText } from "../base/files.ts";
import type { Home } from "../config/home.ts";
import type { Briefing } from "./briefing.ts";

/** AGENTS.md, a paragraph at a time, so that an edit reaches open sessions as a short note. It may hold private facts. */
export const standingInstructions = (home: Home): Briefing => ({
  title: "Standing instructions",
  lines: ({ audience }) =>
    ((audience === "private" && readText(join(home.workspace, "AGENTS.md"))) || "")
      .split(/\n{2,}/)
      .map((part) => part.trim())
      .filter(Boolean),
});
