// A PDF's text marks its scanned pages, and the pictures of those go with the part of the text that is read.

const MOST_AT_ONCE = 4;
const SCAN_MARK = /^\[Page (\d+) of \d+, scanned\]$/gm;

export const pageMark = (page: number, pages: number, isScan: boolean): string =>
  `[Page ${page} of ${pages}${isScan ? ", scanned" : ""}]`;

export const scansIn = (part: string): number[] =>
  [...part.matchAll(SCAN_MARK)].slice(0, MOST_AT_ONCE).map(([, page]) => Number(page));

/** The `length` that was asked for, unless that holds more scans than one result shows. */
export const lengthWithScans = (text: string, offset = 0, length?: number): number | undefined =>
  [...text.slice(offset).slice(0, length).matchAll(SCAN_MARK)][MOST_AT_ONCE]?.index ?? length;
