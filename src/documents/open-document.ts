import type { Archive } from "./archive.ts";
import { heading, labelled, link, table, tidy } from "./layout.ts";
import { all, child, elements, type Rules, render, type XmlNode } from "./xml.ts";

const MOST_REPEATS = 100;
const repeats = (count = "1"): number => Math.min(Number(count), MOST_REPEATS);

/** A text or presentation, as LibreOffice saves it. */
export function openDocumentText(archive: Archive): string {
  const body = all(archive.required("content.xml"), "body")[0];
  const slides = all(body, "page");
  const words = (node: XmlNode | undefined) => render(node, rules, (text) => text.replace(/[ \t\r\n]+/g, " "));
  const blocks = (node: XmlNode | undefined) => render(node, rules);
  const rules: Rules = {
    p: (node) => `${words(node)}\n`,
    h: (node) => heading(Number(node.attributes["outline-level"] ?? 1), words(node)),
    s: ({ attributes }) => " ".repeat(repeats(attributes.c)),
    tab: () => "\t",
    "line-break": () => "\n",
    "tracked-changes": () => "",
    image: () => "[Picture]",
    a: (node, inner) => link(inner(node), node.attributes.href),
    "list-item": (node) => `- ${blocks(node).trim().replaceAll("\n", "\n  ")}\n`,
    note: (node) => labelled("Footnote", blocks(child(node, "note-body"))),
    annotation: (node) => labelled("Comment", blocks(node)),
    notes: (node) => `${labelled("Notes", blocks(node))}\n`,
    page: (node) => `\n[Slide ${slides.indexOf(node) + 1} of ${slides.length}]\n${blocks(node)}`,
    table: (node) =>
      table(
        all(node, "table-row").map((row) =>
          elements(row).flatMap((cell) =>
            Array(repeats(cell.attributes["number-columns-repeated"])).fill(blocks(cell)),
          ),
        ),
      ),
  };
  const pages = slides.length > 0 ? undefined : all(archive.xml("styles.xml"), "master-styles")[0];
  const margins = (name: string, label: string) => new Set(all(pages, name).map((at) => labelled(label, blocks(at))));
  return tidy([...margins("header", "Header"), blocks(body), ...margins("footer", "Footer")].join("\n"));
}
