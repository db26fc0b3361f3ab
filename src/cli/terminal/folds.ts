import { harmless, worded } from "../../console/output.ts";
import { say } from "../messages.ts";

export const LINE_BREAK = "↵";
const LONGEST_UNFOLDED_CHARS = 300;
const PREVIEW_CHARS = 30;

/** The editor holds one line, so a long text, or one of several lines, stands in it as a short label. */
export class Folds {
  private readonly texts = new Map([[LINE_BREAK, "\n"]]);

  fold(text: string): string {
    if (text.length <= LONGEST_UNFOLDED_CHARS && !/[\p{Cc}↵]/u.test(text)) return text;
    const preview = harmless(text.trim().slice(0, PREVIEW_CHARS).toWellFormed()).replace(/[\s[\]↵]+/g, " ");
    const lines = text.trimEnd().split("\n").length;
    const size = lines > 1 ? say.pastedLines({ count: lines }) : say.pastedCharacters({ count: text.length });
    const label = `[#${this.texts.size} ${preview}… ${worded(size)}]`;
    this.texts.set(label, text);
    return label;
  }

  unfold(line: string): string {
    return line.replace(/↵|\[#\d+ [^[\]]*\]/g, (label) => this.texts.get(label) ?? label);
  }
}
