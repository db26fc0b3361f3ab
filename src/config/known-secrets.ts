import { manifests } from "../../channels/table.ts";
import {
  holdsSecret,
  labelAfter,
  looksSecret,
  PROXY_VARIABLE,
  passwordsIn,
  secretsIn,
  secretsInProxy,
} from "./secrets.ts";
import { mapStrings, type Path, valueAt } from "./yaml.ts";

export const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

export const referencesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);

/** Its keys are the names of secrets, and its values only hosts. */
export const holdsHosts = ([section, key]: Path): boolean => section === "terminal" && key === "credentials";

export const isSecretKey = (path: Path): boolean =>
  (looksSecret(String(path.at(-1))) && !holdsHosts(path)) || credentialAt(path)?.secret === true;

export function credentialAt([section, channel, key]: Path) {
  return section === "channels" ? manifests[String(channel)]?.credentials.find((each) => each.key === key) : undefined;
}

/** The variable that holds a secret setting's value. */
export const variableFor = (path: Path): string =>
  credentialAt(path)?.variable ?? path.join("_").toUpperCase().replace(/\W/g, "_");

/** One is sure if its place says that it is a secret, whatever its name. */
export type NamedSecret = [name: string, value: string, isSure?: boolean];

/** Among the settings as they are `written`, the variables `stored` in `.env`, and the environment. */
export function findSecrets(written: unknown, stored: Record<string, string>): NamedSecret[] {
  const variables = [...Object.entries(stored), ...Object.entries(process.env)];
  const names = new Set([...Object.keys(stored), ...Object.keys(process.env).filter((name) => holdsSecret(name, ""))]);
  const sure = new Set<string>();
  const secrets: NamedSecret[] = [];
  const add = (name: string, values: string[]) =>
    secrets.push(...values.map((value): NamedSecret => [name, value, true]));

  mapStrings(written, [], (text, path) => {
    const [references, key] = [referencesIn(text), path.at(-1)];
    if (path.join() === "proxy") {
      const read = (_: string, name: string): string => process.env[name] || stored[name] || "";
      add("proxy", secretsInProxy(text.replace(REFERENCE, read)));
    } else if (references.length === 0 && !holdsHosts(path)) {
      const label = typeof key === "number" ? labelAfter(valueAt(written, path.with(-1, key - 1))) : String(key);
      if (isSecretKey(path)) add(String(key), [text]);
      add(String(path[0] === "mcp_servers" ? path[1] : key), secretsIn(label, text));
    }
    for (const name of references) {
      if (isSecretKey(path) || path.includes("headers")) sure.add(name);
      // An owner's id or a model's name is no secret, wherever it is kept.
      else if (path[0] !== "mcp_servers" && !looksSecret(name)) names.delete(name);
    }
    return text;
  });
  for (const { credentials } of Object.values(manifests))
    for (const { variable, secret } of credentials) if (!secret) names.delete(variable);
  for (const [name, value = ""] of variables)
    if (PROXY_VARIABLE.test(name)) add(name, secretsInProxy(value));
    else if (names.has(name) || sure.has(name)) secrets.push([name, value, sure.has(name) || undefined]);
    else add(name, passwordsIn(value));
  return secrets;
}
