import { IntlMessageFormat } from "intl-messageformat";
import { english, isPhrase, messagesIn, templateIn, translations } from "./catalogues.mjs";

// In ICU's tree, a literal is of type 0 and a plural's # has no value.
const namesIn = (elements) =>
  elements.flatMap(({ type, value, options = {} }) => [
    ...(type === 0 || value === undefined ? [] : [value]),
    ...Object.values(options).flatMap((option) => namesIn(option.value)),
  ]);

function placeholdersOf(template) {
  const parse = (half) => new IntlMessageFormat(half, "en", undefined, { ignoreTag: true }).getAst();
  return [...new Set(namesIn([template].flat().flatMap(parse)))].sort().join(", ");
}

function problemWithPhrase(pattern) {
  try {
    // A stray | would make a yes of a lone full stop, and a correction of every message.
    return new RegExp(pattern, "iu").test("") ? "matches an empty text" : undefined;
  } catch (error) {
    return `does not parse: ${error.message}`;
  }
}

function problemWith(message, original) {
  const translated = message.template;
  if (original === undefined) return "is not in English";
  if (Array.isArray(original) ? translated.length !== 2 || !Array.isArray(translated) : typeof translated !== "string")
    return Array.isArray(original) ? "must be a problem and a fix" : "must be one string";
  if (isPhrase(message)) return problemWithPhrase(translated);
  if ([translated].flat().some((half) => half.split("`").length % 2 === 0)) return "leaves a backtick open";
  try {
    const [has, needs] = [translated, original].map(placeholdersOf);
    return has === needs ? undefined : `has the placeholders (${has}), and English has (${needs})`;
  } catch (error) {
    return `does not parse: ${error.message}`;
  }
}

/** A line for each message of `language` that is missing, left over, or unlike its English. */
export function problemsOf(language, root = ".") {
  const [wanted, written] = [english(language, root), translations(language, root)];
  const line = ({ path, area, key }, problem) => (problem ? `${path}: ${area}.${key} ${problem}` : []);
  return [
    ...messagesIn(written).flatMap((message) => line(message, problemWith(message, templateIn(wanted, message)))),
    ...messagesIn(wanted).flatMap((message) => line(message, !templateIn(written, message) && "is missing")),
  ];
}
