// The translations that the build has gathered. A language's file is read when its first reader is spoken to.

import { readdirSync, readFileSync } from "node:fs";
import { builtFile } from "./build.ts";
import { type Catalogue, translateWith } from "./messages.ts";

let names: string[] | undefined;
const catalogues = new Map<string, Catalogue>();

export function languages(): string[] {
  names ??= ["en", ...readdirSync(builtFile("languages")).map((file) => file.replace(/\.json$/, ""))];
  return names;
}

/** The nearest language to a tag such as `zh-Hans` or `ja_JP.UTF-8`, if Limpet speaks one. */
export function languageFor(tag = ""): string | undefined {
  const whole = tag.toLowerCase().replace("_", "-");
  if (/^en\b/.test(whole)) return "en";
  if (!/^[a-z]{2,3}\b/.test(whole)) return undefined;
  return languages()
    .filter((name) => `${whole}-`.replace(/[.@]/, "-").startsWith(`${name.toLowerCase()}-`))
    .sort()
    .at(-1);
}

/** As its own speakers call it. */
export const languageName = (language: string): string =>
  new Intl.DisplayNames(language, { type: "language" }).of(language) ?? language;

translateWith((language) => {
  const catalogue: Catalogue =
    catalogues.get(language) ?? JSON.parse(readFileSync(builtFile("languages", `${language}.json`), "utf8"));
  catalogues.set(language, catalogue);
  return catalogue;
});
