import { parse as parseEnv } from "dotenv";
import type { z } from "zod";
import { manifests } from "../../channels/table.ts";
import type { Message } from "../base/messages.ts";
import type { Home } from "./home.ts";
import { credentialAt, findSecrets, type NamedSecret, REFERENCE, referencesIn } from "./known-secrets.ts";
import { say } from "./messages.ts";
import type { Config } from "./schema/index.ts";
import { mapStrings, type Path, type Problem, valueAt, YamlFile } from "./yaml.ts";

/** A rule that a part above this one has about the settings, such as which providers exist. */
export type Check = (config: Config) => Problem[];

/** What the settings may hold, given the features that there are. */
export interface Rules {
  schema: z.ZodType<Config>;
  checks: Check[];
  cautions: Check[];
}

export interface Sources {
  yaml: string;
  env: string;
}

export interface Loaded {
  config: Config;
  /** The environment over `.env`. Secrets stay out of `process.env`, where child processes would inherit them. */
  variables: Map<string, string>;
  secrets: NamedSecret[];
  warnings: Message[];
  file: YamlFile;
}

/** What to tell someone whose change at `path` leads to these sources. */
export function cautionsAbout([section]: Path, home: Home, sources: Sources, rules: Rules): Problem[] {
  const { config } = loadSettings(home, sources, rules);
  return rules.cautions.flatMap((check) => check(config)).filter(({ path }) => path[0] === section);
}

/** Throws a `ConfigError` that names every mistake. */
export function loadSettings(home: Home, sources: Sources, { schema, checks }: Rules): Loaded {
  const file = new YamlFile(home.config, sources.yaml);
  const stored = parseEnv(sources.env);
  const variables = new Map(
    [...Object.entries(stored), ...Object.entries(process.env)].filter((pair): pair is [string, string] => !!pair[1]),
  );
  const warnings: Message[] = [];
  const problems: Problem[] = [];
  const serversOff = new Set<string>();

  const written = file.read();
  const data = mapStrings(written, [], (text, path) => {
    const unset = referencesIn(text).find((name) => !variables.has(name));
    if (unset) {
      const problem = { path, message: say.needsVariable({ name: unset, file: home.env }) };
      // A missing secret only turns its server or channel off, and a missing key matters only when its model is called.
      if (path[0] === "mcp_servers") {
        warnings.push(say.serverOff({ problem: file.explain(problem) }));
        serversOff.add(String(path[1]));
      } else if (path.at(-1) === "api_key") warnings.push(file.explain(problem));
      else if (!credentialAt(path)) problems.push(problem);
      return undefined;
    }
    return text.replace(REFERENCE, (_, name: string) => variables.get(name) ?? "");
  });
  file.refuse(problems);
  for (const name of serversOff) Reflect.deleteProperty(Object(valueAt(data, ["mcp_servers"])), name);

  const config = file.check(schema, data, (warning) => warnings.push(warning));
  for (const [name, settings] of Object.entries(config.channels))
    for (const { key, variable } of manifests[name]?.credentials ?? []) settings[key] ||= variables.get(variable);
  file.refuse(checks.flatMap((check) => check(config)));
  return { config, variables, secrets: findSecrets(written, stored), warnings, file };
}
