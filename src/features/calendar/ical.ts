// iCalendar's lines (RFC 5545, 3.1). What Limpet does not know is kept as it was written, so an edit loses nothing.

import { UserError } from "../../base/errors.ts";
import { say } from "./messages.ts";

export interface Property {
  name: string;
  /** As written, such as `;TZID=Europe/Berlin`. */
  params: string;
  value: string;
}

const LINE = /^([^;:]*)((?:"[^"]*"|[^:])*):?(.*)$/s;
const LINE_BYTES = 75;

export class Component {
  constructor(
    readonly name: string,
    public properties: Property[] = [],
    public parts: Component[] = [],
  ) {}

  get events(): Component[] {
    return this.parts.filter(({ name }) => name === "VEVENT");
  }

  all(name: string): Property[] {
    return this.properties.filter((each) => each.name === name);
  }

  get(name: string): Property | undefined {
    return this.all(name)[0];
  }

  text(name: string): string {
    return (this.get(name)?.value ?? "").replace(/\\([\\;,n])/gi, (_, char) => (/n/i.test(char) ? "\n" : char));
  }

  add(name: string, { params = "", value }: { params?: string; value: string }): this {
    this.properties.push({ name, params, value });
    return this;
  }

  set(name: string, content: { params?: string; value: string }): this {
    return this.remove(name).add(name, content);
  }

  setText(name: string, text: string): this {
    const value = text
      .replace(/[\\;,]/g, "\\$&")
      .replace(/\r\n?|\n/g, "\\n")
      .replace(/(?!\t)\p{Cc}/gu, "");
    return this.set(name, { value });
  }

  remove(...names: string[]): this {
    this.properties = this.properties.filter(({ name }) => !names.includes(name));
    return this;
  }

  toString(): string {
    const lines = this.properties.map(({ name, params, value }) => fold(`${name}${params}:${value}`));
    return `BEGIN:${this.name}\r\n${lines.join("")}${this.parts.join("")}END:${this.name}\r\n`;
  }
}

function fold(line: string): string {
  let [folded, bytes] = ["", 0];
  for (const char of line) {
    const size = Buffer.byteLength(char);
    if (bytes + size > LINE_BYTES) [folded, bytes] = [`${folded}\r\n `, 1];
    [folded, bytes] = [folded + char, bytes + size];
  }
  return `${folded}\r\n`;
}

export const unfold = (text: string): string => text.replace(/\r?\n[ \t]/g, "");

export function paramOf({ params }: Property, name: string): string | undefined {
  const found = [...params.matchAll(/;([\w-]+)=(?:"([^"]*)"|([^;]*))/g)].find(([, key]) => key?.toUpperCase() === name);
  return found?.[2] ?? found?.[3];
}

/** Several calendars in one file are read as one. */
export function parseCalendar(text: string): Component {
  const root = new Component("VCALENDAR");
  const open: Component[] = [];
  const lines = unfold(text.trim()).split(/\r?\n/).filter(Boolean);
  if (!/^BEGIN:VCALENDAR/i.test(lines[0] ?? "")) throw new UserError(say.notCalendar());
  for (const line of lines) {
    const [, written = "", params = "", value = ""] = LINE.exec(line) ?? [];
    const [name, parent] = [written.toUpperCase(), open.at(-1)];
    if (name === "BEGIN") {
      const part = parent ? new Component(value.trim().toUpperCase()) : root;
      parent?.parts.push(part);
      open.push(part);
    } else if (name === "END") open.pop();
    else parent?.properties.push({ name, params, value });
  }
  if (open.length > 0) throw new UserError(say.notCalendar());
  return root;
}
