// node scripts/translate.mjs ja [FOLDER]     prints the English of what Japanese lacks, by file
// node scripts/translate.mjs ja --add FILE   takes that back translated, and drops the keys that English has lost
// node scripts/translate.mjs ja --check      prints what is wrong with it
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { english, messagesIn, templateIn, translations } from "./catalogues.mjs";
import { problemsOf } from "./translation-problems.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { add: { type: "string" }, check: { type: "boolean" } },
});
const [language, folder = ""] = positionals;
if (!language) throw new Error("Name a language, such as ja.");

function toFiles(messages) {
  const files = {};
  for (const { path, area, key, template } of messages) {
    files[path] ??= {};
    files[path][area] = { ...files[path][area], [key]: template };
  }
  return files;
}

const toJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
const wanted = english(language);
const written = translations(language);

if (values.add) {
  const added = JSON.parse(readFileSync(values.add, "utf8"));
  for (const { path, area, key } of messagesIn(added).filter((message) => !templateIn(wanted, message)))
    console.error(`${path}: ${area}.${key} is left out, since English has no such key`);
  const files = toFiles([written, added].flatMap(messagesIn).filter((message) => templateIn(wanted, message)));
  for (const path of Object.keys({ ...written, ...files }))
    if (!files[path]) rmSync(path);
    else if (toJson(files[path]) !== toJson(written[path])) writeFileSync(path, toJson(files[path]));
} else if (values.check) {
  const problems = problemsOf(language);
  for (const problem of problems) console.error(problem);
  process.exitCode = problems.length > 0 ? 1 : 0;
} else {
  const isMissing = (message) => message.path.startsWith(folder) && templateIn(written, message) === undefined;
  process.stdout.write(toJson(toFiles(messagesIn(wanted).filter(isMissing))));
}
