// Models often write a value in the wrong JSON type: "30" for 30, or a list as a string.

interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

const isRecord = (value: unknown): value is Record<string, unknown> => typeOf(value) === "object";

/** `value` in the types that a JSON Schema asks for. What fits already, or cannot be made to, stays as it is. */
export function convert(value: unknown, schema: Schema | boolean | undefined, root: unknown = schema): unknown {
  if (!schema || schema === true) return value;
  const choices = choicesOf(schema, root);
  for (const reading of readingsOf(value)) {
    const fitting = choices.filter((choice) => admits(choice, reading));
    // Between two shapes there is no telling which fields are meant as text.
    if (fitting.length > 1) return reading;
    if (fitting[0]) return convertParts(reading, fitting[0], root);
  }
  return value;
}

function convertParts(value: unknown, { items, properties, additionalProperties }: Schema, root: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => convert(item, items, root));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, convert(field, properties?.[key] ?? additionalProperties, root)]),
  );
}

/** What models write for an argument that they mean to leave out. */
export const isBlank = (value: unknown): boolean =>
  value === null || value === "" || (Array.isArray(value) && value.length === 0);

/** The paths of the fields in `value` that a JSON Schema has no place for. */
export function strayFields(value: unknown, schema: Schema, root: unknown = schema): string[] {
  if (typeof value !== "object" || value === null) return [];
  const choices = choicesOf(schema, root).filter((choice) => admits(choice, value));
  if (choices.length === 0 || choices.some((each) => each.additionalProperties || !(each.properties ?? each.items)))
    return [];
  return Object.entries(value).flatMap(([key, field]) => {
    const anyOf = choices.flatMap(
      ({ items, properties = {} }) => items ?? (Object.hasOwn(properties, key) ? properties[key] : undefined) ?? [],
    );
    if (anyOf.length === 0) return isBlank(field) ? [] : key;
    return strayFields(field, { anyOf }, root).map((path) => `${key}.${path}`);
  });
}

/** `path` is the way here, since a reference may lead back to where it stands. */
function choicesOf(schema: Schema, root: unknown, path: Schema[] = []): Schema[] {
  if (path.includes(schema)) return [];
  const referred = referredTo(schema.$ref, root);
  const inner: Schema[] | undefined = isRecord(referred) ? [referred] : (schema.anyOf ?? schema.oneOf ?? schema.allOf);
  return schema.type || !inner ? [schema] : inner.flatMap((each) => choicesOf(each, root, [...path, schema]));
}

/** The part of `root` that a `$ref` points to. */
export function referredTo(pointer: unknown, root: unknown): unknown {
  if (typeof pointer !== "string" || !pointer.startsWith("#/")) return undefined;
  const keys = pointer.split("/").slice(1);
  return keys.reduce((within, key) => Object(within)[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function admits(schema: Schema, value: unknown): boolean {
  if (!schema.type) return schema.enum?.includes(value) ?? true;
  const types = [schema.type].flat();
  return types.includes(typeOf(value)) || (types.includes("integer") && Number.isInteger(value));
}

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** What the model may have meant, the likeliest first. */
function readingsOf(value: unknown): unknown[] {
  if (typeof value === "boolean" || isExact(value)) return [value, String(value), [value]];
  if (typeof value !== "string") return isRecord(value) ? [value, [value]] : [value];
  try {
    const parsed: unknown = JSON.parse(value.replace(/^(True|False)$/i, (word) => word.toLowerCase()));
    if (typeof parsed === "number" && !isExact(parsed)) return [value, [value]];
    return parsed === null ? [value, null] : [value, parsed, [value]];
  } catch {
    // A list that is badly written is no list of one.
    return /^\s*(\[|$)/.test(value) ? [value] : [value, [value]];
  }
}

/** A long id loses its last digits as a number. */
const isExact = (value: unknown): boolean => typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
