import { CST, Lexer, Parser } from "yaml";
import { ConfigError } from "../base/errors.ts";
import { say } from "./messages.ts";

const MOST = { characters: 2_000_000, values: 60_000, levels: 64, aliases: 1000 };
const VALUE = /scalar$|^flow-(map|seq)-start$|^(seq-item-ind|explicit-key-ind|comma)$/;

/** For every reader of YAML. Parsing cannot be interrupted, so what would hold up the chats is refused at its first excess. */
export function refuseHugeYaml(file: string, source: string): void {
  if (source.length > MOST.characters) throw new ConfigError(say.yamlTooLong({ file, most: MOST.characters }));
  const parser = new Parser();
  let [values, aliases] = [0, 0];
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme));
    const type = CST.tokenType(lexeme) ?? "";
    if (VALUE.test(type) && ++values > MOST.values) throw new ConfigError(say.yamlTooFull({ file, most: MOST.values }));
    if (type === "alias" && ++aliases > MOST.aliases)
      throw new ConfigError(say.yamlTooManyAliases({ file, most: MOST.aliases }));
    if (parser.stack.length > MOST.levels) throw new ConfigError(say.yamlTooDeep({ file, most: MOST.levels }));
  }
}
