// XML as a small tree, and its rendering as Markdown. Names go without their prefix, which is the writer's choice.
import { SaxesParser } from "saxes";

export interface XmlNode {
  name: string;
  /** By their names with and without prefix. */
  attributes: Record<string, string | undefined>;
  children: (XmlNode | string)[];
}

/** How the elements of each name are written. `inner` renders an element's children. Others give just that. */
export type Rules = Record<string, (node: XmlNode, inner: (node?: XmlNode) => string) => string>;

const local = (name: string): string => name.slice(name.indexOf(":") + 1);

export function parseXml(xml: string): XmlNode {
  const root: XmlNode = { name: "", attributes: {}, children: [] };
  const open = [root];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const node: XmlNode = { name: local(name), attributes: { ...attributes }, children: [] };
    for (const [key, value] of Object.entries(attributes)) node.attributes[local(key)] = value;
    open.at(-1)?.children.push(node);
    open.push(node);
  });
  parser.on("closetag", () => open.pop());
  for (const kind of ["text", "cdata"] as const) parser.on(kind, (text) => open.at(-1)?.children.push(text));
  if (xml) parser.write(xml).close();
  return root;
}

export const elements = (node: XmlNode | undefined): XmlNode[] =>
  node?.children.filter((each) => typeof each !== "string") ?? [];

/** The outermost elements with one of these names. */
export const all = (node: XmlNode | undefined, ...names: string[]): XmlNode[] =>
  elements(node).flatMap((each) => (names.includes(each.name) ? each : all(each, ...names)));

/** The element at the end of a path of children. */
export const child = (node: XmlNode | undefined, ...path: string[]): XmlNode | undefined =>
  path.reduce((parent, name) => elements(parent).find((each) => each.name === name), node);

/** Office keeps most settings in the `val` attribute of such an element. */
export const valueIn = (node: XmlNode | undefined, ...path: string[]) => child(node, ...path)?.attributes.val;

export const ownText = (node: XmlNode): string => node.children.filter((each) => typeof each === "string").join("");

/** Text between elements counts only if `loose` is given, which then writes it. */
export function render(node: XmlNode | undefined, rules: Rules, loose = (_text: string) => ""): string {
  const inner = (parent?: XmlNode): string => (parent?.children ?? []).map(one).join("");
  const one = (each: XmlNode | string): string =>
    typeof each === "string" ? loose(each) : (rules[each.name]?.(each, inner) ?? inner(each));
  return inner(node);
}
