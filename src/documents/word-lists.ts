// Word stores no number with a list item or clause, so they are counted here as it does.
import { all, valueIn, type XmlNode } from "./xml.ts";

const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

function roman(count: number): string {
  const [letters, value] = Object.entries(ROMAN).find(([, value]) => value <= count) ?? [];
  return value ? letters + roman(count - value) : "";
}

export function written(count: number, format = ""): string {
  const cased = (text: string) => (format.startsWith("upper") ? text.toUpperCase() : text);
  if (format.endsWith("Roman")) return cased(roman(count));
  if (format.endsWith("Letter")) return cased((10 + ((count - 1) % 26)).toString(36).repeat(Math.ceil(count / 26)));
  return format === "none" ? "" : String(count);
}

/** Gives the label of the next item of a list, at a level. */
export function listCounter(numbering: XmlNode): (list: string | undefined, level: number) => string {
  const byId = (name: string) => new Map(all(numbering, name).map((node) => [node.attributes[`${name}Id`], node]));
  const [lists, designs] = [byId("num"), byId("abstractNum")];
  /** Lists of one design go on counting, unless one says where it starts. */
  const counts = new Map<XmlNode, number[]>();
  const begun = new Set<string>();

  return (id, level) => {
    const list = lists.get(id);
    const design = designs.get(valueIn(list, "abstractNumId"));
    if (!design) return "";
    const at = (depth: number, nodes: XmlNode[]) => nodes.find(({ attributes }) => Number(attributes.ilvl) === depth);
    const setting = (depth: number, name: string) =>
      valueIn(at(depth, [...all(list, "lvl"), ...all(design, "lvl")]), name);
    const override = valueIn(at(level, all(list, "lvlOverride")), "startOverride");
    const start = (depth: number) => Number(setting(depth, "start") ?? 0);
    const current = (counts.get(design) ?? []).slice(0, level + 1);
    const restarts = override !== undefined && !begun.has(`${id} ${level}`);
    current[level] = restarts ? Number(override) : (current[level] ?? start(level) - 1) + 1;
    for (let depth = 0; depth < level; depth++) current[depth] ??= start(depth);
    counts.set(design, current);
    begun.add(`${id} ${level}`);
    if (setting(level, "numFmt") === "bullet") return "- ";
    const number = (_: string, place: string) => written(current[+place - 1] ?? 1, setting(+place - 1, "numFmt"));
    return `${setting(level, "lvlText")?.replace(/%(\d)/g, number) ?? ""} `.trimStart();
  };
}
