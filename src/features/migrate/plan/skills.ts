import { basename, dirname, join, relative } from "node:path";
import { joined } from "../../../base/messages.ts";
import { variablesOf } from "../../shell/rights.ts";
import { applyEdits, editsBetween, hashOf, readFiles } from "../../skills/files.ts";
import { type Candidate, inspectFolder } from "../../skills/install.ts";
import { MANIFEST, readManifest } from "../../skills/manifest.ts";
import { pinEdits } from "../../skills/pins.ts";
import { describeDanger } from "../../skills/scan.ts";
import { SKILL } from "../../skills/versions.ts";
import { keyOf } from "../keys.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import { oldPathsIn } from "./paths.ts";
import type { Plan } from "./plan.ts";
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
    const candidate = plan.checked(say.skill({ name: basename(folder) }), () => inspectFolder(skills, folder));
    if (!candidate) continue;
    const { name, sha256, dangers, files } = candidate;
    const [what, key] = [say.skill({ name }), keyOf(name, sha256)];
    if (seen.has(name)) {
      plan.leave(what, say.shadowed({ folder: plan.source.nameOf(folder) }));
      continue;
    }
    seen.add(name);
    const { variables } = readManifest(files[MANIFEST] ?? "");
    const granted = [...new Set([...given, ...variables.filter(mayAskFor)])].filter((variable) => {
      const value = old.variables[variable];
      return (
        value &&
        !isCredential(variable) &&
        plan.set(say.variable({ name: variable }), say.toEnv(), [], { [variable]: value })
      );
    });

    const present = skills.loader.folderOf(name, "workspace") ?? skills.loader.folderOf(name, "installed");
    const isHere = plan.isDone(key) || (present && plan.checked(what, () => hashOf(readFiles(present))) === sha256);
    const lines = joined(dangers.slice(0, 3).map(describeDanger), "; ");
    if (!isHere && present) plan.leave(what, say.hasOwnSkill());
    else if (!isHere && dangers.length > 0) plan.leave(what, say.heldSkill({ lines, folder }));
    else {
      if (present || !isHere) planAccess(plan, name, granted, variables);
      if (isHere) continue;
      // What the owner or the old assistant wrote may hold private facts.
      const isPrivate = !isPublished || granted.length > 0;
      const detail = say.checkedSkill({
        count: Object.keys(files).length,
        readers: isPrivate ? say.forOwners() : say.forAll(),
      });
      plan.add({ what, detail, key, apply: () => place(plan, candidate, isPrivate) });
      const oldPaths = oldPathsIn(plan, files[MANIFEST] ?? "");
      if (oldPaths.length > 0)
        plan.leave(say.skillPaths({ name }), say.oldPaths({ paths: oldPaths.join(", "), folder: "{baseDir}" }));
      taken.set(name, { isPrivate, oldPaths });
    }
  }
  return taken;
}

function planAccess(plan: Plan, skill: string, granted: string[], wanted: string[]): void {
  const unseen = (names: string[]): string[] => names.filter((name) => !variablesOf(plan.config).includes(name));
  for (const variable of unseen(granted)) {
    const [what, key] = [say.accessTo({ name: variable }), keyOf("terminal.env", variable)];
    if (plan.isDone(key) || plan.steps.some((step) => step.key === key)) continue;
    const apply = () => plan.app.settings.append(["terminal", "env"], variable);
    plan.add({ what, detail: say.givenToCommands({ skill, variable }), key, apply });
  }
  const lacking = unseen(wanted).filter((name) => !granted.includes(name));
  if (lacking.length > 0)
    plan.leave(
      say.skillAccess({ names: lacking.join(", "), skill }),
      say.notGivenToCommands({ variable: lacking[0] ?? "" }),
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
