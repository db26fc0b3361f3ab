import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import JSON5 from "json5";
import { messageOf, UserError } from "../../../base/errors.ts";
import { readText } from "../../../base/files.ts";
import type { Message } from "../../../base/messages.ts";
import { valueAt } from "../../../config/yaml.ts";
import { contains } from "../../shell/view.ts";
import { at, entriesAt, type Fields, fieldsOf, jsonOf, listAt, textAt, textOf, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import { expand, readEnv } from "../shared.ts";
import type { OldDatabase, Source } from "../source.ts";

export const CONFIG_NAMES = ["openclaw.json", "clawdbot.json", "moltbot.json", "moldbot.json"];
const REFERENCE = /(?<!\$)\$\{([A-Z_][A-Z\d_]*)\}/g;
const DEEPEST_INCLUDE = 10;
/** As a number, a Discord id would be rounded to someone else's. Strings and comments are matched to pass over them. */
const LONG_NUMBER =
  /"(?:\\[\s\S]|[^"\\])*"|'(?:\\[\s\S]|[^'\\])*'|\/\/.*|\/\*[\s\S]*?\*\/|(?<![\w.+-])(\d{16,})(?![\w.])/g;

/** An OpenClaw home, as one of its agents sees it. */
export class Claw {
  /** With its `${NAME}` references unread. */
  readonly written: Fields;
  readonly config: Fields;
  readonly variables: Record<string, string>;
  readonly agentId: string;
  readonly defaultAgentId: string;
  readonly agentIds: string[];
  /** Then an `openai/` model with no key is paid for by a plan. */
  hasChatGptLogin = false;
  /** The agent's own settings. */
  readonly entry: Fields;
  /** Those, over the defaults. */
  readonly agent: Fields;
  readonly stateDb: OldDatabase;
  readonly agentDb: OldDatabase;

  constructor(
    readonly source: Source,
    chosen?: string,
  ) {
    const name = CONFIG_NAMES.find((each) => existsSync(source.path(each)));
    this.written = name ? fieldsOf(readIncluding(source, source.path(name))) : {};
    const inline = [...entriesAt(this.written, "env"), ...entriesAt(this.written, "env.vars")];
    const texts = inline.filter(
      (pair): pair is [string, string] => typeof pair[1] === "string" && !pair[1].includes("${"),
    );
    this.variables = { ...Object.fromEntries(texts), ...readEnv(source) };
    this.config = expand(source, this.written, REFERENCE, this.variables);

    const agents = new Map([
      ...listAt(this.config, "agents.list").map((agent) => [textAt(agent, "id") ?? "main", agent] as const),
      ...entriesAt(this.config, "agents.entries"),
    ]);
    this.agentIds = agents.size > 0 ? [...agents.keys()] : ["main"];
    const marked = this.agentIds.find((id) => at(agents.get(id), "default") === true);
    this.defaultAgentId = marked ?? (agents.has("main") ? "main" : String(this.agentIds[0]));
    this.agentId = chosen ?? this.defaultAgentId;
    if (!this.agentIds.includes(this.agentId))
      throw new UserError(say.noAgent({ id: this.agentId, ids: this.agentIds.join(", ") }));
    this.entry = fieldsOf(agents.get(this.agentId));
    this.agent = fieldsOf(merge(at(this.config, "agents.defaults"), this.entry, false));
    this.stateDb = source.database("state/openclaw.sqlite");
    this.agentDb = source.database(`agents/${this.agentId}/agent/openclaw-agent.sqlite`);
  }

  private variable(name: string): string | undefined {
    return this.variables[name] || process.env[name] || undefined;
  }

  /** A literal, a variable's name, or a reference. */
  secret(value: unknown, what: Message): string | undefined {
    const text = textOf(value);
    if (text)
      return /^\$?[A-Z][A-Z\d]*_[A-Z\d_]+$|^\$[A-Z_]+$/.test(text) ? this.variable(text.replace("$", "")) : text;
    const [kind, id = "", provider = "default"] = ["source", "id", "provider"].map((key) => textAt(value, key));
    if (kind === "env") return this.variable(id);
    if (kind === "exec") return this.source.leave(what, say.fromProgram());
    if (kind === "store") {
      const sql =
        "SELECT value FROM secret_store_entries WHERE name = ? AND scope_kind = 'team' AND deleted_at_ms IS NULL";
      return textAt(this.stateDb.rows(sql, id)[0], "value");
    }
    const file = kind === "file" ? valueAt(this.config, ["secrets", "providers", provider]) : undefined;
    const path = textAt(file, "path");
    const content = path && this.source.text(this.source.locate(path));
    if (at(file, "mode") === "singleValue") return textOf(content);
    const pointer = id
      .split("/")
      .slice(1)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    return textOf(valueAt(jsonOf(content), pointer));
  }
}

function readIncluding(source: Source, path: string, depth = 0): unknown {
  if (depth > DEEPEST_INCLUDE) throw new UserError(say.includeLoops({ path }));
  if (!contains(source.root, path)) throw new UserError(say.includeOutside({ path, root: source.root }));
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (fieldsOf(value) !== value) return value;
    const own = Object.entries(fieldsOf(value)).filter(([key]) => key !== "$include");
    const included = textsAt(value, "$include").map((file) =>
      readIncluding(source, resolve(dirname(path), file), depth + 1),
    );
    const siblings =
      own.length > 0 || included.length === 0 ? [Object.fromEntries(own.map(([key, item]) => [key, visit(item)]))] : [];
    return [...included, ...siblings].reduce((base, more) => merge(base, more, true));
  };
  const text = readText(path);
  if (text === undefined) throw new UserError(say.includeMissing({ path }));
  try {
    return visit(JSON5.parse(text.replace(LONG_NUMBER, (whole, digits) => (digits ? `"${digits}"` : whole))));
  } catch (error) {
    throw error instanceof SyntaxError ? new UserError(say.notValid({ path, cause: messageOf(error) })) : error;
  }
}

function merge(base: unknown, more: unknown, joinsLists: boolean): unknown {
  if (joinsLists && Array.isArray(base) && Array.isArray(more)) return [...base, ...more];
  if (fieldsOf(base) !== base || fieldsOf(more) !== more) return more ?? base;
  const keys = Object.keys({ ...fieldsOf(base), ...fieldsOf(more) });
  return Object.fromEntries(keys.map((key) => [key, merge(valueAt(base, [key]), valueAt(more, [key]), joinsLists)]));
}
