// OpenDocument need store no number with a list item or heading, so they are counted here as LibreOffice does.
import { written } from "./word-lists.ts";
import { all, elements, type XmlNode } from "./xml.ts";

const DEEPEST = 9;
const FORMATS: Record<string, string> = {
  a: "lowerLetter",
  A: "upperLetter",
  i: "lowerRoman",
  I: "upperRoman",
  "": "none",
};

/** One level of a list. Lists that go on from each other share their `counts`. */
interface Place {
  style?: XmlNode;
  counts: number[];
  depth: number;
}

const levelOf = (style: XmlNode | undefined, depth: number): XmlNode["attributes"] =>
  elements(style).find(({ attributes }) => Number(attributes.level) === depth + 1)?.attributes ?? {};

const depthOf = (level = "1"): number => Math.min(Number(level) - 1, DEEPEST);

/** After z come aa and ab, unless the style asks for Word's aa and bb. */
function numeral(count: number, level: XmlNode["attributes"]): string {
  const format = FORMATS[level["num-format"] ?? ""];
  const carried = format?.endsWith("Letter") && level["num-letter-sync"] !== "true" ? Math.ceil(count / 26) - 1 : 0;
  return carried > 0 ? numeral(carried, level) + written(count - carried * 26, format) : written(count, format);
}

/** Counts one more at a place, and gives its label. */
function nextLabel({ style, counts, depth }: Place, restartsAt?: string): string {
  const start = (at: number) => Number(levelOf(style, at)["start-value"] ?? 1);
  for (let at = 0; at < depth; at++) counts[at] ??= start(at);
  counts[depth] = restartsAt ? Number(restartsAt) : (counts[depth] ?? start(depth) - 1) + 1;
  counts.length = depth + 1;
  const level = levelOf(style, depth);
  if (level["num-format"] === undefined) return "- ";
  const numerals = counts.map((count, at) => numeral(count, levelOf(style, at)));
  const shown = numerals.slice(-Number(level["display-levels"] ?? 1)).filter(Boolean);
  const label =
    level["num-list-format"]?.replace(/%(\d+)%/g, (_, place) => numerals[place - 1] ?? "") ??
    `${level["num-prefix"] ?? ""}${shown.join(".")}${level["num-suffix"] ?? ""}`;
  return `${label} `.trimStart();
}

/** What stands before each paragraph of a list, and each heading, in `root`. A later part's styles win. */
export function listLabels(root: XmlNode | undefined, parts: XmlNode[]): Map<XmlNode, string> {
  const named = (name: string) =>
    new Map(parts.flatMap((part) => all(part, name)).map((style) => [style.attributes.name, style]));
  const [listStyles, styles] = [named("list-style"), named("style")];
  const [outline] = named("outline-style").values();
  const chapters: number[] = [];
  const byId = new Map<string | undefined, number[]>();
  const latest = new Map<XmlNode | undefined, number[]>();
  const labels = new Map<XmlNode, string>();

  function listStyleNameOf(paragraph: XmlNode | undefined): string | undefined {
    const line: XmlNode[] = [];
    let style = styles.get(paragraph?.attributes["style-name"]);
    for (; style && !line.includes(style); style = styles.get(style.attributes["parent-style-name"])) line.push(style);
    return line.map(({ attributes }) => attributes["list-style-name"]).find((name) => name !== undefined);
  }

  function visitHeading(node: XmlNode): void {
    const { attributes } = node;
    const place = { style: outline, counts: chapters, depth: depthOf(attributes["outline-level"]) };
    const isInOutline = (listStyleNameOf(node) ?? outline?.attributes.name) === outline?.attributes.name;
    const isNumbered = levelOf(outline, place.depth)["num-format"] !== undefined;
    if (isInOutline && isNumbered && attributes["is-list-header"] !== "true")
      labels.set(node, nextLabel(place, attributes["start-value"]));
  }

  function visitList(list: XmlNode, outer?: Place): void {
    const { id, "style-name": name, "continue-list": earlier, "continue-numbering": goesOn } = list.attributes;
    const style = listStyles.get(name) ?? outer?.style ?? listStyles.get(listStyleNameOf(all(list, "p", "h")[0]));
    const counts = outer?.counts ?? byId.get(earlier) ?? (goesOn === "true" ? latest.get(style) : undefined) ?? [];
    const depth = outer ? Math.min(outer.depth + 1, DEEPEST) : 0;
    if (id) byId.set(id, counts);
    latest.set(style, counts);
    for (const item of elements(list))
      visitItem(item, { style: listStyles.get(item.attributes["style-override"]) ?? style, counts, depth });
  }

  /** An item that opens with a list only leads to a deeper level, and is not counted. */
  function visitItem(item: XmlNode, place: Place): void {
    const indent = "  ".repeat(place.depth);
    const blocks = all(item, "p", "h", "list");
    for (const block of blocks) {
      if (block.name === "list") {
        visitList(block, place);
        continue;
      }
      const isCounted = block === blocks[0] && item.name !== "list-header";
      labels.set(block, indent + (isCounted ? nextLabel(place, item.attributes["start-value"]) : "  "));
      visit(block);
    }
  }

  /** A paragraph that says by itself which list it belongs to. */
  function visitNumbered(node: XmlNode): void {
    const { "list-id": id = "", "style-name": name, level } = node.attributes;
    const counts = byId.get(id) ?? [];
    byId.set(id, counts);
    visitItem(node, { style: listStyles.get(name), counts, depth: depthOf(level) });
  }

  function visit(parent: XmlNode | undefined): void {
    for (const node of elements(parent)) {
      if (node.name === "h") visitHeading(node);
      if (node.name === "list") visitList(node);
      else if (node.name === "numbered-paragraph") visitNumbered(node);
      else if (node.name !== "tracked-changes") visit(node);
    }
  }

  visit(root);
  return labels;
}
