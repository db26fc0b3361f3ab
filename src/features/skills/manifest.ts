// Reads SKILL.md: the Agent Skills standard, with what OpenClaw and Hermes add to it.

import JSON5 from "json5";
import { parse } from "yaml";
import { UserError } from "../../base/errors.ts";
import { refuseHugeYaml } from "../../config/yaml-limits.ts";
import { say } from "./messages.ts";

export const MANIFEST = "SKILL.md";
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?\n)??---[ \t]*(?:\n|$)/;
const WORDS = /^[ \t]*\p{L}[^\n#]*\n*$/u;
/** YAML would end "Post to #general" at the `#`. */
const SENTENCE = /^[ \t]*\p{L}(?!.* #\s).*\n*$/u;
const LONGEST_FRONT_MATTER = 20_000;
const LONGEST_DESCRIPTION = 1024;

export interface Requirements {
  systems: string[];
  programs: string[];
  anyProgram: string[];
  variables: string[];
  settings: string[];
  tools: string[];
}

export interface Manifest {
  description: string;
  tags: string[];
  /** People may call it as `/name`. */
  callable: boolean;
  /** The model may find it by itself. */
  listed: boolean;
  /** It stands in for these tools, and is not listed where one of them exists. */
  fallbackFor: string[];
  /** What its commands read from the environment, required or not. */
  variables: string[];
  requires: Requirements;
}

type Fields = Record<string, unknown>;

/** A file that was meant as one, in whatever case. */
export const isManifest = (name: string): boolean => name.toLowerCase() === MANIFEST.toLowerCase();

export const bodyOf = (text: string): string => text.replace(FRONT_MATTER, "").trim();

/** `PDF Tools` becomes `pdf-tools`, which is safe as a folder's name and in a command. */
export const toName = (words: string): string =>
  (
    words
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  )
    .join("-")
    .slice(0, 64)
    // The cut may leave a hyphen or half a character, and a name must be its own name.
    .replace(/-?\p{Cs}?$/u, "");

/** Does without the YAML parser, since it is asked of every skill. */
export function nameOf(text: string, folderName: string): string {
  const written = /^["']?name["']?[ \t]*:[ \t]*(.*?)(?:(?<![^ \t:])#|$)/m.exec(FRONT_MATTER.exec(text)?.[1] ?? "")?.[1];
  return toName(written ?? "") || toName(folderName);
}

export function readManifest(text: string): Manifest {
  const match = FRONT_MATTER.exec(text);
  if (!match) throw new UserError(say.noFrontMatter());
  if (match[0].length > LONGEST_FRONT_MATTER) throw new UserError(say.longFrontMatter({ most: LONGEST_FRONT_MATTER }));
  const fields = readFields(match[1] ?? "");
  const description = listOf(fields.description).join(", ").replace(/\s+/g, " ").trim();
  if (!description) throw new UserError(say.noDescription());

  const metadata = fieldsOf(fields.metadata);
  const claw = fieldsOf(metadata.openclaw ?? metadata.clawdbot ?? metadata.moltbot);
  const hermes = fieldsOf(metadata.hermes);
  const requires = isTrue(claw.always) ? {} : fieldsOf(claw.requires);
  const askedFor = [fields.required_environment_variables].flat().map((item) => fieldsOf(item).name ?? item);
  return {
    description: description.slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    tags: listOf(fields.tags, hermes.tags, hermes.category),
    callable: isTrue(fields["user-invocable"] ?? true),
    listed: !isTrue(fields["disable-model-invocation"]),
    fallbackFor: listOf(hermes.fallback_for_tools, hermes.fallback_for_toolsets),
    variables: [...new Set(listOf(requires.env, claw.primaryEnv, askedFor, fieldsOf(fields.prerequisites).env_vars))],
    requires: {
      systems: listOf(claw.os, fields.platforms).flatMap((names) => names.match(/\w+/g) ?? []),
      programs: listOf(requires.bins),
      anyProgram: listOf(requires.anyBins),
      variables: listOf(requires.env),
      settings: listOf(requires.config),
      tools: listOf(hermes.requires_tools, hermes.requires_toolsets),
    },
  };
}

/** Published skills are often not quite YAML, so each key is read on its own: as JSON5, as YAML, or as plain text. */
function readFields(source: string): Fields {
  const asYaml = (text: string): Fields =>
    fieldsOf(
      attempt(() => {
        refuseHugeYaml(MANIFEST, text);
        return parse(text, { logLevel: "error", uniqueKeys: false });
      }),
    );
  const entries = source.split(/^(?=[\w-]+[ \t]*:)/m).map((block) => {
    const [, key = "", value = ""] = /^([\w-]+)[ \t]*:([\s\S]*)/.exec(block) ?? [];
    // Most values are one line of words, and hundreds of skills are searched far sooner without a parser.
    const isDescription = key.toLowerCase() === "description";
    if ((isDescription ? SENTENCE : WORDS).test(value)) return [key.toLowerCase(), value.trim()];
    const read = attempt(() => JSON5.parse(value)) ?? asYaml(block)[key] ?? value.trim();
    // To YAML, an indented "Use when: …" is a mapping.
    const isMisread = isDescription && listOf(read).length === 0;
    return [key.toLowerCase(), isMisread ? value.replace(/^\s*#.*/gm, "") : read];
  });
  const fields: Fields = Object.fromEntries(entries);
  return "description" in fields ? fields : asYaml(source);
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The standard allows only strings under `metadata`, so a mapping may come as JSON in one. */
const fieldsOf = (value: unknown): Fields =>
  Object(typeof value === "string" ? attempt(() => JSON5.parse(value)) : value);

const listOf = (...values: unknown[]): string[] =>
  values
    .flat()
    .filter((value) => typeof value === "string" || typeof value === "number")
    .map(String);

const isTrue = (value: unknown): boolean => /^(true|yes|on)$/i.test(String(value));
