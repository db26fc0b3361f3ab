import { basename, dirname, join, relative } from "node:path";
import { counted } from "../../../base/text.ts";
import { variablesOf } from "../../shell/rights.ts";
import { applyEdits, editsBetween, hashOf, readFiles } from "../../skills/files.ts";
import { type Candidate, inspectFolder } from "../../skills/install.ts";
import { MANIFEST, readManifest } from "../../skills/manifest.ts";
import { pinEdits } from "../../skills/pins.ts";
import { describeDanger } from "../../skills/scan.ts";
import { SKILL } from "../../skills/versions.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import { oldPathsIn } from "./paths.ts";
import { keyOf, type Plan } from "./plan.ts";
import { isCredential } from "./settings.ts";
import { placeWhole } from "./whole.ts";

/** By name. */
export type NewSkills = Map<string, { isPrivate: boolean; oldPaths: string[] }>;

/** Each gets the check of `limpet skills install`. */
export function planSkills(plan: Plan, old: OldHome): NewSkills {
  const { skills } = plan.app;
  const seen = new Set<string>();
  const taken: NewSkills = new Map();
  // A skill does not get the key of a model, a channel or a server just by asking for it.
  const inUse = new Set(plan.handled);
  const mayAskFor = (name: string): boolean => !inUse.has(name) && !isCredential(name);

  for (const { folder, given, isPublished } of old.skills) {
    const candidate = plan.checked(`Skill ${basename(folder)}`, () => inspectFolder(skills, folder));
    if (!candidate) continue;
    const { name, sha256, dangers, files } = candidate;
    const [what, key] = [`Skill ${name}`, keyOf(name, sha256)];
    if (seen.has(name)) {
      plan.leave(what, `${plan.source.nameOf(folder)} was hidden by another of that name.`);
      continue;
    }
    seen.add(name);
    const { variables } = readManifest(files[MANIFEST] ?? "");
    const granted = [...new Set([...given, ...variables.filter(mayAskFor)])].filter((variable) => {
      const value = old.variables[variable];
      return value && !isCredential(variable) && plan.set(`Variable ${variable}`, "to .env", [], { [variable]: value });
    });

    const present = skills.loader.folderOf(name, "workspace") ?? skills.loader.folderOf(name, "installed");
    const isHere = plan.isDone(key) || (present && plan.checked(what, () => hashOf(readFiles(present))) === sha256);
    const lines = dangers.slice(0, 3).map(describeDanger).join("; ");
    if (!isHere && present) plan.leave(what, "Limpet has its own of that name, which stays.");
    else if (!isHere && lines)
      plan.leave(what, `It is held for review (${lines}). To read it and decide: limpet skills install ${folder}`);
    else {
      if (present || !isHere) planAccess(plan, name, granted, variables);
      if (isHere) continue;
      // What the owner or the old assistant wrote may hold private facts.
      const isPrivate = !isPublished || granted.length > 0;
      const detail = [
        `${counted(Object.keys(files).length, "file")}; no line matches a known danger`,
        isPrivate ? say.forOwners() : say.forAll(),
      ].join("; ");
      plan.add({ what, detail, key, apply: () => place(plan, candidate, isPrivate) });
      const oldPaths = oldPathsIn(plan, files[MANIFEST] ?? "");
      if (oldPaths.length > 0)
        plan.leave(
          `Paths in the skill ${name}`,
          String(say.oldPaths({ paths: oldPaths.join(", "), folder: "{baseDir}" })),
        );
      taken.set(name, { isPrivate, oldPaths });
    }
  }
  return taken;
}

function planAccess(plan: Plan, skill: string, granted: string[], wanted: string[]): void {
  const unseen = (names: string[]): string[] => names.filter((name) => !variablesOf(plan.config).includes(name));
  for (const variable of unseen(granted)) {
    const [what, key] = [`Access to ${variable}`, keyOf("terminal.env", variable)];
    if (plan.isDone(key) || plan.steps.some((step) => step.key === key)) continue;
    const apply = () => plan.app.settings.append(["terminal", "env"], variable);
    plan.add({ what, detail: String(say.givenToCommands({ skill, variable })), key, apply });
  }
  const lacking = unseen(wanted).filter((name) => !granted.includes(name));
  if (lacking.length > 0)
    plan.leave(
      `Access to ${lacking.join(", ")} for the skill ${skill}`,
      String(say.notGivenToCommands({ variable: lacking[0] ?? "" })),
    );
}

function place({ app, title }: Plan, { name, origin, sha256, files }: Candidate, isPrivate: boolean): void {
  const { home } = app.settings;
  const parent = isPrivate ? home.ownSkills : home.installedSkills;
  const pin = isPrivate ? [] : pinEdits(home, name, { origin, sha256 });
  const edits = [...editsBetween(relative(home.root, join(parent, name)), {}, files), ...pin];
  app.store.db.transaction(() => {
    const summary = say.importedSkill({ name, title });
    app.store.journey.record({ audience: "private", kind: SKILL, subject: name, summary, edits });
    applyEdits(home.root, pin);
    placeWhole(parent, name, (path) => applyEdits(dirname(path), editsBetween(basename(path), {}, files)));
  });
}
