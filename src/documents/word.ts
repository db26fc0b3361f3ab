import type { Archive } from "./archive.ts";
import { heading, labelled, link, tidy } from "./layout.ts";
import { officeRules } from "./office.ts";
import { listCounter } from "./word-lists.ts";
import { all, child, type Rules, render, valueIn, type XmlNode } from "./xml.ts";

/** The text with its tracked changes accepted, and with notes and comments where they belong. */
export function wordText(archive: Archive): string {
  const links = archive.links(archive.main);
  const pathsOf = (kind: string) => links.filter((each) => each.kind === kind).map(({ target }) => target);
  const styles = new Map(
    all(archive.xml(pathsOf("styles")[0]), "style").map((each) => [each.attributes.styleId, each]),
  );
  const nextLabel = listCounter(archive.xml(pathsOf("numbering")[0]));

  function paragraph(node: XmlNode, text: string): string {
    const sources = [node];
    let style = styles.get(valueIn(node, "pPr", "pStyle"));
    for (; style && !sources.includes(style); style = styles.get(valueIn(style, "basedOn"))) sources.push(style);
    const inherited = (...path: string[]) => sources.map((each) => valueIn(each, ...path)).find(Boolean);
    if (!text.trim() && child(node, "pPr", "rPr", "del")) return "";
    const depth = Math.min(Number(inherited("pPr", "numPr", "ilvl") ?? 0), 8);
    const label = nextLabel(inherited("pPr", "numPr", "numId"), depth);
    // Built-in styles have English names in every language. Outline level 9 is body text.
    const named = /^heading (\d)$/i.exec(inherited("name")?.replace(/^title$/i, "heading 1") ?? "")?.[1];
    const level = Number(named ?? Number(inherited("pPr", "outlineLvl") ?? 9) + 1);
    if (level < 10 && text.trim()) return heading(level, label + text);
    return `${label && "  ".repeat(depth) + label}${text}\n`;
  }

  function notes(kind: string, label: string): Rules[string] {
    const [path = ""] = pathsOf(`${kind}s`);
    const rules = rulesFor(path);
    const byId = new Map(all(archive.xml(path), kind).map((note) => [note.attributes.id, note]));
    return ({ attributes }) => {
      const note = byId.get(attributes.id);
      return labelled(note?.attributes.author ? `${label} by ${note.attributes.author}` : label, render(note, rules));
    };
  }

  function rulesFor(path: string): Rules {
    const { rules, targets } = officeRules(archive, path);
    return {
      ...rules,
      ...Object.fromEntries(["pPr", "del", "moveFrom", "rt"].map((name) => [name, () => ""])),
      p: (node, inner) => paragraph(node, inner(node)),
      r(node, inner) {
        const isRaised = valueIn(node, "rPr", "vertAlign") === "superscript";
        // Or 10 to the power of 6 would read as 106.
        return isRaised ? inner(node).replace(/^[-−\d]/, "^$&") : inner(node);
      },
      tab: () => "\t",
      cr: () => "\n",
      noBreakHyphen: () => "-",
      hyperlink: (node, inner) => link(inner(node), targets.get(node.attributes.id)),
    };
  }

  const margins = (kind: string, label: string) =>
    new Set(pathsOf(kind).map((path) => labelled(label, render(archive.xml(path), rulesFor(path)))));
  const body = render(archive.required(archive.main), {
    ...rulesFor(archive.main),
    footnoteReference: notes("footnote", "Footnote"),
    endnoteReference: notes("endnote", "Endnote"),
    commentReference: notes("comment", "Comment"),
  });
  return tidy([...margins("header", "Header"), body, ...margins("footer", "Footer")].join("\n"));
}
