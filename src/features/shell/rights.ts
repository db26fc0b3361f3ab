// What a command gets of the owner's folders and keys.

import { may, sharedWith } from "../../access/policy.ts";
import type { Config } from "../../config/schema/index.ts";
import type { Audience } from "../../store/origin.ts";
import { type Area, contains, parseMount } from "./view.ts";

export interface Rights {
  audience: Audience;
  /** Items of `terminal.mounts`. */
  mounts: string[];
  /** Names in `terminal.env` and `terminal.credentials`. */
  variables: string[];
  /** They are for one command alone. */
  isOneOff: boolean;
}

export const variablesOf = ({ terminal }: Config): string[] => [
  ...new Set([...terminal.env, ...Object.keys(terminal.credentials)]),
];

const withoutMode = (mount: string): string => mount.replace(/\/?(:r[ow])?$/, "") || "/";

/** `agreed` is what an owner has said yes to for this one command. */
export function rightsOf(config: Config, audience: Audience, agreed: string[] = []): Rights {
  const { mounts } = config.terminal;
  const folders = [...sharedWith(audience, config), ...agreed].map((name) => parseMount(name).path);
  // A mount inside a shared one comes with it, since it may be what keeps a part read-only.
  const isShared = (mount: string): boolean => folders.some((folder) => contains(folder, parseMount(mount).path));
  return {
    audience,
    isOneOff: agreed.length > 0,
    mounts: mounts.filter((mount) => may.seePrivate(audience) || isShared(mount)),
    variables: variablesOf(config).filter((name) => may.use(audience, name, config) || agreed.includes(name)),
  };
}

/** The mounts and variables that a command names and its audience does not have. */
export function wantedBy(command: string, config: Config, audience: Audience): string[] {
  const { mounts, variables } = rightsOf(config, audience);
  const words = command.split(/\W+/);
  return [
    ...config.terminal.mounts
      .filter((mount) => !mounts.includes(mount) && command.includes(parseMount(mount).path))
      .map(withoutMode),
    ...variablesOf(config).filter((name) => !variables.includes(name) && words.includes(name)),
  ];
}

/** Whether `now` still holds all that `before` did. */
export function covers(now: Rights, before: Rights): boolean {
  const areas = now.mounts.map(parseMount);
  const isKept = (old: Area): boolean =>
    areas.some(({ path, access }) => path === old.path && (access === "write" || old.access === "read"));
  return before.mounts.map(parseMount).every(isKept) && before.variables.every((name) => now.variables.includes(name));
}
