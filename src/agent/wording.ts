// What a reply's text holds besides words for the reader. Anything written as code is being shown, and is left alone.

import { unescape as unescapeUrl } from "node:querystring";
import { estimateText } from "../models/tokens.ts";
import { say } from "./messages.ts";

/** About two sentences. Less than that beside a tool call is narration, such as "Let me check". */
const LEAST_ANSWER_TOKENS = 40;

const CODE = /^ {0,3}(?<fence>`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^ {0,3}\k<fence>|(?![\s\S]))|`[^`\n]+`/gm;

/** How chat templates write a call. It shows as text when the server fails to parse it. */
const CALL_MARKUP = [
  /<(?:\w+:)?(?:tool_call|tool_use|function_call)s?>\s*(?:[{[<]|```|[\w.-]+\s*[<({])/,
  /<function=[\w.-]+>|<invoke name="|<｜DSML｜|<｜tool▁call/,
  /\[TOOL_(?:CALLS|REQUEST)\]\s*(?:[{[]|\w+[{[])/,
  /<\|(?:tool_call\w*|python_tag)\|?>\s*(?:[{[<]|[\w.]+[:(])|<\|channel\|>commentary to=/,
];

const IMAGE = /!\[(?<label>[^\]\n]{0,500})\]\((?<target><[^>\n]{1,1000}>|(?:[^()\n]|\([^()\n]*\)){1,1000})\)/;
const MEDIA = /^[ \t]*MEDIA:[ \t]*(?<line>\S.*)$|(?<=\s)MEDIA:(?<word>\S+\.\w+)/;
const FILE_MARK = new RegExp(`${CODE.source}|${IMAGE.source}|${MEDIA.source}`, "gm");

/** Limpet's own two, and the one that prompts written for OpenClaw ask for. */
export const SILENCE_WORD = String.raw`[*_\x60]{0,3}(?:\[SILENT\]|HEARTBEAT_OK|\[?NO_REPLY\]?)[*_\x60]{0,3}[.!]?`;
const SILENCE_LINE = new RegExp(String.raw`^${SILENCE_WORD}[ \t]*(?:\n|$)|\n[ \t]*${SILENCE_WORD}$`, "g");
const ONLY_SILENCE = /^\W*(?:\[ ?silent ?\]|heartbeat_ok|no_reply)\W*$/i;

export const markedCutOff = (text: string): string => `${text}\n\n${say.cutOffMark()}`;

export function holdsCallMarkup(text: string): boolean {
  const prose = text.replace(CODE, "```");
  return CALL_MARKUP.some((markup) => markup.test(prose));
}

/** Whether words that came beside a tool call are for the reader. */
export const isWorthSending = (text: string): boolean =>
  (estimateText(text) >= LEAST_ANSWER_TOKENS || fileMarks(text).length > 0) && !holdsCallMarkup(text);

export const isSpeech = (text: string): boolean => withoutSilence(text) !== "" && !holdsCallMarkup(text);

/** Drops a word that means "say nothing", where it is the first or last line. */
export function withoutSilence(text: string): string {
  const rest = text.trim().replace(SILENCE_LINE, "");
  if (ONLY_SILENCE.test(rest) && !/[^\0-\x7f]/.test(rest)) return "";
  return rest === text.trim() ? text : rest.trim();
}

/** Each `![label](path)` and `MEDIA:path` that names a file rather than a web address. */
export function fileMarks(text: string): { index: number; mark: string; label: string; path: string }[] {
  return [...text.matchAll(FILE_MARK)].flatMap(
    ({ 0: mark, index, groups: { label = "", target, line, word } = {} }) => {
      const path = (target?.replace(/\s"[^"]*"$/, "") ?? line ?? word ?? "")
        .trim()
        .replace(/^[<"'`]|[>"'`]$/g, "")
        .replace(/^(?:file:\/\/|sandbox:)/, "");
      if (!path || /^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(path)) return [];
      return { index, mark, label, path: target ? unescapeUrl(path) : path };
    },
  );
}
