import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { marked } from "marked";
import { expect, test } from "vitest";
import { SHELL_COMMANDS } from "../../src/cli/program.ts";
import { makeSettings } from "../support/settings.ts";

const markdownIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const PAGES = ["README.md", "CHANGELOG.md", ...markdownIn("docs"), ...markdownIn("skills")];

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => {
    if (types.includes(token.type)) found.push({ ...token, page });
  });
  return found;
}

const everywhere = (...types) => PAGES.flatMap((page) => tokensOf(page, ...types));

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves({ page, href }) {
  const [path, anchor] = href.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test("every relative link and anchor resolves", () => {
  const links = everywhere("link", "image").filter(({ href }) => !/^[a-z]+:/.test(href));
  expect(links.length).toBeGreaterThan(80);
  expect(links.filter((link) => !resolves(link)).map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

const program = new Command("limpet").option("-p, --profile <name>");
for (const [, load] of SHELL_COMMANDS) (await load()).register(program, {});

/** The first word after `limpet` that is no command, choice or flag. */
function unknownWord(line) {
  const words = line
    .replace(/"[^"]*"|'[^']*'/g, "TEXT")
    .replace(/( {2}| # | -- ).*|--profile \S+|[[\]]/g, "")
    .split(" ")
    .filter(Boolean);
  let command = program;
  let position = 0;
  for (const word of words) {
    const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (inner && position === 0) command = inner;
    else if (/^--?[a-z]/.test(word)) {
      const byDefault = command.commands.find((each) => each.name() === command._defaultCommandName);
      const options = [program, command, byDefault].flatMap((each) => each?.options ?? []);
      if (word !== "--help" && !options.some(({ long, short }) => word === long || word === short)) return word;
    } else if (position++ === 0 && /^[a-z]/.test(word)) {
      const [argument] = command.registeredArguments;
      const isValue = words[words.indexOf(word) - 1]?.startsWith("-");
      if (!isValue && (!argument || argument.argChoices?.includes(word) === false)) return word;
    }
  }
}

/** In a table's column that is headed `limpet cron …`, each piece of code goes on from there. */
const linesOfTable = ({ header, rows }) =>
  header.flatMap(({ text }, column) => {
    const start = /`(limpet \w+) …`/.exec(text)?.[1];
    const spans = start ? rows.flatMap((row) => row[column].tokens.filter(({ type }) => type === "codespan")) : [];
    return spans.map((span) => `${start} ${span.text}`);
  });

test("every command and flag that is named exists", () => {
  const named = everywhere("code", "codespan", "table").flatMap((token) =>
    (token.type === "table" ? linesOfTable(token) : token.text.replace(/\\\n */g, "").split("\n"))
      .map((line) => ({ page: token.page, line: /^(?:\$ |docker .* )?limpet (.*)/.exec(line)?.[1] }))
      .filter(({ line }) => line),
  );
  expect(named.length).toBeGreaterThan(150);
  expect(named.filter(({ line }) => unknownWord(line))).toEqual([]);
  const wrong = ["corn list", "cron lsit", "cron list --all", "--profile work doctor --fast"];
  expect(wrong.map(unknownWord)).toEqual(["corn", "lsit", "--all", "--fast"]);
});

test("every example of settings loads with no warning", () => {
  const examples = everywhere("code").filter(({ lang, text }) => lang === "yaml" && !/^jobs:\n +-/.test(text));
  expect(examples.length).toBeGreaterThan(15);
  for (const { page, text } of examples) {
    const variables = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, "example"]);
    expect(makeSettings(text, Object.fromEntries(variables)).warnings, page).toEqual([]);
  }
});

test("the README links to every page", () => {
  const linked = tokensOf("README.md", "link").map(({ href }) => href);
  const pages = markdownIn("docs").filter((page) => dirname(page) === "docs");
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);
});
