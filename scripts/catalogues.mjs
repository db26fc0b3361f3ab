// The messages of each language, as the source has them. English is in `defineMessages` and `definePhrases`; the
// translations of all that a folder defines are in its `messages.LANGUAGE.json`, by area and key.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runInNewContext } from "node:vm";

const DEFINITION = /\bdefineMessages\(("[^"]+"), (\{.*?\})\);\n/gs;
const PHRASES = /\bdefinePhrases\("([^"]+)", "\w+", (\{.*?\n\})\);\n/gs;
const TRANSLATION = /\/messages\.([\w-]+)\.json$/;

const sourceFiles = (root) =>
  ["src", "channels"]
    .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((file) => join(top, file)))
    .sort();

export const languages = (root = ".") => [
  ...new Set(sourceFiles(root).flatMap((file) => TRANSLATION.exec(file)?.[1] ?? [])),
];

/** What the files of `language` hold, by their paths. */
export const translations = (language, root = ".") =>
  Object.fromEntries(
    sourceFiles(root)
      .filter((file) => TRANSLATION.exec(file)?.[1] === language)
      .map((file) => [file, JSON.parse(readFileSync(join(root, file), "utf8"))]),
  );

/** What they should hold, in English. */
export function english(language, root = ".") {
  const files = {};
  for (const file of sourceFiles(root).filter((name) => /\.tsx?$/.test(name))) {
    const [source, path] = [readFileSync(join(root, file), "utf8"), join(dirname(file), `messages.${language}.json`)];
    for (const [, area, messages] of source.matchAll(DEFINITION))
      files[path] = { ...files[path], [JSON.parse(area)]: runInNewContext(`(${messages})`) };
    for (const [, area, phrases] of source.matchAll(PHRASES)) {
      const patterns = Object.entries(runInNewContext(`(${phrases})`));
      const sources = patterns.map(([key, each]) => [key, each.map((pattern) => pattern.source).join("|")]);
      files[path] = { ...files[path], [`phrases.${area}`]: Object.fromEntries(sources) };
    }
  }
  return files;
}

/** Whether it is something that people say, as a regular expression, and not something that Limpet says. */
export const isPhrase = ({ area }) => area.startsWith("phrases.");

/** Each message of such files, as `{ path, area, key, template }`. */
export const messagesIn = (files) =>
  Object.entries(files).flatMap(([path, areas]) =>
    Object.entries(areas).flatMap(([area, messages]) =>
      Object.entries(messages).map(([key, template]) => ({ path, area, key, template })),
    ),
  );

/** All of a language as the program reads it: the page's messages and the phrases apart from the rest. */
export function catalogues(language) {
  const gathered = { program: {}, page: {}, phrases: {} };
  for (const { path, area, key, template } of messagesIn(translations(language))) {
    const [problem, fix] = [template].flat();
    const entries = { [`${area}.${key}`]: problem, [`${area}.${key}.fix`]: fix };
    const isOfPage = path.includes("/ui/");
    if (isPhrase({ area })) gathered.phrases[`${area}.${key}`] = template;
    else if (!isOfPage) Object.assign(gathered.program, entries);
    // The page also words costs, which are the store's.
    if (isOfPage || area === "cost") Object.assign(gathered.page, entries);
  }
  return gathered;
}

export const templateIn = (files, { path, area, key }) => files[path]?.[area]?.[key];
