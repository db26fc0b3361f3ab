import { parse as parseEnv } from "dotenv";
import type { z } from "zod";
import { manifests } from "../../channels/table.ts";
import type { Home } from "./home.ts";
import type { Config } from "./schema/index.ts";
import { labelAfter, looksSecret, PROXY_VARIABLE, secretsIn, secretsInProxy } from "./secrets.ts";
import { type Path, type Problem, valueAt, YamlFile } from "./yaml.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

/** A rule that a part above this one has about the settings, such as which providers exist. */
export type Check = (config: Config) => Problem[];

/** What the settings may hold, given the features that there are. */
export interface Rules {
  schema: z.ZodType<Config>;
  checks: Check[];
}

export interface Sources {
  yaml: string;
  env: string;
}

export interface Loaded {
  config: Config;
  /** The environment over `.env`. Secrets stay out of `process.env`, where child processes would inherit them. */
  variables: Map<string, string>;
  secrets: [name: string, value: string][];
  warnings: string[];
  file: YamlFile;
}

export const isSecretKey = (path: Path): boolean =>
  looksSecret(String(path.at(-1))) || credentialAt(path)?.secret === true;

export function credentialAt([section, channel, key]: Path) {
  return section === "channels" ? manifests[String(channel)]?.credentials.find((each) => each.key === key) : undefined;
}

/** Throws a `ConfigError` that names every mistake. */
export function loadSettings(home: Home, sources: Sources, { schema, checks }: Rules): Loaded {
  const file = new YamlFile(home.config, sources.yaml);
  const stored = parseEnv(sources.env);
  const variables = new Map(
    [...Object.entries(stored), ...Object.entries(process.env)].filter((pair): pair is [string, string] => !!pair[1]),
  );
  const secretNames = new Set([...Object.keys(stored), ...[...variables.keys()].filter(looksSecret)]);
  const secrets: Loaded["secrets"] = [];
  const warnings: string[] = [];
  const problems: Problem[] = [];
  const serversOff = new Set<string>();

  const written = file.read();
  const data = mapStrings(written, [], (text, path) => {
    const names = [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);
    const unset = names.find((name) => !variables.has(name));
    if (unset) {
      const problem = { path, message: `needs ${unset}, which is not set. Add ${unset}=... to ${home.env}` };
      // A missing secret only turns its server or channel off, and a missing key matters only when its model is called.
      if (path[0] === "mcp_servers") {
        warnings.push(`${file.describe(problem)}. Until then, this server is off.`);
        serversOff.add(String(path[1]));
      } else if (path.at(-1) === "api_key") warnings.push(file.describe(problem));
      else if (!credentialAt(path)) problems.push(problem);
      return undefined;
    }
    if (names.length === 0 && isSecretKey(path)) secrets.push([String(path.at(-1)), text]);
    if (names.length === 0 && path[0] === "mcp_servers") {
      const key = path.at(-1);
      const label = typeof key === "number" ? labelAfter(valueAt(written, path.with(-1, key - 1))) : String(key);
      for (const part of secretsIn(label, text)) secrets.push([String(path[1]), part]);
    }
    for (const name of names) {
      if (isSecretKey(path) || path.includes("headers")) secretNames.add(name);
      // An owner's id or a model's name is no secret, wherever it is kept.
      else if (path[0] !== "mcp_servers" && !looksSecret(name)) secretNames.delete(name);
    }
    return text.replace(REFERENCE, (_, name: string) => variables.get(name) ?? "");
  });
  file.refuse(problems);
  for (const name of serversOff) Reflect.deleteProperty(Object(valueAt(data, ["mcp_servers"])), name);

  const config = file.check(schema, data, (warning) => warnings.push(warning));
  for (const [name, settings] of Object.entries(config.channels))
    for (const { key, variable, secret } of manifests[name]?.credentials ?? []) {
      settings[key] ||= variables.get(variable);
      if (!secret) secretNames.delete(variable);
    }
  file.refuse(checks.flatMap((check) => check(config)));

  const proxyVariables = [...Object.entries(stored), ...variables].filter(([name]) => PROXY_VARIABLE.test(name));
  for (const [name, value] of [...proxyVariables, ["proxy", config.proxy ?? ""] as const]) {
    secretNames.delete(name);
    for (const part of secretsInProxy(value)) secrets.push([name, part]);
  }
  for (const name of secretNames) secrets.push([name, variables.get(name) ?? ""], [name, stored[name] ?? ""]);
  return { config, variables, secrets, warnings, file };
}

export function mapStrings(value: unknown, path: Path, map: (text: string, path: Path) => string | undefined): unknown {
  if (typeof value === "string") return map(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], map));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, [...path, key], map)]));
}
