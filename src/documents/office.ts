// What Word and PowerPoint files have in common: runs of text, tables, equations, charts and diagrams.
import type { Archive } from "./archive.ts";
import { labelled, table } from "./layout.ts";
import { all, child, elements, ownText, type Rules, render, valueIn, type XmlNode } from "./xml.ts";

const emptyCells = (count = 0): string[] => Array(Math.max(0, Math.min(count, 63))).fill("");

const EQUATIONS: Rules = {
  f: (node, inner) => `(${inner(child(node, "num"))})/(${inner(child(node, "den"))})`,
  sup: (node, inner) => inner(node).replace(/.+/, "^($&)"),
  sub: (node, inner) => inner(node).replace(/.+/, "_($&)"),
  rad: (node, inner) => `${inner(child(node, "deg")).replace(/.+/, "root$&") || "sqrt"}(${inner(child(node, "e"))})`,
  nary: (node, inner) => (valueIn(node, "naryPr", "chr") ?? "∫") + inner(node),
  d: (node, inner) =>
    (valueIn(node, "dPr", "begChr") ?? "(") +
    all(node, "e")
      .map(inner)
      .join(valueIn(node, "dPr", "sepChr") ?? "|") +
    (valueIn(node, "dPr", "endChr") ?? ")"),
  mr: (node, inner) => `[${all(node, "e").map(inner).join(", ")}]`,
};

/** The values that a chart keeps of its sheet, a series to a row. */
function chartText(chart: XmlNode): string {
  const values = (series: XmlNode, ...names: string[]): string[] => {
    const cells: string[] = [];
    for (const point of all(all(series, ...names)[0], "pt"))
      cells[Math.min(Number(point.attributes.idx), 10_000)] ??= render(point, { v: ownText });
    return Array.from(cells, (cell) => cell ?? "");
  };
  const rows = all(chart, "ser").flatMap((series) => [
    ["", ...values(series, "cat", "xVal")],
    [render(child(series, "tx"), { v: ownText }), ...values(series, "val", "yVal")],
  ]);
  const title = render(child(chart, "chartSpace", "chart", "title"), { t: ownText, v: ownText });
  const isRepeat = (row: string[], at: number) => at > 0 && at % 2 === 0 && String(row) === String(rows[at - 2]);
  return `\n${labelled("Chart", title) || "[Chart]"}${table(rows.filter((row, at) => !isRepeat(row, at)))}`;
}

/** The rules for the part at `path`, and the target of each of its links. */
export function officeRules(archive: Archive, path: string) {
  const targets = new Map<string | undefined, string>(archive.links(path).map(({ id, target }) => [id, target]));
  const rules: Rules = {
    ...EQUATIONS,
    t: ownText,
    br: () => "\n",
    p: (node, inner) => `${inner(node)}\n`,
    // The same thing, written once for each kind of reader.
    AlternateContent: (node, inner) => inner(elements(node)[0]),
    tbl: (node, inner) =>
      table(
        all(node, "tr")
          .filter((row) => !child(row, "trPr", "del"))
          .map((row) => [
            ...emptyCells(Number(valueIn(row, "trPr", "gridBefore") ?? 0)),
            ...all(row, "tc").flatMap((cell) => [
              inner(cell),
              ...emptyCells(Number(valueIn(cell, "tcPr", "gridSpan") ?? 1) - 1),
            ]),
          ]),
      ),
    pic: (node) => labelled("Picture", all(node, "cNvPr")[0]?.attributes.descr ?? "") || "[Picture]",
    chart: ({ attributes }) => chartText(archive.xml(targets.get(attributes.id))),
    relIds: ({ attributes }) => render(archive.xml(targets.get(attributes.dm)), { ...rules, relIds: () => "" }),
  };
  return { rules, targets };
}
