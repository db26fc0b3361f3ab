import type { Archive } from "./archive.ts";
import { heading, labelled, link, table, tidy } from "./layout.ts";
import { listLabels } from "./open-document-lists.ts";
import { all, child, elements, type Rules, render, type XmlNode } from "./xml.ts";

const MOST_REPEATS = 100;
const repeats = (count = "1"): number => Math.min(Number(count), MOST_REPEATS);

/** A text or presentation, as LibreOffice saves it. */
export function openDocumentText(archive: Archive): string {
  const [content, styles] = [archive.required("content.xml"), archive.xml("styles.xml")];
  const body = all(content, "body")[0];
  const slides = all(body, "page");
  const pages = slides.length > 0 ? undefined : all(styles, "master-styles")[0];
  const labels = new Map([...listLabels(body, [styles, content]), ...listLabels(pages, [styles])]);
  const words = (node: XmlNode | undefined) => render(node, rules, (text) => text.replace(/[ \t\r\n]+/g, " "));
  const blocks = (node: XmlNode | undefined) => render(node, rules);
  const rules: Rules = {
    p: (node) => `${labels.get(node) ?? ""}${words(node)}\n`,
    h: (node) =>
      heading(Number(node.attributes["outline-level"] ?? 1), (labels.get(node) ?? "").trimStart() + words(node)),
    number: () => "",
    s: ({ attributes }) => " ".repeat(repeats(attributes.c)),
    tab: () => "\t",
    "line-break": () => "\n",
    "tracked-changes": () => "",
    image: () => "[Picture]",
    a: (node, inner) => link(inner(node), node.attributes.href),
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
  const margins = (name: string, label: string) => new Set(all(pages, name).map((at) => labelled(label, blocks(at))));
  return tidy([...margins("header", "Header"), blocks(body), ...margins("footer", "Footer")].join("\n"));
}
