import { breakFences, type Dialect, prefixLines, utf16Length, ZERO_WIDTH_SPACE } from "../markdown/index.ts";

/** `allowed_mentions` stops the ping; this stops the text from looking like one. */
const defuse = (text: string): string => text.replace(/@(?=everyone|here)|(?<=<)@/g, `@${ZERO_WIDTH_SPACE}`);

const escapeMarkup = (text: string): string =>
  defuse(text)
    .replace(/[\\*_~|`[\]<]/g, "\\$&")
    .replace(/^( *)([#>-])/gm, "$1\\$2");

export const discordMarkdown: Dialect = {
  limit: 2000,
  measure: utf16Length,
  escape: escapeMarkup,
  escapePlain: defuse,
  bold: (inner) => `**${inner}**`,
  italic: (inner) => `*${inner}*`,
  strike: (inner) => `~~${inner}~~`,
  code: (text) => (text.includes("`") ? `\`\` ${breakFences(text)} \`\`` : `\`${text}\``),
  codeBlock: (text, language) => `\`\`\`${language}\n${text.replace(/`{3,}/g, breakFences)}\n\`\`\``,
  link: (inner, url, bare) => (bare ? `<${url}>` : `[${inner}](<${url}>)`),
  quote: (inner) => prefixLines("> ", inner),
  heading: (inner, level) => prefixLines(`${"#".repeat(Math.min(level, 3))} `, inner),
};
