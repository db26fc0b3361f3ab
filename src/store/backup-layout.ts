// What a backup holds. Paths are relative to the home.
import { posix } from "node:path";
import * as z from "zod";

export const MANIFEST = "limpet-backup.json";
export const manifestSchema = z.object({ created: z.string(), secrets: z.boolean(), files: z.int() });
export type Manifest = z.output<typeof manifestSchema>;

/** Belongs to this machine or to another profile. It is never backed up, and a restore leaves it in place. */
export const isLocal = (path: string): boolean =>
  /^(profiles|logs|locks|extras|covers|copies|replaced|chat-history\.json|gateway\.sock|\w+\.lock|\.backup|\.restore|lost\+found)(\/|$)/.test(
    path,
  );

/** Variables, MCP servers' OAuth tokens, and what channels keep of their logins. */
export const isSecret = (path: string): boolean =>
  /^(mcp|channels)(\/|$)|(^|\/)\.env(?!\.example$)(\.[^/]*)?$/.test(path);

export const isDatabase = (path: string): boolean => /^state\.db(-wal|-shm|-journal)?$/.test(path);

/** Only a person makes a link in these folders, to keep a part of the home elsewhere. A backup holds what it leads to. */
export const followsLink = (path: string): boolean =>
  [".", "workspace", "workspace/skills", "skills", "hooks"].includes(posix.dirname(path));

export const isInside = (path: string): boolean => !posix.isAbsolute(path) && !path.split("/").includes("..");

/** Any other link is kept as a link, if it stays in the home. */
export const keepsLink = (path: string, target: string): boolean =>
  !followsLink(path) && !posix.isAbsolute(target) && isInside(posix.join(posix.dirname(path), target));

/** For a file's name. */
export const timestamp = (): string => new Date().toISOString().slice(0, 19).replaceAll(":", "");
