import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { ConfigError, UserError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { parseKey, parseValue } from "../../config/edit.ts";
import { completeHome } from "../../config/home.ts";
import { jsonSchemaOf } from "../../config/json-schema.ts";
import { requireKnownKey } from "../../config/keys.ts";
import { isSecretKey, variableFor } from "../../config/known-secrets.ts";
import { cautionsAbout, loadSettings } from "../../config/load.ts";
import { Settings } from "../../config/settings.ts";
import { showSetting } from "../../config/show.ts";
import { type Change, changeSources, readSources, type Variables } from "../../config/sources.ts";
import { valueAt, YamlFile } from "../../config/yaml.ts";
import { examples, print, warn } from "../../console/output.ts";
import { say } from "../messages.ts";

const VARIABLE = /^[A-Z][A-Z0-9_]*$/;

export function register(program: Command, cli: Cli): void {
  async function save(changes: Change[], variables: Variables = {}): Promise<void> {
    completeHome(cli.home);
    const oldZone = changes.some(([[key]]) => key === "timezone") && presentSettings(cli)?.config.timezone;
    changeSources(cli.home, cli.rules, changes, variables);
    for (const [path] of changes)
      for (const { message } of cautionsAbout(path, cli.home, readSources(cli.home), cli.rules)) warn(message);
    if (!oldZone || !existsSync(cli.home.database)) return cli.refreshGateway();
    await cli.withApp(({ extensions }) => {
      for (const note of extensions.all.flatMap((each) => each.zoneChanged?.(oldZone) ?? [])) print(note);
    });
  }

  const config = program
    .command("config")
    .description("read, change and check the settings")
    .addHelpText(
      "after",
      examples(
        "config get limits.usd_per_day",
        "config set model.default gpt-5-mini",
        'config set channels.telegram.owners "[1001]"',
        "config set OPENAI_API_KEY sk-...",
        "config check new.yaml",
      ),
    );

  config
    .command("get [key]")
    .description("print the value in force, default or not; secrets are hidden")
    .action((key?: string) => {
      const settings = cli.settings();
      const path = key === undefined ? [] : parseKey(key);
      if (key && VARIABLE.test(key)) {
        if (settings.variable(key) === undefined) throw new UserError(say.variableUnset({ key }));
        return print(say.variableHidden());
      }
      print(showSetting(settings, path));
    });

  config
    .command("set <key> <value>")
    .description("change one setting, keeping comments; an UPPER_CASE name or a secret goes to .env")
    .allowUnknownOption()
    .action((key: string, value: string) => {
      if (VARIABLE.test(key)) return save([], { [key]: value });
      const path = parseKey(key);
      requireKnownKey(cli.rules, path);
      return save([[path, isSecretKey(path) ? value : parseValue(value)]]);
    });

  config
    .command("unset <key>")
    .description("go back to the default; an UPPER_CASE name, or a secret that `set` stored, leaves .env")
    .action((key: string) => {
      if (VARIABLE.test(key)) return save([], { [key]: undefined });
      const path = parseKey(key);
      // A key that is written down may be removed, known or not.
      if (valueAt(new YamlFile(cli.home.config, readSources(cli.home).yaml).read(), path) === undefined)
        requireKnownKey(cli.rules, path);
      return save([[path, undefined]], isSecretKey(path) ? { [variableFor(path)]: undefined } : {});
    });

  config
    .command("check [file]")
    .description(
      "report mistakes, with exit status 78, in the settings or in a file that is to replace them (- reads one in)",
    )
    .action(async (file?: string) => {
      if (file === undefined) return print(say.settingsFine({ file: cli.settings().home.config }));
      const [name, yaml] = file === "-" ? ["config.yaml", await text(process.stdin)] : [file, readText(file)];
      if (yaml === undefined) throw new UserError(say.noFileToCheck({ file }));
      const next = loadSettings({ ...cli.home, config: name }, { yaml, env: readText(cli.home.env) ?? "" }, cli.rules);
      for (const warning of next.warnings) warn(warning);
      const loss = presentSettings(cli)?.lossOfLastOwner(next);
      if (loss) throw loss;
      print(say.settingsFine({ file: name }));
    });

  config
    .command("schema")
    .description("print the JSON Schema of config.yaml, for an editor")
    .action(() => print(JSON.stringify(jsonSchemaOf(cli.rules), null, 2)));
}

/** The file that is checked may be the one that fixes them. */
function presentSettings({ home, rules }: Cli): Settings | undefined {
  try {
    return new Settings(home, rules);
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}
