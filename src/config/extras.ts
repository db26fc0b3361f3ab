import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, UserError } from "../base/errors.ts";
import { writeWhole } from "../base/files.ts";
import { proxyVariables } from "../base/proxy.ts";
import { type Home, isProfile } from "./home.ts";
import { say } from "./messages.ts";

/** Packages that the default install leaves out, each with the oldest Node to run it on. */
export const EXTRAS = {
  modal: { name: "modal", version: "0.11.2", node: 22 },
  feishu: { name: "@larksuiteoapi/node-sdk", version: "1.74.0", node: 20 },
  // Never bundled: it needs libsignal, which is GPL. Releases before rc12 accept spoofed senders.
  whatsappweb: { name: "baileys", version: "7.0.0-rc14", node: 20 },
};

export type Extra = keyof typeof EXTRAS;

const requireModule = createRequire(import.meta.url);

/** In the home, so that they outlast an upgrade of Limpet and need no root. */
const folderOf = (home: Home, extra: Extra): string => join(home.root, "extras", extra);

/** A clone has the packages that its tests use. */
function isBesideLimpet(name: string): boolean {
  const folders = requireModule.resolve.paths(name) ?? [];
  return folders.some((folder) => basename(folder) === "node_modules" && existsSync(join(folder, name)));
}

export async function importExtra<Module>(home: Home, extra: Extra): Promise<Module> {
  const entry = join(folderOf(home, extra), "index.mjs");
  if (existsSync(entry)) return import(pathToFileURL(entry).href);
  if (isBesideLimpet(EXTRAS[extra].name)) return requireModule(EXTRAS[extra].name);
  const profile = isProfile(home) ? `--profile ${basename(home.root)} ` : "";
  throw new UserError(say.notInstalled({ name: EXTRAS[extra].name, command: `limpet ${profile}install ${extra}` }));
}

export async function installExtra(home: Home, extra: Extra): Promise<void> {
  const { name, version } = EXTRAS[extra];
  const folder = folderOf(home, extra);
  writeWhole(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
  const npm = spawn("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: folder,
    env: { ...process.env, ...proxyVariables() },
    stdio: "inherit",
  });
  const [status] = await once(npm, "exit").catch((error) => {
    throw new UserError(say.noNpm({ cause: messageOf(error) }));
  });
  if (status !== 0) throw new UserError(say.npmFailed({ name, version }));
  // Node resolves a package from the file that imports it. Written last, this also marks a finished install.
  writeWhole(join(folder, "index.mjs"), `export * from "${name}";\n`);
}
