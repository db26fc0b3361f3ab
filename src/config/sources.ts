// Reading and changing config.yaml and .env.
import { join } from "node:path";
import { ConfigError, textOf } from "../base/errors.ts";
import { readText, sha256, writeWhole } from "../base/files.ts";
import { withLock } from "../base/lock.ts";
import { withSetting, withVariable } from "./edit.ts";
import type { Home } from "./home.ts";
import { isSecretKey, variableFor } from "./known-secrets.ts";
import { loadSettings, type Rules, type Sources } from "./load.ts";
import { secretsInProxy } from "./secrets.ts";
import type { Path } from "./yaml.ts";

/** A setting's new value, or undefined to remove it. */
export type Change = [path: Path, value: unknown];

/** New values for `.env`, or undefined to remove one. */
export type Variables = Record<string, string | undefined>;

export function readSources(home: Home): Sources {
  try {
    return { yaml: readText(home.config) ?? "", env: readText(home.env) ?? "" };
  } catch (error) {
    throw new ConfigError(textOf(error));
  }
}

/** Works on settings that do not load yet, so that a change can fix them. A secret goes to `.env`. */
export function editSources(home: Home, changes: Change[], variables: Variables): Sources {
  let { yaml, env } = readSources(home);
  for (const [name, value] of Object.entries(variables)) env = withVariable(env, name, value);
  for (const [path, value] of changes) {
    const isSecret = isSecretKey(path) || (path.join() === "proxy" && secretsInProxy(String(value)).length > 0);
    if (typeof value === "string" && isSecret && !value.includes("${")) {
      env = withVariable(env, variableFor(path), value);
      yaml = withSetting(yaml, path, `\${${variableFor(path)}}`);
    } else yaml = withSetting(yaml, path, value);
  }
  return { yaml, env };
}

/** Writes what `edit` makes of the files, while no other process can. */
export function updateSources(home: Home, edit: () => Sources): Sources {
  return asOwnEdit(home, () => {
    const [next, current] = [edit(), readSources(home)];
    // Variables first, so that the settings never refer to one that is not there yet.
    if (next.env !== current.env) writeWhole(home.env, next.env, 0o600);
    if (next.yaml !== current.yaml) writeWhole(home.config, next.yaml);
    return next;
  });
}

/** For a home whose settings are not loaded. Throws if the result would not load. */
export function changeSources(home: Home, rules: Rules, changes: Change[], variables: Variables = {}): void {
  updateSources(home, () => {
    const next = editSources(home, changes, variables);
    loadSettings(home, next, rules);
    return next;
  });
}

/** The files as the gateway last saw them, with Limpet's own changes since. Any other difference came from outside. */
export const acceptedOf = (home: Home): string => join(home.root, ".accepted.yaml");

/** `config.yaml`, under one line that stands for `.env`. */
const recordOf = ({ yaml, env }: Sources): string => `# ${sha256(env)}\n${yaml}`;

const isAccepted = (home: Home, sources: Sources): boolean => readText(acceptedOf(home)) === recordOf(sources);

/** Keeps other processes from changing the files meanwhile. */
const withSourcesLocked = <Result>(home: Home, work: () => Result): Result =>
  withLock(join(home.root, "config.lock"), work);

/** Waits for an edit that is under way, since its record is written last. */
export const isOwnEdit = (home: Home, sources: Sources): boolean =>
  withSourcesLocked(home, () => isAccepted(home, sources));

export function asOwnEdit<Result>(home: Home, write: () => Result): Result {
  return withSourcesLocked(home, () => {
    const wasAccepted = isAccepted(home, readSources(home));
    const result = write();
    if (wasAccepted) writeWhole(acceptedOf(home), recordOf(readSources(home)), 0o600);
    return result;
  });
}

/** Returns the `config.yaml` that was accepted until now, or else `lastSeen`. Undefined if the files have moved on from `sources`. */
export function accept(home: Home, sources: Sources, lastSeen: string): string | undefined {
  return withSourcesLocked(home, () => {
    if (recordOf(readSources(home)) !== recordOf(sources)) return undefined;
    const accepted = readText(acceptedOf(home));
    if (accepted !== recordOf(sources)) writeWhole(acceptedOf(home), recordOf(sources), 0o600);
    return accepted?.replace(/.*\n/, "") ?? lastSeen;
  });
}
