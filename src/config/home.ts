import { chmodSync, cpSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError, UserError } from "../base/errors.ts";
import { packageRoot } from "../base/files.ts";
import { say } from "./messages.ts";

const STICKY = 0o1000;

export function homeAt(folder: string) {
  const root = resolve(folder);
  const workspace = join(root, "workspace");
  return {
    root,
    config: join(root, "config.yaml"),
    env: join(root, ".env"),
    database: join(root, "state.db"),
    logs: join(root, "logs"),
    hooks: join(root, "hooks"),
    installedSkills: join(root, "skills"),
    /** Images that the log refers to, out of the tools' reach. */
    media: join(root, "media"),
    profiles: join(root, "profiles"),
    /** The renames that a restore has still to make. */
    restorePlan: join(root, ".restore", "plan.json"),
    workspace,
    ownSkills: join(workspace, "skills"),
    /** The private working folder. */
    files: join(workspace, "files"),
    /** Holds a working folder for each other audience. */
    groups: join(workspace, "groups"),
  };
}

export const skillFoldersOf = (home: Home) => ({
  workspace: home.ownSkills,
  installed: home.installedSkills,
  bundled: join(packageRoot, "skills"),
});

export type Home = ReturnType<typeof homeAt>;

export function findHome(profile?: string): Home {
  const main = homeAt(process.env.LIMPET_HOME || join(homedir(), ".limpet"));
  if (profile === undefined || profile === "default") return main;
  if (!/^[a-z0-9][a-z0-9_-]{0,39}$/i.test(profile)) throw new UsageError(say.badProfileName({ name: profile }));
  return homeAt(join(main.profiles, profile));
}

export const isProfile = ({ root }: Home): boolean => basename(dirname(root)) === "profiles";

/** The restore of a home takes in its profiles. */
export function requireWhole(home: Home): void {
  const homes = isProfile(home) ? [home, homeAt(join(home.root, "../.."))] : [home];
  const torn = homes.find(({ restorePlan }) => existsSync(restorePlan));
  if (torn) throw new UserError(say.halfRestored({ home: torn.root }));
}

/** A list of what may be in git, so that nothing which Limpet comes to keep here gets in unasked. */
const GITIGNORE = `# Only settings, jobs, hooks, skills, persona and memory belong in git. Keys, the database and logs stay out.
/*
!/.gitignore
!/config.yaml
!/jobs.yaml
!/hooks/
!/skills/
!/workspace/
/workspace/files/
/workspace/groups/
.env*
`;

export function layGitignore(root: string): void {
  const gitignore = join(root, ".gitignore");
  if (!existsSync(gitignore)) writeFileSync(gitignore, GITIGNORE);
}

/** Files are laid only in a home not yet used, so one that was deleted, or is away for a moment, stays so. */
export function completeHome(home: Home): void {
  requireWhole(home);
  repairFolders(home);
  if (existsSync(home.database)) return;
  layGitignore(home.root);
  if (!existsSync(home.config)) cpSync(join(packageRoot, "config.yaml"), home.config);
  if (!existsSync(home.env)) writeFileSync(home.env, "", { mode: 0o600 });
  cpSync(join(packageRoot, "workspace"), home.workspace, { recursive: true, force: false });
}

/** Makes the folders that are missing, and shuts out other users. */
export function repairFolders(home: Home): void {
  for (const folder of [home.root, home.logs, home.hooks, home.installedSkills, home.ownSkills, home.files])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  closeToOthers(home.env);
  if (!closeToOthers(home.root)) for (const path of [home.database, home.workspace, home.logs]) closeToOthers(path);
}

/** False where that is not Limpet's to do, as for a shared folder or a volume that another user owns. */
function closeToOthers(path: string): boolean {
  try {
    const { mode } = statSync(path);
    if (mode & STICKY) return false;
    if (mode & 0o077) chmodSync(path, mode & 0o700);
    return true;
  } catch {
    return false;
  }
}
