import { may } from "../../access/policy.ts";
import type { App, OpenFeature } from "../../app/feature.ts";
import { openShell } from "../shell/open.ts";
import { skillCommands, skillShortcuts } from "./chat.ts";
import { skillIndex } from "./skill-index.ts";
import { Skills } from "./skills.ts";
import { skillManageTool, skillViewTool } from "./tools.ts";
import { SKILL } from "./versions.ts";
import { newlyWaiting } from "./waiting.ts";

export function openSkills(app: App) {
  const skills = new Skills(app, app.use(openShell).sandbox);
  app.store.journey.on("approved", ({ kind, subject }) => kind === SKILL && skills.copies.catchUp(subject));
  const feature: OpenFeature = {
    tools: [skillViewTool(skills, app.settings), skillManageTool(skills)],
    commands: skillCommands(skills),
    shortcuts: skillShortcuts(skills),
    promptSections: [skillIndex(skills)],
    turnNotes: async (_, { sessionId, origin }) =>
      may.seePrivate(origin.audience) ? newlyWaiting(skills, sessionId) : [],
    noticeEdits: () => skills.versions.noticeEdits(),
  };
  return { ...feature, skills };
}
