// Points a person at the lines worth reading first. It is an aid to judgement, and proves nothing safe.

import { INVISIBLE, printable } from "../../base/text.ts";
import { isBinary } from "../../store/journey-edits.ts";
import type { SkillFiles } from "./files.ts";

export interface Danger {
  path: string;
  line: number;
  kind: "download and run" | "encoded command" | "reads credentials" | "hidden text" | "unreadable file";
  /** The line, or the part of a long one that matched, fit to print. */
  text: string;
}

const SHOWN_CHARS = 240;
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
    /\.ssh\/|\bid_(?:rsa|ed25519|ecdsa)\b|\.aws\/|\.(?:netrc|npmrc|pypirc|gnupg|git-credentials)\b/,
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
/** What a rendered page leaves out, but a model reads. */
const HIDDEN_IN_MARKDOWN = /<!--|^\[[^\]]{0,20}\]:\s*(?:#|<>)\s|display:\s*none|font-size:\s*0(?![.\d])/i;

export function scanSkill(files: SkillFiles): Danger[] {
  return Object.entries(files).flatMap(([path, content]): Danger[] => {
    if (!isBinary(content)) return scanText(path, content);
    return MEDIA.test(path)
      ? []
      : [{ path, line: 1, kind: "unreadable file", text: "not text, so it was not checked" }];
  });
}

function scanText(path: string, text: string): Danger[] {
  const patterns = /\.md$/i.test(path) ? [...PATTERNS, ["hidden text", HIDDEN_IN_MARKDOWN] as const] : PATTERNS;
  let next = 1;
  // A command that goes on over several lines is read as one. A table's row also ends in "|", but starts with it too.
  return text.split(/\n(?<!\\\n|^[ \t]*[^|\s].*\|\n)/m).flatMap((lines) => {
    const line = next;
    next += lines.split("\n").length;
    const joined = lines.replace(/\\?\n/g, " ");
    const found = new Map<Danger["kind"], Danger>();
    for (const [kind, pattern] of patterns) {
      const index = joined.search(pattern);
      if (index < 0 || found.has(kind)) continue;
      const squeezed = joined.slice(joined.length > SHOWN_CHARS ? Math.max(0, index - 40) : 0).replace(/ {8,}/g, " … ");
      found.set(kind, { path, line, kind, text: printable(squeezed.slice(0, SHOWN_CHARS).toWellFormed().trim()) });
    }
    return [...found.values()];
  });
}

export const describeDanger = ({ path, line, kind, text }: Danger): string =>
  `${printable(path)}:${line}: ${kind}: ${text}`;
