import type { Message } from "../../base/messages.ts";
import type { Config } from "../../config/schema/index.ts";
import { say } from "./messages.ts";
import { networkOf } from "./network/modes.ts";
import { isFiltered } from "./settings.ts";
import { nodesOf, usesBackground } from "./shell.ts";
import { expandHome } from "./view.ts";

const NO_PATH = /no such file|read-only file system|permission denied|operation not permitted|can't (cd|open)/i;
const NO_LOGIN = /\b(401|unauthori[sz]ed|not logged in|auth login|bad credentials|[A-Z_]+_(TOKEN|API_KEY))\b/;
const NO_NETWORK = /resolve host|name resolution|unreachable|bad address|ENOTFOUND|EAI_AGAIN|(failed to|n't) connect/i;
/** An absolute path, or one from the home folder or upwards. */
const OUTSIDE_PATH = /(^|[\s"'=<>])(\/(?!dev\/)\w|~\/|\$HOME|\.\.\/)/;

export interface Circumstances {
  terminal: Config["terminal"];
  /** Whether commands see only the working folder and the mounts. */
  confined: boolean;
  /** Whether its audience has all mounts and variables. */
  isPrivate: boolean;
  /** Whether it is a secret that Limpet has and the command was not given. */
  withheld(name: string): boolean;
}

/** What the model, or the reader of a script's report, should know of a command's result that its output does not say. */
export function hintsFor(command: string, output: string, failed: boolean, where: Circumstances): Message[] {
  const { terminal, confined, isPrivate, withheld } = where;
  const hints: Message[] = [];
  if (usesBackground(command)) hints.push(say.hintBackground());
  const unset = [...new Set(variablesIn(command))].filter(withheld);
  const lacksSecret = unset.length > 0 || (failed && NO_LOGIN.test(output));
  const lacksFolder = failed && confined && NO_PATH.test(output) && OUTSIDE_PATH.test(command);
  if (isPrivate && lacksSecret) hints.push(secretHint(unset, terminal));
  if (isPrivate && lacksFolder) hints.push(mountHint(terminal.mounts));
  if (!isPrivate && (lacksSecret || lacksFolder)) hints.push(say.hintUntrusted());
  if (failed && networkOf(terminal) !== true && NO_NETWORK.test(output)) hints.push(networkHint(terminal));
  return hints;
}

function secretHint(unset: string[], terminal: Config["terminal"]): Message {
  const names = unset.join(", ") || say.aSecret();
  return isFiltered(networkOf(terminal)) ? say.hintCredential({ names }) : say.hintSecret({ names });
}

function networkHint(terminal: Config["terminal"]): Message {
  if (terminal.network === false) return say.hintNetworkOff();
  return networkOf(terminal) ? say.hintProxy() : say.hintUnfiltered();
}

const mountHint = (mounts: string[]): Message =>
  say.hintMounts({ mounts: mounts.map(expandHome).join(", ") || say.noMounts() });

const variablesIn = (command: string): string[] =>
  nodesOf(command).flatMap((node) => {
    if (node.type === "SimpleExpansion") return node.text.slice(1);
    return node.type === "ParameterExpansion" ? node.parameter : [];
  });
