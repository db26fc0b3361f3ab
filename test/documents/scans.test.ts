import { imageSize } from "image-size";
import { expect, onTestFinished, test, vi } from "vitest";
import { readFileTool } from "../../src/features/shell/tools/read-file.ts";
import { webExtractTool } from "../../src/features/web/web-extract.ts";
import { serve } from "../support/http.ts";
import { startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeRun, makeSettings } from "../support/settings.ts";
import { line, pdf, SCAN } from "./files.ts";

test("read_file shows four scanned pages at a time, and says where to go on", async () => {
  const file = pdf([line("Cover"), ...Array(5).fill(SCAN)]);
  const tool = readFileTool({ readFile: async () => file }, makeSettings());
  const first = await tool.run({ path: "fax.pdf" }, makeRun());
  expect(first.text).toMatch(/^\[Page 1 of 6\]\nCover.*\[Page 5 of 6, scanned\]\s+\[\d+ characters/s);
  expect(first.images.map(({ data }) => imageSize(data))).toMatchObject(Array(4).fill({ type: "jpg", width: 1600 }));
  const offset = Number(/offset (\d+)/.exec(first.text)[1]);
  const rest = await tool.run({ path: "fax.pdf", offset }, makeRun());
  expect([rest.text, rest.images.length]).toEqual(["[Page 6 of 6, scanned]", 1]);
});

test("an attached scan reaches the model as a picture", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["Seen"] });
  const files = [{ name: "fax.pdf", mime: "application/pdf", data: pdf([SCAN]) }];
  await bot.ask(telegram, { text: "What is this?", files }, "Seen");
  const sent = JSON.stringify(bot.model.requests[0].messages.at(-1));
  expect(sent).toContain("[Page 1 of 1, scanned]");
  expect(sent).toContain("data:image/jpeg;base64,/9j/");
});

test("web_extract reads on in a document without parsing it again", async () => {
  const { url, close } = await serve(({ response }) => response.end(pdf([line("High"), line("Low")])));
  onTestFinished(close);
  const settings = makeSettings({ web: { allow_private: new URL(url).host, page_chars: 5 } });
  const read = (offset) => webExtractTool({ settings }).run({ url, offset }, makeRun({ settings }));
  expect(await read(0)).toBe("[Page 1 of 2]\nHigh\n\n[Page 2 of 2]\nLow");
  const startsWorker = vi.fn();
  process.once("worker", startsWorker);
  expect(await read(20)).toBe("[Page 2 of 2]\nLow");
  expect(startsWorker).not.toHaveBeenCalled();
});
