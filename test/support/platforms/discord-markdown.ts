// The leftmost match wins, as in Discord's own parser, and what a rule keeps is read again unless it is literal.
const RULES = new RegExp(
  [
    /\\(?<escaped>[^\w\s]|_)/,
    /```(?:[\w+#.-]*\n)?(?<block>[\s\S]+?)\n?```/,
    /`` (?<spaced>.+?) ``|`(?<code>[^`]+)`/,
    /\[(?<label>(?:\\.|[^\]\\])+)\]\(<[^>]+>\)/,
    /<(?<url>(?:https?|mailto):[^\s>]+)>/,
    /\*\*(?<bold>(?:\\.|`[^`]+`|[^\\\n])+?)\*\*(?!\*(?!\S*\*))/,
    /\*(?=\S)(?<italic>(?:\\.|`[^`]+`|\*\*|[^\\*\n])+?)\*/,
    /(?<mark>~~|\|\||__)(?<marked>(?:\\.|`[^`]+`|[^\\\n])+?)\k<mark>/,
    /^(?:> )?#{1,3} |^> /,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

/** The text that a reader sees. Discord refuses no markup: what it cannot pair stays visible. */
export function readDiscordMarkdown(content) {
  const read = (text) =>
    text.replace(RULES, (...match) => {
      const { escaped, block, spaced, code, url, label, bold, italic, marked } = match.at(-1);
      const quoted = match[0].includes("\n> ") && text.slice(0, match.at(-3)).endsWith("> ");
      const literal = quoted ? block?.replace(/^> /gm, "") : (escaped ?? block ?? spaced ?? code ?? url);
      return literal ?? read(label ?? bold ?? italic ?? marked ?? "");
    });
  return read(content).replaceAll("\u200b", "");
}
