import { type Command, Option } from "commander";
import { parse as parseEnv } from "dotenv";
import { pino } from "pino";
import type { Cli } from "../../app/feature.ts";
import { UsageError, UserError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { withSetting } from "../../config/edit.ts";
import { loginFile, saveLogin, withLoginLocked } from "../../config/logins.ts";
import type { Settings } from "../../config/settings.ts";
import { changeSources, readSources } from "../../config/sources.ts";
import { valueAt, YamlFile } from "../../config/yaml.ts";
import { collect } from "../../console/options.ts";
import { examples, print, printList, warn } from "../../console/output.ts";
import { entryFor, type Given, variablesOnlyOf } from "./entry.ts";
import { say } from "./messages.ts";
import { McpServer } from "./server.ts";
import type { McpServerSettings } from "./settings.ts";
import { mcpTools } from "./tools.ts";

type AddOptions = Omit<Given, "target"> & {
  cwd?: string;
  transport?: string;
  trusted?: boolean;
  alwaysOffered?: boolean;
};

const unknownServer = (name: string) => new UserError(say.noSuchServer({ name }));

function serverNamed({ config }: Settings, name: string): McpServerSettings {
  const [, server] = Object.entries(config.mcp_servers).find(([each]) => each === name) ?? [];
  if (!server) throw unknownServer(name);
  return server;
}

export function register(program: Command, cli: Cli): void {
  const mcp = program
    .command("mcp")
    .description("add, list, test and remove MCP servers")
    .addHelpText(
      "after",
      examples(
        'mcp add home http://homeassistant.local:8123/api/mcp --header "Authorization: Bearer TOKEN" --trusted',
        "mcp add notes --env NOTES_TOKEN=abc123 -- node /opt/notes/server.js",
        "mcp test home",
      ),
    );

  mcp
    .command("add <name> <url-or-command...>")
    .description("add a server; secrets go to .env. Put -- before a command that has options")
    .option("--header <header>", '"Name: value" for an address; may be repeated', collect)
    .option("--env <variable>", "NAME=value for a command; may be repeated", collect)
    .option("--cwd <folder>", "where the command runs (default: the home)")
    .addOption(new Option("--transport <kind>", "for an address (default: http, then sse)").choices(["http", "sse"]))
    .option("--trusted", "its results are not outside text")
    .option("--always-offered", "describe its tools in full in every request")
    .action(async (name: string, target: string[], options: AddOptions) => {
      const { cwd, transport, trusted, alwaysOffered, ...given } = options;
      if (!/^[a-z0-9][\w-]{0,31}$/i.test(name)) throw new UsageError(say.badName());
      const settings = cli.settings();
      if (settings.written(["mcp_servers", name])) throw new UserError(say.exists({ name }));
      const { entry, variables } = entryFor(name, { target, ...given });
      if (transport && "command" in entry) throw new UsageError(say.transportNeedsUrl());
      const server = { ...entry, cwd, transport, trusted, always_offered: alwaysOffered };
      settings.change([[["mcp_servers", name], server]], variables);
      await cli.refreshGateway();
      for (const variable of Object.keys(variables)) print(say.stored({ variable, file: settings.home.env }));
      print(say.added({ name }));
    });

  mcp
    .command("list", { isDefault: true })
    .description("show the configured servers, without starting them")
    .option("--json", "print JSON")
    .action((options: { json?: boolean }) => {
      const { config, secrets } = cli.settings();
      const rows = Object.entries(config.mcp_servers).map(([name, { url, command, args, enabled, trusted }]) => {
        return { name, target: secrets.mask(url ?? [command, ...args].join(" ")), enabled, trusted };
      });
      printList(rows, options, say.noServers(), {
        name: (row) => row.name,
        enabled: (row) => (row.enabled ? "yes" : "no"),
        trusted: (row) => (row.trusted ? "yes" : "no"),
        target: (row) => row.target,
      });
    });

  mcp
    .command("test <name>")
    .description("connect to a server and list its tools")
    .option("--json", "print JSON")
    .action(async (name: string, options: { json?: boolean }) => {
      const settings = cli.settings();
      const server = new McpServer(name, serverNamed(settings, name), settings, pino({ enabled: false }));
      await server.connect().finally(() => server.close());
      const rows = mcpTools({ all: [server] }).map(({ name, description }) => ({ name, description }));
      printList(rows, options, say.noTools({ name }), {
        tool: (row) => row.name,
        description: (row) => shorten(row.description, 80),
      });
    });

  mcp
    .command("login <name>")
    .description("authorise Limpet with a server that uses OAuth")
    .action(async (name: string) => {
      const settings = cli.settings();
      const server = serverNamed(settings, name);
      if (!server.url) throw new UserError(say.noLogin({ name }));
      const { logIn } = await import("./login.ts");
      const show = (page: URL): void => print(say.openPage({ page: page.href }));
      await logIn(settings.home, name, server, { show, warn, input: process.stdin });
      await cli.refreshGateway();
      print(say.loggedIn({ name }));
    });

  mcp
    .command("remove <name>")
    .description("remove a server, its login, and the secrets that were stored for it")
    .action(async (name: string) => {
      // It works on the files, since this server may be the reason why the settings do not load.
      const { home } = cli;
      const path = ["mcp_servers", name];
      const { yaml, env } = readSources(home);
      const entry = valueAt(new YamlFile(home.config, yaml).read(), path);
      if (!entry) throw unknownServer(name);
      const unused = variablesOnlyOf(name, entry, withSetting(yaml, path, undefined));
      changeSources(home, cli.rules, [[path, undefined]], Object.fromEntries(unused.map((each) => [each, undefined])));
      const file = loginFile(home, "mcp", name);
      await withLoginLocked(file, () => saveLogin(file, undefined));
      await cli.refreshGateway();
      for (const variable of Object.keys(parseEnv(env)))
        if (unused.includes(variable)) print(say.deleted({ variable, file: home.env }));
      print(say.removed({ name }));
    });
}
