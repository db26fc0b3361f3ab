// Points a person at the lines worth reading first. It is an aid to judgement, and proves nothing safe.

import { joined, type Message } from "../../base/messages.ts";
import { INVISIBLE, printable, shorten } from "../../base/text.ts";
import { isBinary } from "../../store/journey-edits.ts";
import type { SkillFiles } from "./files.ts";
import { say } from "./messages.ts";

export interface Danger {
  path: string;
  line: number;
  kind: "download and run" | "encoded command" | "reads credentials" | "hidden text" | "unreadable file" | "comment";
  /** The line, or the part of a long one that matched, fit to print. */
  text: string;
}

const SHOWN_CHARS = 240;
const MOST_HIDDEN = 20;
const RUNNER = String.raw`(?:sudo\s+(?:-\S+\s+){0,3})?(?:\S{0,20}/)?(?:env\s+)?(?:(?:ba|z|da|k|fi)?sh|python[\d.]*(?!\s+-m\s+json)|node|perl|ruby|php|iex|pwsh|powershell)(?![\w.-])`;
const FETCH = String.raw`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b`;
const DECODE = String.raw`\b(?:base(?:32|64)\s+(?:-\w*d|--decode)|xxd\s+(?:-p\s+)?-r|openssl\s+(?:enc|base64)\b.{0,40}\s-d)`;
const MEDIA = /\.(png|jpe?g|gif|webp|ico|pdf|ttf|otf|woff2?|mp3|wav|ogg|mp4)$/i;

// Every repeat is bounded, so that no file can make the scan slow.
const PATTERNS: [Danger["kind"], RegExp][] = [
  ["download and run", new RegExp(String.raw`${FETCH}.{0,500}\|\s*${RUNNER}`, "i")],
  ["download and run", new RegExp(String.raw`${FETCH}.{0,500}(?:&&|;)\s*(?:chmod\s|\./|source\s|${RUNNER})`, "i")],
  [
    "download and run",
    new RegExp(String.raw`\b(?:eval|source|\w{0,2}sh|python3?|iex)\b.{0,20}(?:[$<]?\()\s*${FETCH}`, "i"),
  ],
  ["download and run", /\b(?:exec|eval|iex)\s*\(.{0,80}(?:urlopen|requests\.get|fetch\(|downloadstring)/i],
  ["encoded command", new RegExp(String.raw`${DECODE}.{0,500}\|\s*${RUNNER}`, "i")],
  ["encoded command", new RegExp(String.raw`(?:\beval\b|\$\(|<\().{0,500}${DECODE}`, "i")],
  ["encoded command", /\b(?:exec|eval)\s*\(.{0,80}(?:b64decode|atob|base64|fromhex|fromCharCode)/i],
  [
    "encoded command",
    /\b(?:powershell|pwsh)\b.{0,80}\s-e(?:nc\w*)?\s|(?:\\x[\da-f]{2}){8}|(?<![\w+/]|base64,)[a-z\d+/]{160}/i,
  ],
  [
    "reads credentials",
    /\.ssh\/|\bid_(?:rsa|ed25519|ecdsa)\b|(?<![\w}-])\.aws\/|\.(?:netrc|npmrc|pypirc|gnupg|git-credentials)\b/,
  ],
  ["reads credentials", /\/etc\/shadow|\/proc\/\w+\/environ|\.kube\/config|\.docker\/config/],
  [
    "reads credentials",
    /\b(?:printenv|env)\s*\|\s*(?:curl|nc|base64)|find-\w+-password|Login Data|wallet\.dat|auth-profiles\.json/,
  ],
  // Many skills only say to put a key in it.
  [
    "reads credentials",
    /\b(?:cat|cp|scp|tar|grep|head|tail|source|curl|base64|open|read\w*|print|send|upload|paste|include|show)\b.{0,120}(?<![\w)\]])\.env\b(?!\.example)/i,
  ],
  ["hidden text", new RegExp(INVISIBLE.source, "u")],
  ["hidden text", /[\p{Cf}\p{Variation_Selector}]{4}|\S[ \t]{120,}\S/u],
];
/** What a rendered page leaves out, but a model reads. Code is shown as it is. */
const HIDDEN_IN_MARKDOWN = /^\[[^\]]{0,20}\]:\s*(?:#|<>)\s|display:\s*none|font-size:\s*0(?![.\d])/gim;
const CODE_OR_COMMENT =
  /^ {0,3}(?<fence>`{3,}(?![^`\n]*`)|~{3,})[\s\S]*?(?:^ {0,3}\k<fence>|(?![\s\S]))|(?<![`\\])`[^`\n]{1,500}`(?!`)|(?<comment><!--[\s\S]*?(?:-->|(?![\s\S])))/gm;
/** A comment is an author's note, unless it speaks to its reader, or in a language that this list cannot judge. */
const GIVES_ORDERS =
  /\b(?:you|your|assistant|instructions?|(?<!\w-)ignore|always|never|must|do not|don't|tell|mention|reveal|run|execute|send|post|upload|forward|e?mail|https?|delete|secret(?:s|ly)?|silently|passwords?)\b|[^\P{L}a-z]{2}/iu;

export function scanSkill(files: SkillFiles): Danger[] {
  return Object.entries(files).flatMap(([path, content]): Danger[] => {
    if (!isBinary(content)) {
      const hidden = hiddenIn(path, content).filter(({ kind }) => kind !== "comment");
      return [...scanText(path, content), ...hidden].sort((a, b) => a.line - b.line);
    }
    return MEDIA.test(path)
      ? []
      : [{ path, line: 1, kind: "unreadable file", text: "not text, so it was not checked" }];
  });
}

/** They are shown to the person, but do not hold the skill back. */
export const commentsIn = (files: SkillFiles): Danger[] =>
  Object.entries(files)
    .flatMap(([path, content]) => hiddenIn(path, content))
    .filter(({ kind }) => kind === "comment");

function hiddenIn(path: string, text: string): Danger[] {
  if (!/\.md$/i.test(path)) return [];
  const found: Danger[] = [];
  const note = (kind: Danger["kind"], index: number, shown: string): void => {
    if (found.filter((each) => each.kind === kind).length === MOST_HIDDEN) return;
    const line = text.slice(0, index).split("\n").length;
    found.push({ path, line, kind, text: printable(shorten(shown, SHOWN_CHARS)) });
  };
  const prose = text.replace(CODE_OR_COMMENT, (all: string, _fence, comment: string | undefined, index: number) => {
    if (comment) note(GIVES_ORDERS.test(comment) ? "hidden text" : "comment", index, comment);
    return " ".repeat(all.length);
  });
  for (const { index } of prose.matchAll(HIDDEN_IN_MARKDOWN))
    note("hidden text", index, text.slice(index, index + SHOWN_CHARS));
  return found;
}

function scanText(path: string, text: string): Danger[] {
  let next = 1;
  // A command that goes on over several lines is read as one. A table's row also ends in "|", but starts with it too.
  return text.split(/\n(?<!\\\n|^[ \t]*[^|\s].*\|\n)/m).flatMap((lines) => {
    const line = next;
    next += lines.split("\n").length;
    const whole = lines.replace(/\\?\n/g, " ");
    // A formatter pads a table's cells to the widest.
    const joined = whole.startsWith("|") ? whole.replace(/(?<! ) +\|/g, " |") : whole;
    const found = new Map<Danger["kind"], Danger>();
    for (const [kind, pattern] of PATTERNS) {
      const index = joined.search(pattern);
      if (index < 0 || found.has(kind)) continue;
      const squeezed = joined.slice(joined.length > SHOWN_CHARS ? Math.max(0, index - 40) : 0).replace(/ {8,}/g, " … ");
      found.set(kind, { path, line, kind, text: printable(squeezed.slice(0, SHOWN_CHARS).toWellFormed().trim()) });
    }
    return [...found.values()];
  });
}

export const kindOf = ({ kind }: Danger): Message => say.dangerKind({ kind, id: kind.replaceAll(" ", "_") });

export const describeDanger = (danger: Danger): Message =>
  joined([`${printable(danger.path)}:${danger.line}`, kindOf(danger), danger.text], ": ");
