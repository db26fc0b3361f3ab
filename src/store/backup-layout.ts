// What a backup holds. Paths are relative to the home.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import * as z from "zod";
import { readText } from "../base/files.ts";
import type { Home } from "../config/home.ts";

export const MANIFEST = "limpet-backup.json";
export const manifestSchema = z.object({
  created: z.string(),
  secrets: z.boolean(),
  files: z.int(),
  /** The ways to write the path of the home that it was made from. */
  roots: z.array(z.string()).default([]),
  /** Is in each placeholder of a secret, so that no other text can pass for one. */
  seal: z.hex().optional(),
  /** Names the first few files that it lacks for holding a secret, so that a restore can say so. */
  dropped: z.string().optional(),
});
export type Manifest = z.output<typeof manifestSchema>;

/** A profile is laid out like the home that holds it. */
const inOwnHome = (path: string): string => path.replace(/^profiles\/[^/]+\//, "");

/** Belongs to this machine. It is never backed up, and a restore leaves it in place. */
export const isLocal = (path: string): boolean =>
  /^(logs|locks|extras|browser|covers|copies|replaced|chat-history\.json|gateway\.sock|\w+\.lock|\.backup|\.restore|\.accepted\.yaml|\.git|lost\+found)(\/|$)/.test(
    inOwnHome(path),
  );

/** Variables, with the copies that editors leave; the logins to MCP servers and providers; and what channels keep of their logins. */
export const isSecret = (path: string): boolean =>
  /^(mcp|logins|channels)(\/|$)|(^|\/)[.#]?\.env(?!\.example$)([.~#_ -][^/]*)?$/.test(inOwnHome(path));

export const isDatabase = (path: string): boolean => /^state\.db(-wal|-shm|-journal)?$/.test(inOwnHome(path));

/** Only a person makes a link in these folders, to keep a part of the home elsewhere. A backup holds what it leads to. */
export const followsLink = (path: string): boolean =>
  [".", "profiles", "workspace", "workspace/skills", "skills", "hooks"].includes(posix.dirname(inOwnHome(path)));

export const isInside = (path: string): boolean => !posix.isAbsolute(path) && !path.split("/").includes("..");

/** Any other link is kept as a link, if it stays in its home. */
export const keepsLink = (path: string, target: string): boolean =>
  !followsLink(path) && !posix.isAbsolute(target) && isInside(posix.join(posix.dirname(inOwnHome(path)), target));

/** The home itself, as `.`, and then its profiles. */
export function homesIn({ profiles }: Home): string[] {
  const isFolder = (name: string) => statSync(join(profiles, name), { throwIfNoEntry: false })?.isDirectory();
  return [
    ".",
    ...(existsSync(profiles) ? readdirSync(profiles) : []).filter(isFolder).map((name) => `profiles/${name}`),
  ];
}

export function rootsOf({ root }: Home): string[] {
  const rest = root.startsWith(`${homedir()}/`) ? root.slice(homedir().length) : undefined;
  return [root, ...(rest ? [`~${rest}`, `$HOME${rest}`] : [])];
}

/** Where a backup gathers its copy, and where it notes the path of its unfinished archive. */
export const workOf = (home: Home) => ({
  copy: join(home.root, ".backup/home"),
  note: join(home.root, ".backup/unfinished"),
});

/** Also after a backup that was killed. The caller holds `backup.lock`. */
export function clearBackupWork(home: Home): void {
  const unfinished = readText(workOf(home).note);
  if (unfinished?.endsWith(".unfinished")) rmSync(unfinished, { force: true });
  rmSync(join(home.root, ".backup"), { recursive: true, force: true });
}

/** For a file's name. */
export const timestamp = (): string => new Date().toISOString().slice(0, 19).replaceAll(":", "");
