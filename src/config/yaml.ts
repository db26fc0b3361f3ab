import { closest } from "fastest-levenshtein";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import type { z } from "zod";
import { ConfigError, messageOf } from "../base/errors.ts";
import { fromStored, joined, type Message, type Text, toStored } from "../base/messages.ts";
import { guardMeant, guardsOf } from "./guards.ts";
import { say } from "./messages.ts";
import { refuseHugeYaml } from "./yaml-limits.ts";

export type Path = readonly PropertyKey[];

export interface Problem {
  path: Path;
  /** Completes a sentence that begins with the key, and gives the fix. */
  message: Text;
}

/** By what the faulty line shows. */
const HINTS: [RegExp, () => Message][] = [
  [/\u00a0/, say.noBreakSpace],
  [/^```/, say.fenced],
  [/[{[].*[^"']\$\{/, () => say.bareReference({ brackets: "{ } or [ ]", reference: '"${NAME}"' })],
];

/** A YAML file that a person wrote, which can say on which line a value stands. */
export class YamlFile {
  readonly document: Document;
  private readonly lines = new LineCounter();

  constructor(
    private readonly name: string,
    source: string,
  ) {
    refuseHugeYaml(name, source);
    // The library compares each key with every other, which is slow in a long mapping.
    const options = { lineCounter: this.lines, intAsBigInt: true, prettyErrors: false, uniqueKeys: false };
    this.document = parseDocument(source, options);
    const [error] = this.document.errors;
    if (error) this.refuseSyntax(error, source);
    this.refuseBadNodes();
  }

  private refuseBadNodes(): void {
    const place = (node: Node) => ({ file: this.name, line: String(this.lines.linePos(node.range?.[0] ?? 0).line) });
    const anchored = new Map<string, Node>();
    visit(this.document, {
      Node(_, node, ancestors) {
        if (isAlias(node)) {
          const target = anchored.get(node.source);
          if (!target || ancestors.includes(target))
            throw new ConfigError(say.badAlias({ ...place(node), text: `*${node.source}` }));
        } else if (node.anchor) anchored.set(node.anchor, node);
        if (!isMap(node)) return;
        const keys = new Set<string>();
        for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
          if (keys.has(String(key))) throw new ConfigError(say.keyTwice({ ...place(key), key: String(key) }));
          keys.add(String(key));
        }
      },
    });
  }

  private refuseSyntax(error: YAMLError, source: string): never {
    const { line } = this.lines.linePos(error.pos[0]);
    const hint = HINTS.find(([sign]) => sign.test(source.split("\n")[line - 1] ?? ""))?.[1] ?? say.checkIndentation;
    throw new ConfigError(say.notYaml({ file: this.name, line: String(line), cause: error.message, hint: hint() }));
  }

  /** Plain data. A key with no value counts as absent, and a number that would lose a digit or a sign stays text. */
  read(): unknown {
    const copy = this.document.clone();
    visit(copy, {
      Pair: (_, pair) =>
        !pair.value || (isScalar(pair.value) && pair.value.value === null) ? visit.REMOVE : undefined,
      Scalar(_, node) {
        if (typeof node.value !== "bigint") return;
        const written = node.source ?? String(node.value);
        node.value = String(Number(node.value)) === written && written.length < 16 ? Number(node.value) : written;
      },
    });
    try {
      return copy.toJS() ?? {};
    } catch (error) {
      throw new ConfigError(say.yamlExpands({ file: this.name, cause: messageOf(error) }));
    }
  }

  /** Checks `data`, which came from `read`. Unknown keys are dropped from it and reported to `warn`, unless a guard was meant. */
  check<T>(schema: z.ZodType<T>, data: unknown, warn: (warning: Message) => void): T {
    const result = schema.safeParse(data, { error: wordIssue });
    if (result.success) return result.data;
    const problems: Problem[] = [];
    const guards = guardsOf(schema);
    for (const issue of result.error.issues) {
      if (issue.code !== "unrecognized_keys") problems.push({ path: issue.path, message: fromStored(issue.message) });
      else
        for (const key of issue.keys) {
          const [path, guard] = [[...issue.path, key], guardMeant(guards, issue.path, key)];
          const nearest = closest(key, issue.message.split(" "));
          if (guard) problems.push({ path, message: say.missedGuard({ guard }) });
          else warn(this.explain({ path, message: say.unknownKey({ nearest }) }));
          Reflect.deleteProperty(Object(valueAt(data, issue.path)), key);
        }
    }
    this.refuse(problems);
    return schema.parse(data);
  }

  refuse(problems: Problem[]): void {
    if (problems.length > 0) throw new ConfigError(joined(problems.map((problem) => this.explain(problem))));
  }

  explain({ path, message: problem }: Problem): Message {
    if (path.length === 0) return say.problemWithFile({ file: this.name, problem });
    return say.problem({ file: this.name, line: String(this.lineOf(path)), key: path.join("."), problem });
  }

  /** The line of the key, or of its nearest ancestor that is written down. */
  private lineOf(path: Path): number {
    if (path.length === 0) return 1;
    const parent = this.document.getIn(path.slice(0, -1), true);
    const last = String(path.at(-1));
    const key = isMap(parent) && parent.items.find((pair) => String(pair.key) === last)?.key;
    const node = isSeq(parent) ? parent.items[Number(last)] : key;
    return isNode(node) && node.range ? this.lines.linePos(node.range[0]).line : this.lineOf(path.slice(0, -1));
  }
}

export const valueAt = (data: unknown, path: Path): unknown =>
  path.reduce<unknown>(
    (value, key) => (Object.hasOwn(Object(value), key) ? Reflect.get(Object(value), key) : undefined),
    data,
  );

/** For a parse's `error`: what a schema has no words of its own for. Zod's would be English. */
export const wordIssue = (issue: z.core.$ZodRawIssue): string => toStored(problemOf(issue));

function problemOf(issue: z.core.$ZodRawIssue): Message {
  if (issue.code === "invalid_value") return say.mustBeOneOf({ values: issue.values.join(", ") });
  if (issue.input === undefined) return say.mustBeThere();
  switch (issue.code) {
    case "invalid_key":
      return fromStored(issue.issues[0]?.message ?? "");
    case "invalid_type":
      return say.mustBeOfKind({ kind: issue.expected });
    case "too_small":
      return issue.input === "" ? say.isEmpty() : say.tooSmall({ kind: issue.origin, least: Number(issue.minimum) });
    case "too_big":
      return say.tooBig({ kind: issue.origin, most: Number(issue.maximum) });
    case "unrecognized_keys":
      return say.unknownFields({ keys: issue.keys.join(", ") });
    default:
      return issue.format === "url" ? say.mustBeUrl() : say.notValid();
  }
}

export function mapStrings(value: unknown, path: Path, map: (text: string, path: Path) => string | undefined): unknown {
  if (typeof value === "string") return map(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], map));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, [...path, key], map)]));
}
