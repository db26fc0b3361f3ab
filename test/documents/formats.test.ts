import { randomBytes } from "node:crypto";
import { CFB, utils, write } from "@e965/xlsx";
import { expect, onTestFinished, test, vi } from "vitest";
import { documentText } from "../../src/documents/documents.ts";
import { formatOf } from "../../src/documents/formats.ts";
import { parse } from "../../src/documents/parse.ts";
import { line, links, office, pdf, zip } from "./files.ts";

/** Without the worker, which only a PDF needs here. */
const read = (data, name = "file") => parse(data, formatOf(data, name));

function workbook(bookType, date1904 = false) {
  const day = date1904 ? 44623 : 46085;
  const number = (v, z) => ({ t: "n", v, z });
  const book = utils.book_new();
  const rows = [
    ["账单", 123456789012, 0.1 + 0.2, "007", "a|b"],
    [],
    [number(day, "m/d/yy"), number(day, "yyyy-mm-dd"), number(0.125, "0.0%"), number(1200, "#,##0.00")],
  ];
  utils.book_append_sheet(book, utils.aoa_to_sheet(rows), "Bills");
  utils.book_append_sheet(book, utils.aoa_to_sheet([["x"]]), "More");
  book.Workbook = { WBProps: { date1904 } };
  return write(book, { type: "buffer", bookType });
}

test.each([["xlsx"], ["xlsx", true], ["xls"], ["xlsb"]])("a workbook reads as it is shown: %s %s", async (...how) => {
  expect(await read(workbook(...how))).toBe(`# Sheet: Bills
|  | A | B | C | D | E |
| 1 | 账单 | 123456789012 | 0.3 | 007 | a\\|b |
| 3 | 2026-03-04 | 2026-03-04 | 12.5% | 1,200.00 |  |

# Sheet: More
|  | A |
| 1 | x |`);
});

test("so does an OpenDocument workbook", async () => {
  expect(await read(workbook("ods"))).toMatch(/\| 1 \| 账单 \| 123456789012 .*# Sheet: More/s);
});

test("East Asian dates, formulas without a result, and a far cell", async () => {
  const cells = `<row r="1"><c r="A1" s="1"><v>46085</v></c><c r="B1" s="2"><v>46085</v></c><c r="C1"><f>A1*2</f><v/></c>
    <c r="D1"><f>1+2</f><v>0</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>`;
  const container = CFB.read(workbook("xlsx"), { type: "buffer" });
  const put = (path, xml) => CFB.utils.cfb_add(container, path, Buffer.from(xml));
  put("/xl/worksheets/sheet1.xml", `<worksheet><sheetData>${cells}</sheetData></worksheet>`);
  put(
    "/xl/styles.xml",
    `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd.mm.yyyy"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="31"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
  );
  expect(await read(CFB.write(container, { type: "buffer", fileType: "zip" }))).toContain(
    "| 1 | 2026-03-04 | 2026-03-04 | =A1*2 | 0 [=1+2] |  |\n| 1048576 |  |  |  |  | 1 |",
  );
});

test("a Word file keeps its headings, clause numbers, tables, notes and accepted changes", async () => {
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const p = (content, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
  const clause = (text, level) => p(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
  const level = (at, format, text) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const body = [
    p(run("Miete"), '<w:pStyle w:val="berschrift2"/>'),
    clause("Rent", 0),
    clause("Monthly", 1),
    p(
      `${run("Pay ")}<w:del>${run("900")}</w:del><w:ins>${run("950")}</w:ins><w:r><w:footnoteReference w:id="2"/></w:r>`,
    ),
    clause("Term", 0),
    clause("A year", 1),
    `<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>${p(run("A"))}${p(run("B"))}</w:tc><w:tc>${p(run("C"))}</w:tc></w:tr></w:tbl>`,
    p(`<w:hyperlink r:id="https://example.com/">${run("Q &amp; A")}</w:hyperlink>`),
    p(`<m:oMath><m:f><m:num>${run("a")}</m:num><m:den>${run("b")}</m:den></m:f></m:oMath>`),
  ];
  const file = office("word/document.xml", {
    "word/document.xml": `\ufeff<w:document>\r\n${body.join("\r\n")}</w:document>`,
    "word/_rels/document.xml.rels": links(
      ...["styles", "numbering", "footnotes", "header"].map((kind) => [kind, `${kind}.xml`]),
      ["hyperlink", "https://example.com/"],
    ),
    "word/styles.xml": '<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>',
    "word/numbering.xml": `<w:numbering><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:abstractNum w:abstractNumId="0">
      ${level(0, "upperRoman", "%1.")}${level(1, "lowerLetter", "%1(%2)")}</w:abstractNum></w:numbering>`,
    "word/footnotes.xml": `<w:footnote w:id="2">${p(run("In euros"))}</w:footnote>`,
    "word/header.xml": p(run("Draft")),
  });
  expect(await read(file)).toBe(`[Header: Draft]

## Miete
I. Rent
  I(a) Monthly
Pay 950[Footnote: In euros]
II. Term
  II(a) A year

| A<br>B |  | C |

[Q & A](https://example.com/)
(a)/(b)`);
});

test("text that a program wrote as CDATA is kept", async () => {
  const file = office("word/document.xml", { "word/document.xml": "<w:p><w:t><![CDATA[a < b & c]]></w:t></w:p>" });
  expect(await read(file)).toBe("a < b & c");
});

test("slides come in their order, with notes and a chart's values", async () => {
  const shape = (type, text) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${type}"/></p:nvPr></p:nvSpPr><a:p><a:t>${text}</a:t></a:p></p:sp>`;
  const points = (name, ...values) =>
    `<c:${name}>${values.map((value, at) => `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`).join("")}</c:${name}>`;
  const file = office("ppt/presentation.xml", {
    "ppt/presentation.xml": '<p:sldIdLst><p:sldId r:id="b.xml" id="1"/><p:sldId id="2" r:id="a.xml"/></p:sldIdLst>',
    "ppt/_rels/presentation.xml.rels": links(["slide", "a.xml"], ["slide", "b.xml"]),
    "ppt/a.xml": '<p:sld show="0"><c:chart r:id="chart.xml"/></p:sld>',
    "ppt/b.xml": `<p:sld>${shape("title", "Plan")}${shape("sldNum", "1")}</p:sld>`,
    "ppt/_rels/a.xml.rels": links(["chart", "chart.xml"]),
    "ppt/_rels/b.xml.rels": links(["notesSlide", "/ppt/notes.xml"]),
    "ppt/notes.xml": shape("body", "Smile"),
    "ppt/chart.xml": `<c:ser>${points("tx", "Sales")}${points("cat", "May", "June")}${points("val", 3, 4)}</c:ser>`,
  });
  expect(await read(file)).toBe(
    "[Slide 1 of 2]\n# Plan\n[Notes: Smile]\n\n[Slide 2 of 2, hidden]\n[Chart]\n|  | May | June |\n| Sales | 3 | 4 |",
  );
});

test("an OpenDocument text", async () => {
  const content = `<office:body><text:h text:outline-level="2">Trip</text:h>
    <text:list><text:list-item><text:p>Pack<text:s text:c="2"/><text:span>light</text:span></text:p></text:list-item></text:list>
    <table:table><table:table-row><table:table-cell table:number-columns-repeated="2"/>
    <table:table-cell><text:p>9</text:p></table:table-cell></table:table-row></table:table></office:body>`;
  const file = zip({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": content });
  expect(await read(file)).toBe("## Trip\n- Pack  light\n\n|  |  | 9 |");
});

test("an OpenDocument text has the numbers of its lists and headings", async () => {
  const level = (at, format, more = "", kind = "list-level-style-number") =>
    `<text:${kind} text:level="${at}" style:num-format="${format}" ${more}/>`;
  const styles = `<office:styles><text:outline-style style:name="Outline">${level(1, "1", "", "outline-level-style")}
    ${level(2, "1", 'text:display-levels="2"', "outline-level-style")}</text:outline-style>
    <style:style style:name="H1" style:family="paragraph" style:default-outline-level="1"/>
    <style:style style:name="H2" style:family="paragraph" style:default-outline-level="2"/>
    <text:list-style style:name="Clauses">${level(1, "1", 'style:num-suffix="."')}
    ${level(2, "a", 'style:num-prefix="(" style:num-suffix=")"')}<text:list-level-style-bullet text:level="3" text:bullet-char="-"/></text:list-style>
    <text:list-style style:name="Annexes">${level(1, "I", 'text:start-value="4"')}</text:list-style></office:styles>`;
  const list = (attributes, ...items) => `<text:list ${attributes}>${items.join("")}</text:list>`;
  const item = (text, more = "", attributes = "") =>
    `<text:list-item ${attributes}>${text && `<text:p>${text}</text:p>`}${more}</text:list-item>`;
  const title = (at, text, style = `H${at}`) =>
    `<text:h text:outline-level="${at}" text:style-name="${style}">${text}</text:h>`;
  const [clauses, goesOn] = ['text:style-name="Clauses"', 'text:continue-numbering="true"'];
  const body = [
    title(1, "Terms"),
    title(2, "Rent"),
    list(`${clauses} xml:id="first"`, item("Pay", list("", item("monthly", list("", item("by bank")))))),
    "<text:p>Aside</text:p>",
    list(`${clauses} ${goesOn}`, item("", list(goesOn, item("in euros"), item("late", "", 'text:start-value="28"')))),
    list(clauses, item("Anew", "<text:p>More</text:p>")),
    title(1, "Notes", "Plain"),
    list(
      `${clauses} text:continue-list="first"`,
      "<text:list-header><text:p>Also</text:p></text:list-header>",
      item("Heat"),
    ),
    title(1, "End"),
    list('text:style-name="Annexes"', item("", title(2, "Plan")), item("Keys")),
  ];
  const content = `<office:document-content><office:automatic-styles>
    <style:style style:name="Plain" style:family="paragraph" style:parent-style-name="H1" style:list-style-name=""/>
    </office:automatic-styles><office:body>${body.join("")}</office:body></office:document-content>`;
  const file = zip({
    mimetype: "application/vnd.oasis.opendocument.text",
    "content.xml": content,
    "styles.xml": styles,
  });
  expect((await read(file)).split(/\n+/)).toEqual([
    ...[
      "# 1 Terms",
      "## 1.1 Rent",
      "1. Pay",
      "  (a) monthly",
      "    - by bank",
      "Aside",
      "  (b) in euros",
      "  (ab) late",
    ],
    ...["1. Anew", "  More", "# Notes", "  Also", "2. Heat", "# 2 End", "## IV Plan", "V Keys"],
  ]);
});

test("a mail reads the same however it was saved, with its attachments", async () => {
  const mail = `From: Ann <ann@example.com>\nSubject: =?utf-8?B?6KuL5rGC?=\nDate: Wed, 4 Mar 2026 09:00:00 +0900
Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable\n\nCaf=E9\n--b\nContent-Type: application/octet-stream; name=bills.xlsx
Content-Transfer-Encoding: base64\n\n${workbook("xlsx").toString("base64")}\n--b--\n`;
  const text = await read(Buffer.from(mail), "a.eml");
  expect(text).toMatch(
    /ann@example.com.*09:00:00 \+0900\nSubject: 請求\n\nCafé\n\n# Attachment: bills.xlsx.*123456789012/s,
  );
  expect(await read(Buffer.from(`\ufeff${mail.replaceAll("\n", "\r\n")}`), "A.EML")).toBe(text);
});

test.each([
  ["windows-1252", "\x93Caf\xe9\x94;5 \x80", "“Café”;5 €"],
  ["shift_jis", "\x8a\x4c", "貝"],
  ["iso-2022-jp", "\x1b$B3-\x1b(B", "貝"],
  ["utf-16le", "\xff\xfe\xac\x20", "€"],
])("text in %s is read where that is named, by the caller or by a mail", async (encoding, bytes, text) => {
  const data = Buffer.from(bytes, "latin1");
  expect(await documentText(data, "a.csv", undefined, encoding)).toBe(text);
  const mail = `Subject: Bills\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/csv; charset=${encoding}
Content-Disposition: attachment; filename=a.csv\nContent-Transfer-Encoding: base64\n\n${data.toString("base64")}\n--b--\n`;
  expect((await read(Buffer.from(mail), "a.eml")).split("\n").at(-1)).toBe(text);
});

test("text that ends inside a character is refused", async () => {
  await expect(documentText(Buffer.from("5 €").subarray(0, -1), "a.txt")).rejects.toThrow("not UTF-8 text");
});

test("a PDF keeps Chinese in a font that is not embedded", async () => {
  const file = pdf([line("Invoice", 70) + line("价税合计：人民币 12,800.00 元"), ""]);
  expect(await documentText(file, "a.pdf")).toBe(
    "[Page 1 of 2]\nInvoice\n价税合计：人民币 12,800.00 元\n\n[Page 2 of 2]",
  );
});

function compound(stream) {
  const container = CFB.utils.cfb_new();
  CFB.utils.cfb_add(container, `/${stream}`, Buffer.from("x"));
  return CFB.write(container, { type: "buffer" });
}

function statingSize(bytes) {
  const file = zip({ "a.xml": randomBytes(150_000).toString("hex") });
  file.writeUInt32LE(bytes, file.indexOf("PK\x01\x02") + 24);
  return file;
}

const KEY = `<${"ab".repeat(32)}>`;

test.each([
  ["locked with a password", compound("EncryptedPackage")],
  ["locked with a password", zip({ "META-INF/manifest.xml": "<manifest:encryption-data/>" })],
  ["locked with a password", pdf([""], `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${KEY}/U${KEY}>>`)],
  ["older Office format", compound("WordDocument")],
  ["damaged or incomplete", workbook("xlsx").subarray(0, 3000)],
  ["damaged or incomplete", office("word/document.xml", { "word/document.xml": "<w:document><w:p>" })],
  ["lacks the part", office("word/document.xml", {})],
  ["more than 100 MB", statingSize(101 * 2 ** 20)],
  ["more memory than", office("word/document.xml", { "word/document.xml": `<a>${"<b/>".repeat(8e6)}</a>` })],
  ["a ZIP archive", zip({ "notes.txt": "x" })],
])("a refusal says: %s", async (cause, file) => {
  await expect(documentText(file, "report")).rejects.toThrow(new RegExp(`^report cannot be read: .*${cause}`));
});

test("parsing is given up after a minute", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const reading = documentText(pdf([line("Slow")]), "report");
  vi.advanceTimersByTime(60_000);
  await expect(reading).rejects.toThrow("report could not be read within 60 seconds");
});
