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

/** With thinking off, the same template opens no tag. */
const templateOf = ({ name, baseUrl, entry }: Endpoint): string => `${name} ${baseUrl} ${entry.reasoning_effort}`;

/** Which models' chat templates open the tag. Only a whole reply shows that, so each goes by its last. */
export class Templates {
  private readonly opening = new Set<string>();

  opensTag(endpoint: Endpoint): boolean {
    return this.opening.has(templateOf(endpoint));
  }

  learn(endpoint: Endpoint, reply: string): void {
    if (afterLoneClosing(reply) !== reply) this.opening.add(templateOf(endpoint));
    else if (reply.trim()) this.opening.delete(templateOf(endpoint));
  }
}
