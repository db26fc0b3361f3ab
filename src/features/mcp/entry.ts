import { UsageError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { referencesIn } from "../../config/known-secrets.ts";
import { holdsSecret, looksSecret } from "../../config/secrets.ts";
import { mapStrings } from "../../config/yaml.ts";
import { say } from "./messages.ts";
import { wordsIn } from "./names.ts";

/** A server as given on the command line. */
export interface Given {
  /** An address, or a command with its arguments. */
  target: string[];
  /** `Name: value` */
  header?: string[];
  /** `NAME=value` */
  env?: string[];
}

const UNLABELLED = "argument";
const PLAIN_HEADER = /^(accept|content-type|user-agent|[\w-]+-version)$/i;
const PLAIN_WORD = /^[A-Za-z][a-z]{0,11}$/;
/** A token that nothing labels as one, as in an address's path or inside JSON. */
const TOKEN = /(?<=\bBearer )(?!\$\{)[\w.~+/=-]+|(?<!\$\{|[\w-])(?=[\w-]*\d[\w-]*\d)(?=[\w-]*[a-z])[\w-]{24,}/gi;
/** Letters and digits, without the marks that divide a path, a host or a name such as `us-east-1`. */
const PASSWORD = /^(?=.*\d)(?=.*[a-z])[^\s/.:_-]{8,}$/i;

/** A plain word cannot be told from a password. It stays, since whatever is in `.env` is masked in every chat. */
const seemsSecret = (label: string, value: string): boolean =>
  holdsSecret(label, value) || wordsIn(label).some(looksSecret) || (label !== UNLABELLED && PASSWORD.test(value));

const variableOf = (server: string, label: string): string =>
  `MCP_${server}_${label}`.toUpperCase().replace(/[\W_]+/g, "_");

/** The variables that Limpet made for this entry, and that the `rest` of the settings do not name. */
export function variablesOnlyOf(server: string, entry: unknown, rest: string): string[] {
  const prefixes = [variableOf(server, ""), variableOf(`servers_${server}`, "")];
  const named = new Set(rest.split(/\W+/));
  return referencesIn(JSON.stringify(entry)).filter(
    (name) => prefixes.some((prefix) => name.startsWith(prefix)) && !named.has(name),
  );
}

/** The settings for a new server, with each secret replaced by a reference to one of `variables`. */
export function entryFor(
  server: string,
  { target: [first = "", ...args], header, env }: Given,
  isAddress = /^https?:\/\//i.test(first),
) {
  const variables: Record<string, string> = {};

  function hide(label: string, value: string): string {
    return seemsSecret(label, value) ? store(label, value) : value;
  }

  function store(label: string, value: string): string {
    if (!value || value.includes("${")) return value;
    let name = variableOf(server, label);
    while (name in variables) name += "_";
    // The token alone is what a server may echo, and so what has to be masked.
    const [, scheme = "", secret = ""] = /^((?:Bearer|Basic|Token) +)?(.*)$/is.exec(value) ?? [];
    variables[name] = secret;
    return `${scheme}\${${name}}`;
  }

  function mappingOf(items: string[] | undefined, form: RegExp, usage: Message): Record<string, string> | undefined {
    const pairs = items?.map((item) => {
      const [, label, value = ""] = form.exec(item) ?? [];
      if (!label) throw new UsageError(usage);
      return [label, hide(label, value)];
    });
    return pairs && Object.fromEntries(pairs);
  }

  /** A value is labelled by what stands before its `=`, or by the option before it. */
  function hideArgument(argument: string, index: number): string {
    const [, label, value = ""] = /^([\w-]+)=(.*)$/s.exec(argument) ?? [];
    if (label) return `${label}=${hide(label, value)}`;
    const option = args[index - 1]?.match(/^--[\w-]+$/)?.[0];
    return argument.startsWith("-") ? argument : hide(option ?? UNLABELLED, argument);
  }

  /** Hides what no label gave away. */
  function finish(entry: Record<string, unknown>) {
    const hideToken = (token: string): string => store(`SECRET_${Object.keys(variables).length + 1}`, token);
    const hidden = mapStrings(entry, [], (text, [part, label]) => {
      if (part === "headers") return PLAIN_HEADER.test(String(label)) || PLAIN_WORD.test(text) ? text : hideToken(text);
      return part === "command" ? text : text.replace(TOKEN, hideToken);
    });
    return { entry: hidden as typeof entry, variables };
  }

  if (isAddress) {
    if (args.length > 0 || env) throw new UsageError(say.urlTakesHeaders());
    if (holdsSecret("", first)) throw new UsageError(say.passwordInUrl());
    const url = first.replace(/(?<=[?&]([\w-]+)=)[^&#]+/g, (value, label) => hide(label, value));
    const headers = mappingOf(header, /^([\w-]+) *[:=] *(.*)$/, say.badHeader());
    return finish({ url, headers });
  }
  if (header) throw new UsageError(say.commandTakesEnv());
  return finish({
    command: first,
    args: args.length > 0 ? args.map(hideArgument) : undefined,
    env: mappingOf(env, /^(\w+)=(.*)$/s, say.badVariable()),
  });
}
