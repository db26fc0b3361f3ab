import { parse, type Tags } from "yaml";
import { messageOf, UserError } from "../../../base/errors.ts";
import { readText } from "../../../base/files.ts";
import { refuseHugeYaml } from "../../../config/yaml-limits.ts";
import { at, type Fields, fieldsOf } from "../loose.ts";
import { say } from "../messages.ts";
import { expand, readEnv } from "../shared.ts";
import type { Source } from "../source.ts";

export interface Hermes {
  source: Source;
  /** With its `${NAME}` references unread. */
  written: Fields;
  config: Fields;
  variables: Record<string, string>;
}

/** PyYAML takes less for these than YAML 1.1 does: `n`, `08`, `1e3` and `.` are text. So is a date, once it is passed on. */
const AS_PYYAML: Record<string, RegExp> = {
  bool: /../,
  int: /[-+]?(0|0[bx].+|0[0-7_]+|[1-9].*)$/,
  float: /([-+]?\d[\d_:]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$|[-+]?\.[iInN]/,
  timestamp: /$/,
};

const customTags = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !tag.test) return tag;
    const narrower = AS_PYYAML[tag.tag.replace("tag:yaml.org,2002:", "")];
    return narrower ? { ...tag, test: new RegExp(`^(?=${narrower.source})${tag.test.source}`) } : tag;
  });

export function readConfig(source: Source): Hermes {
  const path = source.path("config.yaml");
  const text = (readText(path) ?? "").replaceAll("${env:", "${");
  refuseHugeYaml(path, text);
  let written: Fields;
  try {
    // As PyYAML reads it. A Discord id would lose digits as a number.
    written = fieldsOf(
      parse(text, { version: "1.1", customTags, intAsBigInt: true, uniqueKeys: false, logLevel: "error" }),
    );
  } catch (error) {
    throw new UserError(say.notYaml({ path, cause: messageOf(error).replace(/:\n.*/s, "") }));
  }
  const variables = readEnv(source);
  const config = expand(source, written, /\$\{(\w+)\}/g, variables);
  return { source, written, config, variables };
}

export const isOn = (value: unknown): boolean => /^(true|yes|on|1)$/i.test(String(value));
export const isOff = (data: unknown): boolean => /^(false|no|off|0)$/i.test(String(at(data, "enabled")));
