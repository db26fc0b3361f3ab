// A page's accessibility tree as indented lines.

import type { Hidden } from "./hidden.ts";

/** As `page.ariaSnapshotJSON` gives it. */
export interface AriaNode {
  role: string;
  name?: string;
  text?: string;
  children?: (AriaNode | string)[];
  ref?: string;
  url?: string;
  baseURI?: string;
  placeholder?: string;
  cursor?: string;
  [state: string]: unknown;
}

const FIELDS = ["textbox", "searchbox", "spinbutton", "combobox"];
const STATES = ["checked", "selected", "pressed", "expanded", "disabled", "required", "invalid"];
/** They say nothing but their text, unless they can be clicked. */
const WRAPPERS = ["generic", "text", "paragraph", "rowgroup", "strong", "emphasis"];
const LONGEST_URL = 300;

export function outline(nodes: (AriaNode | string)[], base: string, hidden: Hidden, indent = ""): string[] {
  return nodes.flatMap((node) => {
    if (typeof node === "string") return indent + hidden.mask(node);
    const isWrapper = WRAPPERS.includes(node.role) && !node.name && !node.cursor && !node.active;
    if (isWrapper) return outline(node.children ?? (node.text ? [node.text] : []), base, hidden, indent);
    const { children = [] } = node;
    const isValue = (child: AriaNode | string): child is string =>
      FIELDS.includes(node.role) && typeof child === "string";
    const inner = children.map((child) => (isValue(child) ? hidden.maskField(child) : child));
    return [indent + lineOf(node, base, hidden), ...outline(inner, node.baseURI ?? base, hidden, `${indent} `)];
  });
}

function lineOf(node: AriaNode, base: string, hidden: Hidden): string {
  const { role, name, text, ref, url, placeholder } = node;
  const href = url === undefined ? undefined : URL.parse(url, base)?.href;
  const words = [
    role,
    name && `"${hidden.mask(name)}"`,
    ref && `[${ref}]`,
    ...STATES.map((state) => node[state] && (node[state] === true ? `(${state})` : `(${state}: ${node[state]})`)),
    placeholder && `(placeholder: ${hidden.mask(placeholder)})`,
    href?.startsWith("http") && href.length <= LONGEST_URL && hidden.mask(href),
  ];
  const value = text && (FIELDS.includes(role) ? hidden.maskField(text) : hidden.mask(text));
  return words.filter(Boolean).join(" ") + (value ? `: ${value}` : "");
}
