import type { Archive } from "./archive.ts";
import { heading, labelled, tidy } from "./layout.ts";
import { officeRules } from "./office.ts";
import { all, child, render } from "./xml.ts";

/** Placeholders that repeat on every slide. */
const REPEATED = ["sldNum", "dt", "ftr", "hdr", "sldImg"];

export function slidesText(archive: Archive): string {
  function textOf(path: string): string {
    return render(archive.required(path), {
      ...officeRules(archive, path).rules,
      sp(shape, inner) {
        const role = child(shape, "nvSpPr", "nvPr", "ph")?.attributes.type ?? "";
        if (REPEATED.includes(role)) return "";
        return /^(ctrT|t)itle$/.test(role) ? heading(1, inner(shape).trim()) : `\n${inner(shape)}`;
      },
    });
  }

  const { targets } = officeRules(archive, archive.main);
  const slides = all(all(archive.required(archive.main), "sldIdLst")[0], "sldId");
  const texts = slides.map(({ attributes }, at) => {
    const path = targets.get(attributes["r:id"] ?? attributes.id) ?? "";
    const notes = archive.links(path).find(({ kind }) => kind === "notesSlide");
    const isHidden = ["0", "false"].includes(child(archive.xml(path), "sld")?.attributes.show ?? "");
    const mark = `[Slide ${at + 1} of ${slides.length}${isHidden ? ", hidden" : ""}]`;
    return [mark, textOf(path).trim(), labelled("Notes", notes ? textOf(notes.target) : "")].join("\n");
  });
  return tidy(texts.join("\n\n"));
}
