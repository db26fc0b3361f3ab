import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { ConfigError } from "../base/errors.ts";
import { say } from "./messages.ts";

/** The mapping, record or list that a schema wraps. */
export function coreOf(schema: z.core.$ZodType): z.core.$ZodType {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return coreOf(def.innerType);
  if (def.type === "pipe") return coreOf(def.out instanceof z.ZodTransform ? def.in : def.out);
  return schema;
}

/** Throws, naming the nearest key, unless the settings have a place at `path`. */
export function requireKnownKey(rules: { schema: z.ZodType }, path: string[]): void {
  let schema: z.core.$ZodType = rules.schema;
  for (const [depth, key] of path.entries()) {
    const core = coreOf(schema);
    if (core instanceof z.ZodRecord) schema = core.valueType;
    else if (core instanceof z.ZodArray && /^\d+$/.test(key)) schema = core.element;
    else if (core instanceof z.ZodObject && Object.hasOwn(core.shape, key)) schema = core.shape[key];
    else if (core instanceof z.ZodUnion && core.options.some((option) => coreOf(option) instanceof z.ZodObject)) return;
    else {
      const nearest = core instanceof z.ZodObject ? [closest(key, Object.keys(core.shape))] : [];
      throw new ConfigError(
        say.notSetting({ key: path.join("."), nearest: [...path.slice(0, depth), ...nearest].join(".") }),
      );
    }
  }
}
