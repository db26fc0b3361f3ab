import { UsageError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { holdsSecret } from "../../config/secrets.ts";
import { say } from "./messages.ts";

/** A server as given on the command line. */
export interface Given {
  /** An address, or a command with its arguments. */
  target: string[];
  /** `Name: value` */
  header?: string[];
  /** `NAME=value` */
  env?: string[];
}

/** The settings for a new server, with each secret replaced by a reference to one of `variables`. */
export function entryFor(server: string, { target: [first = "", ...args], header, env }: Given) {
  const variables: Record<string, string> = {};

  function hide(label: string, value: string): string {
    if (!holdsSecret(label, value) || !value || value.includes("${")) return value;
    let name = `MCP_${server}_${label}`.toUpperCase().replace(/[\W_]+/g, "_");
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
    return argument.startsWith("-") ? argument : hide(option ?? "argument", argument);
  }

  if (/^https?:\/\//i.test(first)) {
    if (args.length > 0 || env) throw new UsageError(say.urlTakesHeaders());
    if (holdsSecret("", first)) throw new UsageError(say.passwordInUrl());
    const url = first.replace(/(?<=[?&]([\w-]+)=)[^&#]+/g, (value, label) => hide(label, value));
    const headers = mappingOf(header, /^([\w-]+) *[:=] *(.*)$/, say.badHeader());
    return { entry: { url, headers }, variables };
  }
  if (header) throw new UsageError(say.commandTakesEnv());
  const entry = {
    command: first,
    args: args.length > 0 ? args.map(hideArgument) : undefined,
    env: mappingOf(env, /^(\w+)=(.*)$/s, say.badVariable()),
  };
  return { entry, variables };
}
