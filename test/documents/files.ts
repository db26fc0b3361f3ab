// Small files of each format, written out so that a test shows what is in them.
import { strToU8, zipSync } from "fflate";

export const zip = (parts) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)]))));

/** Each link is `[kind, target]`, and its id is its target. */
export const links = (...list) =>
  `<Relationships>${list.map(([kind, to]) => `<Relationship Id="${to}" Type="x/${kind}" Target="${to}"${to.includes(":") ? ' TargetMode="External"' : ""}/>`).join("")}</Relationships>`;

export const office = (main, parts) => zip({ "_rels/.rels": links(["officeDocument", main]), ...parts });

const SONG = `<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font
/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>
/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6/FontBBox[-25 -254 1000 880]>>>>]>>`;

/** A line in a Chinese font that is not embedded. */
export const line = (text, y = 50) =>
  `BT /F 10 Tf 10 ${y} Td <${Buffer.from(text, "utf16le").swap16().toString("hex")}> Tj ET\n`;
/** A picture over the whole page: red on the left, blue on the right. */
export const SCAN = "300 0 0 100 0 0 cm BI /W 2 /H 1 /CS /RGB /BPC 8 /F /AHx ID ff00000000ff> EI";

export function pdf(pages, trailer = "") {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}]>>`,
    ...pages.flatMap((content, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents ${4 + 2 * at} 0 R/Resources<</Font<</F${SONG}>>>>>>`,
      `<</Length ${content.length}>>stream\n${content}\nendstream`,
    ]),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R${trailer}>>`);
}
