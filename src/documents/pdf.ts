// PDFium, which is Chrome's reader. Nothing but pages is freed, since the worker ends with its one file.
import { init } from "@embedpdf/pdfium";
import wasmBinary from "@embedpdf/pdfium/pdfium.wasm";
import { UserError } from "../base/errors.ts";
import { say } from "./messages.ts";
import { pageMark } from "./scans.ts";

/** From PDFium's public headers. */
const [ERROR_PASSWORD, ERROR_SECURITY, OBJECT_IMAGE, WITH_ANNOTATIONS, AS_RGBA] = [4, 5, 3, 0x01, 0x10];
const WHITE = 0xffffffff;
/** A scanner's app may stamp a few words on its picture. */
const MOST_CHARS_ON_SCAN = 60;
const PICTURE_SIDE = 1600;

const pdf = await init({ wasmBinary: wasmBinary.buffer as ArrayBuffer, print() {}, printErr() {} });
const { malloc, free } = pdf.pdfium.wasmExports;
pdf.PDFiumExt_Init();

function open(data: Buffer): number {
  const address = malloc(data.length);
  pdf.pdfium.HEAPU8.set(data, address);
  const document = pdf.FPDF_LoadMemDocument(address, data.length, "");
  if (document) return document;
  if ([ERROR_PASSWORD, ERROR_SECURITY].includes(pdf.FPDF_GetLastError())) throw new UserError(say.locked());
  throw new Error("it does not open as a PDF");
}

/** With what was filled into its form made part of the page. */
function loadPage(document: number, index: number): number {
  const page = pdf.FPDF_LoadPage(document, index);
  if (!page) throw new Error(`page ${index + 1} does not open`);
  if (pdf.FPDFPage_GetAnnotCount(page) === 0) return page;
  pdf.FPDFPage_Flatten(page, 0);
  pdf.FPDF_ClosePage(page);
  return pdf.FPDF_LoadPage(document, index);
}

function wordsOn(page: number): string {
  const textPage = pdf.FPDFText_LoadPage(page);
  const chars = Math.max(0, pdf.FPDFText_CountChars(textPage));
  const address = malloc(4 * chars + 2);
  const written = pdf.FPDFText_GetText(textPage, 0, chars, address);
  const text = written > 1 ? pdf.pdfium.UTF16ToString(address) : "";
  free(address);
  pdf.FPDFText_ClosePage(textPage);
  // U+FFFE stands for a hyphen at a line's end, which may belong to the word.
  return text.replaceAll("\ufffe", "-\n").replaceAll("\r\n", "\n").trim();
}

/** Without any words, letters may also have been drawn as shapes. */
function isScan(page: number, words: string): boolean {
  if (words.length > MOST_CHARS_ON_SCAN) return false;
  const typeOf = (_: unknown, at: number) => pdf.FPDFPageObj_GetType(pdf.FPDFPage_GetObject(page, at));
  const types = Array.from({ length: pdf.FPDFPage_CountObjects(page) }, typeOf);
  return words ? types.includes(OBJECT_IMAGE) : types.length > 0;
}

export function pdfText(data: Buffer): string {
  const document = open(data);
  const pages = pdf.FPDF_GetPageCount(document);
  return Array.from({ length: pages }, (_, index) => {
    const page = loadPage(document, index);
    const words = wordsOn(page);
    const mark = pageMark(index + 1, pages, isScan(page, words));
    pdf.FPDF_ClosePage(page);
    return `${mark}\n${words}`.trim();
  }).join("\n\n");
}

/** A JPEG in base64. */
export async function pagePicture(data: Buffer, number: number): Promise<string> {
  const page = loadPage(open(data), number - 1);
  const sides = [pdf.FPDF_GetPageWidthF(page), pdf.FPDF_GetPageHeightF(page)];
  const [width = 1, height = 1] = sides.map((side) => Math.ceil((side * PICTURE_SIDE) / Math.max(...sides)));
  const bitmap = pdf.FPDFBitmap_Create(width, height, 1);
  pdf.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  pdf.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | AS_RGBA);
  const pixels = new Uint8ClampedArray(pdf.pdfium.HEAPU8.buffer, pdf.FPDFBitmap_GetBuffer(bitmap), width * height * 4);
  return (await import("./jpeg.ts")).toJpeg({ data: pixels, width, height });
}
