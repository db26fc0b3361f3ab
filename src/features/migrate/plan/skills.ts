import { basename } from "node:path";
import { counted } from "../../../base/text.ts";
import { inspectFolder, install } from "../../skills/install.ts";
import { MANIFEST, readManifest } from "../../skills/manifest.ts";
import { describeDanger } from "../../skills/scan.ts";
import type { OldHome } from "../old-home.ts";
import { keyOf, type Plan } from "./plan.ts";
import { isCredential } from "./settings.ts";

/** Each gets the check of `limpet skills install`. Returns the names of those that will be installed. */
export function planSkills(plan: Plan, old: OldHome): string[] {
  const { skills } = plan.app;
  const seen = new Set<string>();
  return old.skills.flatMap((folder) => {
    const candidate = plan.checked(`Skill ${basename(folder)}`, () => inspectFolder(skills, folder));
    if (!candidate) return [];
    const { name, sha256, dangers, diff, files } = candidate;
    const what = `Skill ${name}`;
    const leave = (why: string) => plan.leave(what, why) ?? [];
    if (seen.has(name)) return leave(`${plan.source.nameOf(folder)} was hidden by another of that name.`);
    seen.add(name);
    const { variables } = readManifest(files[MANIFEST] ?? "");
    for (const [variable, value] of Object.entries(old.variables))
      if (variables.includes(variable) && !plan.handled.has(variable) && !isCredential(variable))
        plan.set(`Variable ${variable}`, "to .env", [], { [variable]: value });
    const key = keyOf(name, sha256);
    if (plan.isDone(key) || diff === "") return [];
    if (diff || skills.loader.folderOf(name, "workspace"))
      return leave("Limpet has its own of that name, which stays.");
    if (dangers.length > 0) {
      const lines = dangers.slice(0, 3).map(describeDanger).join("; ");
      return leave(`It is held for review (${lines}). To read it and decide: limpet skills install ${folder}`);
    }
    const unseen = variables.filter((variable) => !plan.config.terminal.env.includes(variable));
    if (unseen.length > 0)
      plan.leave(`Access to ${unseen.join(", ")} for the skill ${name}`, "Commands see only what terminal.env lists.");
    const detail = `${counted(Object.keys(files).length, "file")}; no line matches a known danger`;
    plan.add({ what, detail, key, apply: () => install(skills, candidate) });
    return name;
  });
}
