import { sha256 } from "../base/files.ts";
import type { Endpoint } from "./endpoint.ts";

const NAMES = ["think", "thinking", "thought", "reasoning"];
const OPENING = new RegExp(`^<(${NAMES.join("|")})>`, "i");
const LEADING_TAGS = [...NAMES, "final"].map((name) => `<${name}>`);

/** Drops the reasoning that some models write ahead of their answer. A tag further in is the answer's own text. */
export function visibleText(written: string, { growing = false } = {}): string {
  let text = written.trimStart();
  for (let tag = OPENING.exec(text); tag; tag = OPENING.exec(text)) {
    const closing = new RegExp(`</${tag[1]}>`, "i").exec(text);
    // Without a closing tag, <final> ends the reasoning. But reasoning that is still growing may only be naming it.
    const end = closing ? closing.index + closing[0].length : growing ? -1 : text.lastIndexOf("<final>");
    if (end < 0) return "";
    text = text.slice(end).trimStart();
  }
  if (growing && text.length < 12 && LEADING_TAGS.some((tag) => tag.startsWith(text.toLowerCase()))) return "";
  if (text.startsWith("<final>")) {
    const ending = growing ? /<\/?(f(i(n(a(l>?)?)?)?)?)?\s*$/ : /<\/final>\s*$/;
    return text.slice("<final>".length).replace(ending, "").trim();
  }
  return growing ? text : afterLoneClosing(text).trim();
}

/** Some chat templates open the tag themselves, so that the reply holds only its end, on a line of its own. */
function afterLoneClosing(text: string): string {
  const [before = "", after] = text.split(/^<\/think>$(.*)/ms);
  return after === undefined || /<think>|```/.test(before) ? text : after;
}

/** What may be shown of an unfinished reply that began inside the template's tag. */
export function visibleAfterOpened(written: string): string {
  const after = afterLoneClosing(written);
  return after === written ? "" : visibleText(after, { growing: true });
}

/** With thinking off, the same template opens no tag. An address may hold a password. */
const templateOf = ({ name, baseUrl, entry }: Endpoint): string =>
  `template.${sha256(`${name} ${baseUrl} ${entry.reasoning_effort}`)}`;

/** Names of open models that reason, or have a variant that does. */
const MAY_REASON = /think|reason|qwen|qwq|deepseek|\br1\b|glm|minimax|kimi|nemotron|exaone|olmo/i;

/** Ollama's models are named for their family, and a `custom` server may stand before any hosted one. */
function mayOpenTag({ name, id, api, provider }: Endpoint, isInGroup: boolean): boolean {
  if (api === "ollama" || name.startsWith("custom:")) return isInGroup || MAY_REASON.test(id);
  return !!provider.local;
}

/** Outlasts a restart. */
export interface Notebook {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}

/** Which models' chat templates open the tag. Only a whole reply shows that, so each goes by its last. */
export class Templates {
  constructor(private readonly notebook: Notebook) {}

  /** `perhaps` until the first reply of a server that may leave reasoning in the text. */
  opensTag(endpoint: Endpoint, isInGroup = false): "yes" | "no" | "perhaps" {
    const known = this.notebook.get(templateOf(endpoint));
    if (known) return known === "yes" ? "yes" : "no";
    return mayOpenTag(endpoint, isInGroup) ? "perhaps" : "no";
  }

  learn(endpoint: Endpoint, reply: string): void {
    if (reply.trim()) this.notebook.set(templateOf(endpoint), afterLoneClosing(reply) === reply ? "no" : "yes");
  }
}
