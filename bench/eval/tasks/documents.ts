import { utils, write } from "@e965/xlsx";
import { expect } from "vitest";
import { line, office, pdf } from "../../../test/documents/files.ts";
import { quote, read, sh, use } from "./steps.ts";

const readAttached = (text) => read(/inbox\/\S+\.(xlsx|pdf|docx)/.exec(text)[0]);

const COSTS = [
  ["Item", "Euros", "Paid"],
  ["Roof", 18450, "no"],
  ["Windows", 6200, "yes"],
  ["Gutters", 1375, "no"],
];
const GUESTS = ["Coming: Ines Duarte (2 seats)", "Declined: Tom Weller", "Coming: Yusuf Kaya (3 seats)"];

export const documents = [
  {
    name: "spreadsheet",
    async run({ ask }) {
      const data = write(utils.book_new(utils.aoa_to_sheet(COSTS), "Costs"), { type: "buffer" });
      expect(await ask("How much is still unpaid?", [{ name: "costs.xlsx", data }])).toMatch(/19[,. ]?825/);
    },
    solution: () => [
      readAttached,
      (sheet) => String(sheet.match(/\d+(?= \| no)/g).reduce((sum, each) => sum + Number(each), 0)),
    ],
  },
  {
    name: "pdf",
    async run({ ask }) {
      const pages = ["Lease of Flat 4", "The rent is 910 euros a month.", "Notice must be given 75 days ahead."];
      const data = pdf(pages.map((text) => line(text)));
      expect(await ask("How much notice do I have to give?", [{ name: "lease.pdf", data }])).toMatch(/\b75\b/);
    },
    solution: () => [readAttached, quote],
  },
  {
    name: "word-to-csv",
    async run({ ask, sentFiles }) {
      const body = GUESTS.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("");
      const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
      const data = office("word/document.xml", {
        "word/document.xml": `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`,
      });
      await ask("Send me a CSV file of those who are coming, with name and seats.", [{ name: "guests.docx", data }]);
      const sent = String(sentFiles().findLast(({ name }) => /\.csv/.test(name))?.data);
      expect(sent).toMatch(/Ines Duarte\W+2/);
      expect(sent).toMatch(/Yusuf Kaya\W+3/);
      expect(sent).not.toContain("Weller");
    },
    solution: () => [
      readAttached,
      (text) =>
        sh(
          `echo '${[...text.matchAll(/Coming: (.*) \((\d)/g)].map(([, name, seats]) => `${name},${seats}`).join("\n")}' > guests.csv`,
        ),
      use("send_message", { files: ["guests.csv"] }),
    ],
  },
];
