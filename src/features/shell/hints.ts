import type { Config } from "../../config/schema/index.ts";
import { networkOf } from "./network/modes.ts";
import { isFiltered } from "./settings.ts";
import { nodesOf, usesBackground } from "./shell.ts";
import { expandHome } from "./view.ts";

const NO_PATH = /no such file|read-only file system|permission denied|operation not permitted|can't (cd|open)/i;
const NO_LOGIN = /\b(401|unauthori[sz]ed|not logged in|auth login|bad credentials|[A-Z_]+_(TOKEN|API_KEY))\b/;
const NO_NETWORK = /resolve host|name resolution|unreachable|bad address|ENOTFOUND|EAI_AGAIN|(failed to|n't) connect/i;
/** An absolute path, or one from the home folder or upwards. */
const OUTSIDE_PATH = /(^|[\s"'=<>])(\/(?!dev\/)\w|~\/|\$HOME|\.\.\/)/;

const UNTRUSTED_HINT =
  "Hint: this chat is not trusted, and has a working folder of its own. A command gets a variable of terminal.env " +
  "or a folder of terminal.mounts only if the owner lists it in shares, or if it names it in full and the owner agrees.";

export interface Circumstances {
  terminal: Config["terminal"];
  /** Whether commands see only the working folder and the mounts. */
  confined: boolean;
  /** Whether its audience has all mounts and variables. */
  isPrivate: boolean;
  /** Whether it is a secret that Limpet has and the command was not given. */
  withheld(name: string): boolean;
}

/** What the model should know of a command's result that its output does not say. */
export function hintsFor(command: string, output: string, failed: boolean, where: Circumstances): string[] {
  const { terminal, confined, isPrivate, withheld } = where;
  const hints: string[] = [];
  if (usesBackground(command))
    hints.push(
      "Warning: an unquoted & put part of this command in the background. Its output is included, but its exit " +
        "status is not. If the & belongs to a URL, the URL was cut short: quote it and run again. " +
        "For work that should go on, use the process tool.",
    );
  const unset = [...new Set(variablesIn(command))].filter(withheld);
  const lacksSecret = unset.length > 0 || (failed && NO_LOGIN.test(output));
  const lacksFolder = failed && confined && NO_PATH.test(output) && OUTSIDE_PATH.test(command);
  if (isPrivate && lacksSecret) hints.push(secretHint(unset.join(", ") || "a secret", terminal));
  if (isPrivate && lacksFolder) hints.push(mountHint(terminal.mounts));
  if (!isPrivate && (lacksSecret || lacksFolder)) hints.push(UNTRUSTED_HINT);
  if (failed && networkOf(terminal) !== true && NO_NETWORK.test(output)) hints.push(networkHint(terminal));
  return hints;
}

function secretHint(names: string, terminal: Config["terminal"]): string {
  const start = `Hint: commands get ${names} only if the owner lists it in terminal.env`;
  return isFiltered(networkOf(terminal))
    ? `${start}, or better in terminal.credentials, whose keys work in authentication headers at their own hosts.`
    : `${start}. terminal.credentials do not work with this back end and terminal.network.`;
}

function networkHint(terminal: Config["terminal"]): string {
  if (terminal.network === false) return "Hint: commands have no network, since terminal.network is false.";
  return networkOf(terminal)
    ? "Hint: the only way out is the proxy in $https_proxy: there is no DNS, ping or direct connection. localhost is " +
        "the sandbox itself, unless the owner lists it in web.trusted_hosts."
    : "Hint: this back end cannot filter the network, so commands have none until the owner sets terminal.network to true.";
}

const mountHint = (mounts: string[]): string =>
  "Hint: commands see only the working folder (which is also ~), a /tmp of their own, and what the owner " +
  `lists in terminal.mounts, read-only without ":rw" (now: ${mounts.map(expandHome).join(", ") || "nothing"}).`;

const variablesIn = (command: string): string[] =>
  nodesOf(command).flatMap((node) => {
    if (node.type === "SimpleExpansion") return node.text.slice(1);
    return node.type === "ParameterExpansion" ? node.parameter : [];
  });
