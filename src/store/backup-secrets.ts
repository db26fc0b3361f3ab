// Takes the known secrets out of the copy that a backup packs, and puts them back after a restore.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { ConfigError, textOf, UserError } from "../base/errors.ts";
import { readText, writeWhole } from "../base/files.ts";
import { withVariable } from "../config/edit.ts";
import type { Home } from "../config/home.ts";
import { findSecrets } from "../config/known-secrets.ts";
import { liftSecrets } from "../config/literal-secrets.ts";
import { LOGIN_FOLDERS } from "../config/logins.ts";
import { holdsSecret, Secrets, type Spelling } from "../config/secrets.ts";
import { YamlFile } from "../config/yaml.ts";
import { say } from "./backup-messages.ts";
import { lookInside, lookInsideFile } from "./backup-packed.ts";
import { openSealed, sealFiles } from "./backup-sealed.ts";
import { filesHolding, filesOf, rewriteDatabase, rewriteFile, textsByFile } from "./backup-text.ts";
import { withSqlite } from "./copies.ts";
import { withoutWrittenSecrets } from "./journey-edits.ts";

/** Those of the staged settings, given the variables and the logins of `home`. */
function secretsOf(home: Home, stage: Home, variables: Record<string, string>): Secrets {
  const secrets = new Secrets();
  const written = new YamlFile(home.config, readText(stage.config) ?? "").read();
  for (const secret of findSecrets(written, variables)) secrets.add(...secret);
  for (const folder of [...LOGIN_FOLDERS, "channels"].filter((name) => existsSync(join(home.root, name))))
    for (const name of readdirSync(join(home.root, folder), { recursive: true, encoding: "utf8" })) {
      const path = join(home.root, folder, name);
      if (!name.endsWith(".json") || !statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
      for (const [, key = "", value = ""] of readFileSync(path, "utf8").matchAll(/"(\w+)":\s*"([^"]+)"/g))
        if (holdsSecret(key, "")) secrets.add(`${folder} login`, value);
    }
  return secrets;
}

/** Says which spelling of which secret stood there, and nothing of its value. */
function placeholderOf({ known }: Secrets, secret: Spelling, seal: string): string {
  return `[secret:${secret.name}#${seal}${known.filter(({ name }) => name === secret.name).indexOf(secret)}]`;
}

/** Returns the variables that now stand in the settings, and the files that were changed, sealed, or did not open. */
export async function takeSecretsOut(home: Home, stage: Home, seal: string) {
  const variables = liftSettings(home, stage);
  const secrets = secretsOf(home, stage, { ...parseEnv(readText(home.env) ?? ""), ...variables });
  const hide = (text: string): string => secrets.replace(text, (secret) => placeholderOf(secrets, secret, seal));
  const changed = Object.keys(variables).length > 0 ? ["config.yaml"] : [];
  const values = secrets.known.map(({ value }) => value);
  const held = textsByFile(stage, values);
  for (const path of held.keys()) {
    const isChanged = rewriteFile(join(stage.root, path), hide);
    if (isChanged) changed.push(path);
    if (isChanged !== undefined) held.delete(path);
  }
  const [unopened, unsent]: [string[], string[]] = [[], []];
  for (const path of values.length > 0 ? filesOf(stage) : []) {
    const { found, isUnknown } = lookInsideFile(join(stage.root, path), values);
    if (found.length > 0) held.set(path, [...(held.get(path) ?? []), ...found]);
    if (isUnknown && !held.has(path)) unopened.push(path);
  }
  const added = await sealFiles(stage, held, secrets);
  if (existsSync(stage.database)) {
    unsent.push(...dropUnsentArchives(stage.database, values).map((name) => `state.db (${name})`));
    dropUnsearchable(stage.database);
    changed.push(...rewriteDatabase(stage, hide).map((table) => `state.db (${table})`));
    withSqlite(stage.database, (sqlite) => sqlite.exec("VACUUM"));
  }
  return {
    variables: Object.keys(variables),
    changed: [...new Set(changed)],
    sealed: [...held.keys()],
    added,
    unsent,
    unopened,
  };
}

function liftSettings(home: Home, stage: Home): Record<string, string> {
  try {
    const source = readText(stage.config) ?? "";
    const { yaml, variables } = liftSecrets(home.config, source);
    if (yaml !== source) writeWhole(stage.config, yaml);
    return variables;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new ConfigError(say.brokenSettings({ problem: textOf(error) }));
  }
}

/** Files that wait to be sent lie in the database. Returns the names of those that held a secret. */
function dropUnsentArchives(database: string, values: string[]): string[] {
  return withSqlite(database, (sqlite) => {
    sqlite.function("holds", (data: Buffer) => Number(lookInside(data, values).found.length > 0));
    return sqlite.prepare<[], string>("DELETE FROM unsent_files WHERE holds(data) RETURNING name").pluck().all();
  });
}

/** Two places hold secrets that a search for their values would miss. */
function dropUnsearchable(database: string): void {
  withSqlite(database, (sqlite) => {
    const has = (table: string) => sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(table);
    // Earlier versions of config.yaml, with earlier keys.
    sqlite.function("clean", (edits: string) => JSON.stringify(JSON.parse(edits).map(withoutWrittenSecrets)));
    if (has("changes")) sqlite.exec("UPDATE changes SET edits = clean(edits) WHERE edits LIKE '%config.yaml%'");
    // The search index, in lower case and in pieces. It is built again when it is next needed.
    if (has("passage_index"))
      sqlite.exec(`INSERT INTO passage_index (passage_index) VALUES ('delete-all');
        DELETE FROM state WHERE key = 'search.passages'`);
  });
}

/** A secret that is written out in the present settings is a reference in the backup's, and so moves to `.env`. */
export function carrySecrets(home: Home, stage: Home): void {
  try {
    const wanted = readText(stage.config) ?? "";
    const env = readText(home.env) ?? "";
    const carried = Object.entries(liftSecrets(home.config, readText(home.config) ?? "").variables)
      .filter(([name, value]) => wanted.includes(`\${${name}}`) && parseEnv(env)[name] !== value)
      .reduce((source, [name, value]) => withVariable(source, name, value), env);
    if (carried !== env) writeWhole(stage.env, carried, 0o600);
  } catch (error) {
    // Broken settings give nothing. The restored ones then name what they lack.
    if (!(error instanceof UserError)) throw error;
  }
}

/** Returns the files that are still masked or sealed, for a secret which `home` does not have either. */
export async function putSecretsBack(home: Home, stage: Home, seal: string) {
  const env = [stage.env, home.env].find(existsSync);
  const secrets = secretsOf(home, stage, parseEnv(env ? readFileSync(env) : ""));
  const values = new Map(secrets.known.map((secret) => [placeholderOf(secrets, secret, seal), secret.value]));
  const placeholder = new RegExp(`\\[secret:[^\\]\\n#]+#${seal}\\d+\\]`, "g");
  let isLacking = false;
  const show = (text: string): string =>
    text.replace(placeholder, (found) => {
      isLacking ||= !values.has(found);
      return values.get(found) ?? found;
    });
  rewriteDatabase(stage, show);
  const inDatabase = isLacking ? ["state.db"] : [];
  for (const path of filesHolding(stage, [`#${seal}`])) rewriteFile(join(stage.root, path), show);
  const masked = [...filesHolding(stage, [`#${seal}`]), ...inDatabase];
  return { masked, sealed: await openSealed(stage, secrets) };
}
