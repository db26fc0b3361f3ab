// What Limpet says to people is a key with parameters. It becomes words only on its way to the reader.

import { IntlMessageFormat, MissingValueError } from "intl-messageformat";
import { formatDuration } from "./duration.ts";
import { codeBlock, literal, literalAroundCode } from "./text.ts";
import { formatTime } from "./time.ts";

export interface Reader {
  language: string;
  /** Their own, if they have named one. */
  timezone?: string;
}

export interface Style extends Reader {
  /** Makes someone's own words fit where they are shown, as by escaping their markup. */
  escape(text: string, as?: keyof typeof ESCAPES): string;
}

const ESCAPES = { words: literal, prose: literalAroundCode, code: (text: string) => text.replaceAll("`", "'") };
const PLAIN: Style = { language: "en", escape: (text) => text };

/** One language's templates, by key. A fix is under its problem's key and `.fix`. */
export type Catalogue = Record<string, string>;

let catalogueOf = (_language: string): Catalogue => ({});

/** Says where translations come from: the build's files, or for the dashboard's page its server. */
export function translateWith(source: typeof catalogueOf): void {
  catalogueOf = source;
}

export class Message {
  constructor(
    readonly render: (style: Style) => string,
    /** Such as `jobs.paused`. One that is put together from others has none. */
    readonly key?: string,
    /** Its two halves, where it was defined as a problem and a fix. */
    readonly halves?: [problem: Message, fix: Message],
    /** What `toStored` keeps. */
    readonly source?: { key?: string; template: Template; params: Params },
  ) {}

  /** In English and with nothing escaped: for a log, a model or a shell. */
  toString(): string {
    return this.render(PLAIN);
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A string here is someone's own words, and is shown as it was written. */
export type Text = string | Message;

export const toMessage = (text: Text): Message =>
  typeof text === "string" ? new Message((style) => style.escape(text)) : text;

/** Markdown that is shown as such: a model's words, or a code block. */
export const asMarkdown = (markdown: string): Message => new Message(() => markdown);

/** A sentence that has no key, such as a library's error. It is shown as written, but its backticks mark code. */
export const asProse = (text: Text): Message =>
  typeof text === "string" ? new Message((style) => style.escape(text, "prose")) : text;

/** Values that are put in words without a template. They have keys so that they can be stored. */
const VALUES: Record<string, (params: Params, reader: Reader) => string> = {
  duration: ({ ms }, { language }) => formatDuration(Number(ms), language),
  time: ({ atMs, zone }, { language, timezone }) => formatTime(Number(atMs), timezone ?? String(zone), language),
};

export const asDuration = (ms: number): Message => fill("duration", "", { ms });

/** On the reader's own clock, or else that of `zone`. */
export const asTime = (atMs: number, zone: string): Message => fill("time", "", { atMs, zone });

/** The name of the zone that `asTime` uses. */
export const asZone = (zone: string): Message => new Message((style) => style.escape(style.timezone ?? zone));

export const asCode = (text: Text, language?: string): Message =>
  new Message((style) => codeBlock(toMessage(text).render({ ...style, escape: PLAIN.escape }), language));

/** A full-width stop has its space built in. */
const runTogether = (parts: string[]): string =>
  parts.filter((part, index) => part !== " " || !/[。！？]$/.test(parts[index - 1] ?? "")).join("");

/** Leaves out the parts that are missing or empty. */
export function joined(parts: (Text | false | null | undefined)[], separator = "\n"): Message {
  const kept = parts.flatMap((part) => (part ? toMessage(part) : []));
  const render = (style: Style): string =>
    runTogether(kept.flatMap((part, index) => [index ? separator : "", part.render(style)]));
  const template = kept.map((_, index) => `{${index}}`).join(separator);
  return new Message(render, undefined, undefined, { template, params: Object.fromEntries(kept.entries()) });
}

export function withFix(problem: Message, fix: Message | undefined): Message {
  if (!fix) return problem;
  const { render, source } = joined([problem, fix], " ");
  return new Message(render, problem.key, [problem, fix], source);
}

export const bulleted = (items: Text[]): Message => joined(items.map((item) => joined([asMarkdown("- "), item], "")));

/** Masks each parameter before escapes can hide a secret in it. */
export const masked = (message: Message, mask: (text: string) => string): Message =>
  new Message((style) => message.render({ ...style, escape: (text, as) => style.escape(mask(text), as) }), message.key);

/** For a chat. A bare string is Markdown already. */
export const toMarkdown = (text: Text, reader: Reader = PLAIN): string =>
  typeof text === "string" ? text : text.render({ ...reader, escape: (words, as = "words") => ESCAPES[as](words) });

/** Stays Markdown, with its escapes, where other messages are shown plain. */
export const keptAsMarkdown = (text: Text): Message => new Message((style) => toMarkdown(text, style));

/** With nothing escaped: for a button, a menu, a page or a terminal. */
export const toPlain = (text: Text, reader: Reader): string =>
  typeof text === "string" ? text : text.render({ ...reader, escape: PLAIN.escape });

/** With each message in it as plain words. */
export const toJson = (value: unknown, reader: Reader): string =>
  JSON.stringify(value, function (this: Record<string, unknown>, key, plain: unknown) {
    const given = this[key];
    return given instanceof Message ? toPlain(given, reader) : plain;
  });

/** Each brace passes from words to an argument, or back. */
type Flip<InWords> = InWords extends true ? false : true;
type After<Part, InWords> = Part extends `${string}}${infer Rest}` ? After<Rest, Flip<InWords>> : InWords;
type Before<Part, End extends string> = Part extends `${infer Start}${End}${string}` ? Start : Part;
type Names<Template, InWords = true, Found = never> = Template extends `${infer Start}{${infer Rest}`
  ? After<Start, InWords> extends true
    ? Names<Rest, false, Found | Before<Before<Rest, "}">, ",">>
    : Names<Rest, true, Found>
  : Found;

type Params = Record<string, Text | number | boolean>;
type Sayer<Template> = [Names<Template>] extends [never]
  ? () => Message
  : (params: Record<Names<Template>, Params[string]>) => Message;

/** Markdown in ICU's message format. `limpet doctor` shows a problem and its fix apart; all else joins them. */
type Template = string | readonly [problem: string, fix: string];

/** Each key of `english` becomes a function that takes its parameters. */
export function defineMessages<const English extends Record<string, Template>>(area: string, english: English) {
  const sayers = Object.entries(english).map(([name, template]) => [
    name,
    (params: Params = {}) => fill(`${area}.${name}`, template, params),
  ]);
  return Object.fromEntries(sayers) as {
    [Name in keyof English]: Sayer<English[Name] extends readonly string[] ? English[Name][number] : English[Name]>;
  };
}

function fill(key: string, template: Template, params: Params): Message {
  const source = { key, template, params };
  if (typeof template === "string") {
    const render = (style: Style): string =>
      VALUES[key]?.(params, style) ?? translated(key, params, style) ?? format(template, "en", params, style);
    return new Message(render, key, undefined, source);
  }
  const halves: Message["halves"] = [fill(key, template[0], params), fill(`${key}.fix`, template[1], params)];
  return new Message(joined(halves, " ").render, key, halves, source);
}

/** Starts a stored message, to tell it from plain text in the same column. */
const STORED = "\u001e";

/** For a text column. The template goes along, so that the row outlives its key. `clean` sees each string. */
export function toStored(text: Text, clean = (words: string) => words): string {
  const pack = (value: Params[string]): unknown => {
    if (typeof value !== "object") return typeof value === "string" ? clean(value) : value;
    const { source } = value;
    return source ? { ...source, params: mapValues(source.params, pack) } : clean(String(value));
  };
  const packed = pack(text);
  return typeof packed === "string" ? packed.replaceAll(STORED, "") : STORED + JSON.stringify(packed);
}

export function fromStored(stored: string): Message {
  const revive = (_: string, value: { key: string; template?: Template; params?: Params }) =>
    value.params ? fill(value.key, value.template ?? "", value.params) : value;
  return stored.startsWith(STORED) ? JSON.parse(stored.slice(1), revive) : toMessage(stored);
}

const mapValues = <From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

function translated(key: string, params: Params, style: Style): string | undefined {
  const template = style.language === "en" ? undefined : catalogueOf(style.language)[key];
  try {
    return template && format(template, style.language, params, style);
  } catch (error) {
    // A stored message may be older than its key's parameters.
    if (error instanceof MissingValueError) return undefined;
    throw error;
  }
}

function format(template: string, language: string, params: Params, style: Style): string {
  // Most have no parameter, and need no parser.
  if (!/[{}]|'['<>]/.test(template)) return template;
  const values = mapValues(params, (value) =>
    typeof value === "object" || typeof value === "number" ? value : toMessage(String(value)),
  );
  const formatter = new IntlMessageFormat(template, language, undefined, { ignoreTag: true });
  let isInCode = false;
  const parts = formatter.formatToParts<Message>(values).map(({ value }) => {
    if (typeof value !== "string")
      return value.render(isInCode ? { ...style, escape: (text) => style.escape(text, "code") } : style);
    if (value.split("`").length % 2 === 0) isInCode = !isInCode;
    return value;
  });
  return runTogether(parts);
}
