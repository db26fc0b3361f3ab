import * as z from "zod";
import { REFERENCE } from "./known-secrets.ts";
import type { Rules } from "./load.ts";

/** For editors. It allows what the loader does: an empty section, a lone value for a list, and `${NAME}` for any value. */
export function jsonSchemaOf({ schema }: Rules): object {
  return z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ jsonSchema: node }) {
      const { default: _, ...own } = node;
      const isChecked =
        node.enum || node.pattern || node.format || /^(integer|number|boolean)$/.test(String(node.type));
      const other =
        (node.type === "array" && node.items) ||
        (node.type === "object" && { type: "null" }) ||
        (isChecked && { type: "string", pattern: REFERENCE.source });
      if (!other) return;
      for (const key of Object.keys(own)) delete node[key];
      Object.assign(node, { anyOf: [own, other] });
    },
  });
}
