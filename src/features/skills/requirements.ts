import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Text } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { valueAt } from "../../config/yaml.ts";
import type { Requirements } from "./manifest.ts";
import { say } from "./messages.ts";

const PLATFORMS: Record<string, string> = { macos: "darwin", windows: "win32" };

/** Hermes also names sets of tools, such as `web` or `file`. */
export const hasTool = (wanted: string, tools: string[]): boolean =>
  tools.some((tool) => `_${tool}_`.includes(`_${wanted}_`));

/** What this machine lacks, each as words that follow "needs". */
export function unmet(requires: Requirements, settings: Settings, tools: string[]): Text[] {
  const { systems, programs, anyProgram, variables } = requires;
  const isThisSystem = (name: string): boolean =>
    (PLATFORMS[name.toLowerCase()] ?? name.toLowerCase()) === process.platform;
  const isInstalled = (program: string): boolean =>
    (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
  const isSet = (key: string): boolean => {
    const [section, channel = ""] = key.split(".");
    if (section === "channels") return settings.channelsOn.includes(channel);
    // OpenClaw switches a skill on by this setting. Here, having the skill does.
    return /^skills\.entries\..+\.enabled$/.test(key) || !!valueAt(settings.config, key.split("."));
  };
  const anyOf = (names: string[]): Text =>
    names.length > 1 ? say.neededEither({ first: String(names[0]), rest: anyOf(names.slice(1)) }) : names.join();
  return [
    systems.some(isThisSystem) ? "" : anyOf(systems),
    ...programs.filter((program) => !isInstalled(program)),
    anyProgram.some(isInstalled) ? "" : anyOf(anyProgram),
    ...variables.filter((name) => !settings.variable(name)),
    ...requires.settings.filter((key) => !isSet(key)).map((key) => say.neededSetting({ key })),
    ...requires.tools.filter((tool) => !hasTool(tool, tools)).map((tool) => say.neededTool({ tool })),
  ].filter(Boolean);
}
