import { isMap, isScalar, isSeq } from "yaml";
import { holdsHosts, isSecretKey, variableFor } from "./known-secrets.ts";
import { holdsSecret, labelAfter, secretsIn } from "./secrets.ts";
import { type Path, YamlFile } from "./yaml.ts";

const COMMENT = /(?<=^|\s)#.*/gm;
const LABELLED = /([\w-]+)(["']?(?:: +|=))((?:Bearer |Basic )?[^\s,}]+|["'][^"']*["'])/g;
/** How `terminal.credentials` and each of its lists of hosts begin. */
const HOSTS_START = /^(\{|\[([a-z\d-]+\.)+[a-z]+(:\d+)?\]?)$/;

/** `config.yaml` with each secret that is written out replaced by a reference, and the variables that it then needs. */
export function liftSecrets(file: string, source: string): { yaml: string; variables: Record<string, string> } {
  const variables: Record<string, string> = {};
  let yaml = "";
  let copiedTo = 0;

  function lift(node: unknown, path: Path, label: string): void {
    if (isMap(node)) for (const { key, value } of node.items) lift(value, [...path, String(key)], String(key));
    if (isSeq(node))
      for (const [at, item] of node.items.entries()) lift(item, [...path, at], labelAfter(node.items[at - 1]));
    if (!isScalar(node) || !node.range || node.value === null || holdsHosts(path)) return;
    const value = node.source ?? "";
    const isSecret = isSecretKey(path) || path.includes("headers") || secretsIn(label, value).length > 0;
    if (!isSecret || !value || value.includes("${")) return;
    const name = variableFor(path);
    const [start, end] = node.range;
    variables[name] = value;
    yaml += `${source.slice(copiedTo, start)}"\${${name}}"`;
    copiedTo = start + source.slice(start, end).trimEnd().length;
  }

  lift(new YamlFile(file, source).document.contents, [], "");
  return { yaml: (yaml + source.slice(copiedTo)).replace(COMMENT, blankSecrets), variables };
}

/** A key that was commented out may still be valid. */
const blankSecrets = (comment: string): string =>
  comment.replace(LABELLED, (whole, label: string, separator: string, value: string) =>
    holdsSecret(label, value) && !value.includes("${") && !HOSTS_START.test(value) ? `${label}${separator}...` : whole,
  );
