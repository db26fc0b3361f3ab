import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { packageRoot } from "../base/files.ts";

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
  if (!/^[a-z0-9][a-z0-9_-]{0,39}$/i.test(profile))
    throw new UsageError(`"${profile}" cannot be a profile's name. Use up to 40 letters, digits, "-" and "_".`);
  return homeAt(join(main.profiles, profile));
}

/** Adds what is missing. The workspace's Markdown is laid only in a home not yet used, so a deleted file stays deleted. */
export function completeHome(home: Home): void {
  for (const folder of [home.root, home.logs, home.hooks, home.installedSkills, home.ownSkills, home.files])
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(home.config)) cpSync(join(packageRoot, "config.yaml"), home.config);
  if (!existsSync(home.env)) writeFileSync(home.env, "", { mode: 0o600 });
  if (!existsSync(home.database))
    cpSync(join(packageRoot, "workspace"), home.workspace, { recursive: true, force: false });
}
