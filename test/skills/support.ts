import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { skillIndex } from "../../src/features/skills/skill-index.ts";
import { skillManageTool, skillViewTool } from "../../src/features/skills/tools.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";

export const GUEST = { ...TERMINAL_ORIGIN, role: "guest", person: "telegram:7", audience: "guest:telegram:7" };

export const skillText = (name, description = `About ${name}.`, body = `Steps for ${name}.`, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\n\n${body}\n`;

/** `files` is the text of SKILL.md, or contents by path. */
export function putSkill(root, path, files = skillText(path.split("/").at(-1))) {
  for (const [name, content] of Object.entries(typeof files === "string" ? { "SKILL.md": files } : files)) {
    mkdirSync(dirname(join(root, path, name)), { recursive: true });
    writeFileSync(join(root, path, name), content);
  }
  return join(root, path);
}

export function makeSkills(config = {}, env = {}) {
  const { settings, store, skills, warnings, notices, close } = openTestApp(makeSettings(config, env));
  onTestFinished(close);
  const briefing = skillIndex(skills);
  return {
    ...{ settings, store, skills, warnings, notices, home: settings.home },
    index: (origin = TERMINAL_ORIGIN) => briefing.lines(origin),
    view: (input, run = makeRun()) => skillViewTool(skills, settings).run(input, run),
    manage: (input, run = makeRun()) => skillManageTool(skills).run(input, run),
  };
}
