// The one store of what signing in obtains, for MCP servers and for model providers: a private file for each.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readText, writeWhole } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import type { Home } from "./home.ts";
import type { Secrets } from "./secrets.ts";

export const LOGIN_FOLDERS = ["mcp", "logins"] as const;
const LOCK_POLL_MS = 50;

export interface StoredLogin {
  /** It serves only this address. */
  url?: string;
  client?: { client_id: string; client_secret?: string };
  tokens?: { access_token: string; refresh_token?: string; expires_in?: number };
  /** When the tokens were obtained. */
  issuedMs?: number;
}

export const loginFile = ({ root }: Home, folder: (typeof LOGIN_FOLDERS)[number], name: string): string =>
  join(root, folder, `${encodeURIComponent(name)}.json`);

export const loginFiles = ({ root }: Home): string[] =>
  LOGIN_FOLDERS.map((folder) => join(root, folder))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (name.endsWith(".json") ? join(folder, name) : [])));

/** Read it at each use, since another process may have renewed it. A damaged file is no login. */
export function readLogin<Login extends StoredLogin>(file: string, secrets?: Secrets): Partial<Login> {
  let login: Partial<Login>;
  try {
    login = JSON.parse(readText(file) ?? "{}") ?? {};
  } catch {
    return {};
  }
  const values = [login.tokens?.access_token, login.tokens?.refresh_token, login.client?.client_secret];
  secrets?.addRotating(
    `${basename(file, ".json")} login`,
    values.filter((value) => typeof value === "string"),
  );
  return login;
}

/** It is on the disk, whole, when this returns. */
export function saveLogin<Login extends StoredLogin>(file: string, login: Login | undefined): void {
  if (login) writeWhole(file, JSON.stringify(login), 0o600);
  else rmSync(file, { force: true });
}

/** One change to a login at a time, among all processes. `work` must have a deadline. */
export async function withLoginLocked<Result>(file: string, work: () => Result | Promise<Result>): Promise<Result> {
  const lock = join(file, "../../locks", `${basename(dirname(file))}-${basename(file, ".json")}.lock`);
  mkdirSync(dirname(lock), { recursive: true });
  for (;;) {
    const release = tryLock(lock);
    if (release) return Promise.resolve().then(work).finally(release);
    await setTimeout(LOCK_POLL_MS);
  }
}
