import { parse as parseEnv } from "dotenv";
import { isCollection, isMap, isNode, isScalar } from "yaml";
import { UsageError } from "../base/errors.ts";
import { say } from "./messages.ts";
import { type Path, YamlFile } from "./yaml.ts";

/** Splits `a.b.c`. A dot that belongs to a key is written `\.`. */
export const parseKey = (key: string): string[] => key.split(/(?<!\\)\./).map((part) => part.replaceAll("\\.", "."));

export const formatKey = (path: string[]): string => path.map((part) => part.replaceAll(".", "\\.")).join(".");

const READ_AS_YAML = /^([[{"'].*|-?[\d.]+|true|false)$/s;

/** Reads what a person typed for a setting: a list, mapping, number or flag as in YAML, anything else as text. */
export function parseValue(text: string): unknown {
  if (!READ_AS_YAML.test(text)) return text;
  return new YamlFile("the value", text).read();
}

/** What `parseValue` reads as `value`. */
export const formatValue = (value: unknown): string =>
  typeof value === "string" && !READ_AS_YAML.test(value) ? value : (JSON.stringify(value) ?? "");

/** `source` with one setting changed, or removed if `value` is undefined. Comments and references stay. */
export function withSetting(source: string, path: Path, value: unknown): string {
  const { document } = new YamlFile("config.yaml", source);
  const keys: unknown[] = [];
  for (const key of path) {
    const parent = document.getIn(keys, true);
    // `model:` with nothing under it is a scalar, which cannot be descended into.
    if (isScalar(parent) && keys.length > 0 && value !== undefined) document.setIn(keys, document.createNode({}));
    // A chat's id may be written as a number.
    keys.push((isMap(parent) && parent.items.find((pair) => String(pair.key) === String(key))?.key) || key);
  }
  const old = document.getIn(keys, true);
  if (value === undefined) {
    if (old !== undefined) document.deleteIn(keys);
  } else {
    const node = document.createNode(value, { flow: isCollection(old) && old.flow });
    if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    if (isScalar(document.contents)) document.contents = null;
    document.setIn(keys, node);
  }
  const before = new YamlFile("config.yaml", source).document.toString(FORMAT);
  return keepLayout(source, before, document.toString(FORMAT));
}

const FORMAT = { lineWidth: 0, flowCollectionPadding: false };

/** Printing a document evens out its spacing, so lines that the edit left alone are taken from the source. */
function keepLayout(source: string, before: string, after: string): string {
  const squeeze = (line: string): string => line.replace(/(?<=\S)\s+/g, "");
  const written = new Map(source.split("\n").map((line) => [squeeze(line), line]));
  const untouched = new Set(before.split("\n"));
  const restored = after
    .split("\n")
    .map((line) => (untouched.has(line) ? (written.get(squeeze(line)) ?? line) : line))
    .join("\n");
  // Two lines that differ only in their spacing may not be interchangeable.
  const [kept, printed] = [restored, after].map((text) => JSON.stringify(new YamlFile("config.yaml", text).read()));
  return kept === printed ? restored : after;
}

/** `source`, a `.env` file, with one variable set, or removed if `value` is undefined. */
export function withVariable(source: string, name: string, value: string | undefined): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new UsageError(say.badVariableName({ name }));
  const existing = `^[ \\t]*(export\\s+)?${name}(\\s*=|: )[ \\t]*("(\\\\"|[^"])*"|'[^']*'|\`[^\`]*\`)?.*`;
  if (value === undefined) return source.replace(new RegExp(`${existing}\\n?`, "gm"), "");
  const line = ["", "'", '"', "`"]
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((candidate) => parseEnv(candidate)[name] === value);
  if (!line) throw new UsageError(say.mixedQuotes({ name }));
  const lines = new RegExp(existing, "gm");
  return lines.test(source) ? source.replace(lines, () => line) : `${source.replace(/(?<=.)$/, "\n")}${line}\n`;
}
