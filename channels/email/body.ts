import { POSTSCRIPT } from "../content.ts";
import { findCopy } from "./copies.ts";

const QUOTED = /^>/;
// Without its space, the line is one that people type as a divider.
const SIGNATURE = "-- ";
const APP_FOOTER = /^(Sent from my (iPhone|iPad|Galaxy|Android|phone)|Get Outlook for \w+.*|发自我的 ?iPhone)$/;
const CLOSING =
  /^((many )?thanks|thank you|cheers|best|((best|kind|warm) )?(regards|wishes)|sincerely|谢谢)[,.!，。！]?$/i;
const RULE = /^(_{10,}|-{10,})$/;
// A longer quote that the writer answers below is history, not the point that is being answered.
const INLINE_QUOTE_LINES = 3;

/** "On Monday at 10:02, Ann <ann@example.com> wrote:", in any language, and perhaps wrapped. */
function attributionLength(lines: string[]): number {
  const end = lines.findLastIndex((line) => line.trim()) + 1;
  if (!/[:：]\s*$/.test(lines[end - 1] ?? "")) return 0;
  const start = [end - 1, end - 2].find((at) => /\d[:.]\d\d|\d{4}/.test(lines[at] ?? ""));
  if (start !== undefined) return lines.length - start;
  return /@|wrote:/.test(lines[end - 1] ?? "") ? lines.length - end + 1 : 0;
}

/** Whether `text` has words besides quotes and a signature, which starts at its mark or at its writer's name. */
export function saysMore(text: string, writer: string): boolean {
  const names = [writer, ...writer.split(/[\s,]+/)].filter(Boolean);
  const lines = text.split("\n").filter((line) => !QUOTED.test(line));
  const isName = (line: string): boolean => names.includes(line.replace(/^[-–—\s]+|[,|].*/g, "").trim());
  const end = lines.findIndex((line) => line === SIGNATURE || isName(line));
  const above = end < 0 ? lines : lines.slice(0, end);
  return POSTSCRIPT.test(text) || above.some((line) => /[\p{L}\p{N}]/u.test(line) && !CLOSING.test(line.trim()));
}

/**
 * Parts a body into what its writer wrote, and what they quoted or forwarded.
 * `quotes` says what becomes of lines that start with ">": all stay, short ones that are answered stay, or none do.
 */
export function splitBody(
  body: string,
  quotes: "all" | "answered" | "none",
): { own: string; history: string; hasForward: boolean } {
  const lines = body.split(/\r?\n/);
  // Apple Mail quotes what it forwards. In a reply, though, a quoted copy may have answers below it.
  const { start, isForward } = findCopy(quotes === "all" ? lines.map((line) => line.replace(QUOTED, "")) : lines);
  const copy = lines.splice(start);
  const [own, history]: [string[], string[]] = [[], []];
  let quote: string[] = [];
  for (const line of lines) {
    if (APP_FOOTER.test(line)) continue;
    if (quotes !== "all" && QUOTED.test(line)) {
      if (quote.length === 0) history.push(...own.splice(own.length - attributionLength(own)));
      quote.push(line);
      history.push(line);
    } else if (line.trim() || quote.length === 0) {
      if (quotes === "answered" && line !== SIGNATURE && quote.length <= INLINE_QUOTE_LINES) own.push(...quote);
      own.push(line);
      quote = [];
    }
  }
  const last = own.findLastIndex((line) => line.trim() && line !== SIGNATURE && !RULE.test(line));
  return {
    own: own
      .slice(0, last + 1)
      .join("\n")
      .trim(),
    history: [...history, ...copy].join("\n").trim(),
    hasForward: isForward,
  };
}
