// What people say to Limpet. Everyone may use every language, so the build gathers these apart from the catalogues.

import { readFileSync } from "node:fs";
import { builtFile } from "./build.ts";

/** The other languages' patterns, by key. */
let translated: Record<string, string[]> | undefined;

/**
 * Each key of `english` becomes a test of whether a text holds that phrase in any language, or for `"whole"` is
 * nothing else. A translation is one regular expression, in the message file under `phrases.AREA`.
 */
export function definePhrases<Name extends string>(
  area: string,
  extent: "whole" | "part",
  english: Record<Name, RegExp[]>,
) {
  const tests = Object.entries<RegExp[]>(english).map(([name, own]) => {
    let pattern: RegExp | undefined;
    const compile = (): RegExp => {
      translated ??= JSON.parse(readFileSync(builtFile("phrases.json"), "utf8"));
      const any = [...own.map(({ source }) => source), ...(translated?.[`phrases.${area}.${name}`] ?? [])].join("|");
      return new RegExp(extent === "whole" ? `^(?:${any})$` : any, "iu");
    };
    const isIn = (text: string): boolean => {
      pattern ??= compile();
      return pattern.test(text.normalize("NFKC"));
    };
    return [name, isIn];
  });
  return Object.fromEntries(tests) as Record<Name, (text: string) => boolean>;
}
