// Servers describe their tools in any JSON Schema. Providers take less, and refuse a whole request for one schema.

import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { referredTo } from "../../agent/arguments.ts";

type Schema = Record<string, unknown>;

const remoteTool = z.object({
  name: z.string(),
  description: z.string().catch(""),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).optional().catch(undefined),
  execution: z.object({ taskSupport: z.string().optional() }).optional().catch(undefined),
});
export type RemoteTool = z.output<typeof remoteTool>;

/** An answer to `tools/list`. Only an entry with no name is of no use. */
export const toolPage = z.object({
  tools: z.array(z.unknown()).transform((tools) => tools.flatMap((tool) => remoteTool.safeParse(tool).data ?? [])),
  nextCursor: z.string().nullish(),
});

const CHOICES = ["anyOf", "oneOf"];
const REFUSED_AT_ROOT = [...CHOICES, "allOf", "$ref", "enum", "const", "not", "if", "then", "else"];
const SCHEMAS_BY_NAME = ["properties", "$defs", "definitions"];

const asSchema = (value: unknown): Schema => (typeof value === "object" && value ? (value as Schema) : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** One object with plain properties, which allows at least what `schema` does. The server checks the rest. */
export function parametersOf(schema: Schema): Schema {
  const { properties, required, choices } = flatten(schema, schema, new Set());
  const kept = Object.entries(schema).filter(([key]) => ![...REFUSED_AT_ROOT, "required"].includes(key));
  const parameters: Schema = { ...Object.fromEntries(kept), type: "object", properties };
  if (required.length > 0) parameters.required = required;
  if (choices.length > 0) parameters.description = [schema.description, ...choices].filter(Boolean).join(" ");
  return normalise(parameters);
}

interface Flat {
  properties: Schema;
  required: unknown[];
  /** In words, which arguments go together. */
  choices: string[];
}

/** Gathers the properties of all branches. One is required only if no branch does without it. */
function flatten(schema: Schema, root: Schema, seen: Set<Schema>): Flat {
  // A reference may lead back to where it stands.
  if (seen.has(schema)) return { properties: {}, required: [], choices: [] };
  const branch = (each: unknown): Flat => flatten(asSchema(each), root, new Set(seen).add(schema));
  const own = { properties: asSchema(schema.properties), required: listOf(schema.required), choices: [] };
  const parts: Flat[] = [
    own,
    ...[referredTo(schema.$ref, root), ...listOf(schema.allOf)].filter(Boolean).map(branch),
    ...CHOICES.map((key) => either(listOf(schema[key]).map(branch))),
  ];
  return {
    properties: mergeProperties(parts, (all) => Object.assign({}, ...all.toReversed())),
    required: [...new Set(parts.flatMap((part) => part.required))],
    choices: parts.flatMap((part) => part.choices),
  };
}

function either(branches: Flat[]): Flat {
  const sets = new Set(branches.map(({ required }) => `(${required.join(", ")})`));
  return {
    properties: mergeProperties(branches, (anyOf) => ({ anyOf })),
    required: branches[0]?.required.filter((name) => branches.every(({ required }) => required.includes(name))) ?? [],
    choices: sets.size > 1 ? [`Give one of these sets of arguments: ${[...sets].join(" or ")}.`] : [],
  };
}

function mergeProperties(parts: Flat[], join: (differing: unknown[]) => Schema): Schema {
  const byName = new Map<string, unknown[]>();
  for (const [name, schema] of parts.flatMap(({ properties }) => Object.entries(properties))) {
    const known = byName.get(name) ?? [];
    if (schema !== false && !known.some((each) => isDeepStrictEqual(each, schema)))
      byName.set(name, [...known, schema]);
  }
  return Object.fromEntries([...byName].map(([name, all]) => [name, all.length > 1 ? join(all) : all[0]]));
}

/** Writes `true`, which allows anything, as `{}`, and gives every array the `items` that OpenAI insists on. */
function normalise(value: unknown): Schema {
  const schema = { ...asSchema(value) };
  for (const key of SCHEMAS_BY_NAME.filter((each) => schema[each])) {
    const allowed = Object.entries(asSchema(schema[key])).filter(([, each]) => each !== false);
    schema[key] = Object.fromEntries(allowed.map(([name, each]) => [name, normalise(each)]));
  }
  for (const key of [...CHOICES, "allOf"]) if (schema[key]) schema[key] = listOf(schema[key]).map(normalise);
  if ([schema.type].flat().includes("array") && !Array.isArray(schema.items)) schema.items = normalise(schema.items);
  return schema;
}
