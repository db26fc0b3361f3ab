import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { UsageError } from "../../../base/errors.ts";
import { sha256 } from "../../../base/files.ts";
import type { Message } from "../../../base/messages.ts";
import { toItem } from "../../memory/page.ts";
import { listFiles } from "../../skills/files.ts";
import { MANIFEST, nameOf, toName } from "../../skills/manifest.ts";
import { at, entriesAt, listAt, numberAt, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldHome, OldServer, OldSkill } from "../old-home.ts";
import { allowEntry, leaveOtherSettings, textsByName } from "../shared.ts";
import type { Rival, Source } from "../source.ts";
import { readChannels } from "./channels.ts";
import { type Hermes, isOff, readConfig } from "./config.ts";
import { readJobs, zoneOf } from "./jobs.ts";
import { readKeys, readModels } from "./models.ts";
import { readConversations } from "./transcripts.ts";

const READ = [
  ...["_config_version", "command_allowlist", "custom_providers", "fallback_model", "fallback_providers"],
  ...["mcp_servers", "memory", "model", "platforms", "providers", "skills", "timezone"],
];
/** `command_allowlist` also holds the names of kinds of danger, such as "recursive delete". */
const DANGER_CLASS =
  /^(recursive|delete|disk|fork|force|format|in-place|kill [a-z]|overwrite|pipe|execute|script|shell|write|world|copy|stop|start|[A-Z])|\b(with|followed|force delete)\b|^find -(delete|exec\/)/;

const READ_AS_SETTING =
  /_(ALLOWED_USERS|ALLOW_FROM|ALLOW_ALL_USERS|HOME_(CHANNEL|ADDRESS|ROOM)|FREE_RESPONSE_CHANNELS)$|^HERMES_TIMEZONE$/;
/** The start of the SHA-256 of version 0.19's SOUL.md. */
const STOCK_SOUL = "2765a846e1bb371d";

export const hermes: Rival = {
  title: "Hermes Agent",
  signs: ["config.yaml", "SOUL.md", "memories", "state.db", "cron/jobs.json"],
  places: () => [process.env.HERMES_HOME || join(homedir(), ".hermes")],
  read,
};

function read(source: Source, agent?: string): OldHome {
  if (agent) throw new UsageError(say.hermesHasNoAgents());
  const home = readConfig(source);
  const { config } = home;
  leaveTheRest(home);
  readKeys(home);
  const channels = readChannels(home);
  const entriesOf = (name: string): string =>
    (source.text(`memories/${name}`) ?? "")
      .split(/^§[ \t]*$/m)
      .flatMap((entry) => (entry.trim() ? toItem(entry.trim()) : []))
      .join("\n");
  const soul = source.text("SOUL.md")?.trim() ?? "";
  const isStock = sha256(soul).startsWith(STOCK_SOUL);
  return {
    variables: Object.fromEntries(Object.entries(home.variables).filter(([name]) => !READ_AS_SETTING.test(name))),
    settings: [
      [["timezone"], zoneOf(home)],
      [["terminal", "approval"], bansOf(home).length > 0 ? "always" : undefined],
      [["memory", "memory_char_limit"], numberAt(config, "memory.memory_char_limit")],
      [["memory", "user_char_limit"], numberAt(config, "memory.user_char_limit")],
    ],
    models: readModels(home),
    channels,
    commands: readCommands(home),
    servers: entriesAt(home.written, "mcp_servers").map(([name, server]) => readServer(name, server)),
    texts: {
      "SOUL.md": isStock ? source.leave("SOUL.md", say.stockSoul()) : soul,
      "AGENTS.md": source.text("AGENTS.md"),
      "MEMORY.md": entriesOf("MEMORY.md"),
      "USER.md": entriesOf("USER.md"),
    },
    notes: [],
    files: [...source.files(source.path("workspace")), ...source.files(source.path("scripts"), undefined, "scripts/")],
    skills: readSkills(home),
    jobs: readJobs(home),
    conversations: source.attempt(say.itsConversations(), () => readConversations(source)) ?? [],
  };
}

/** As globs. Without its terminal, it could run nothing. */
const bansOf = ({ config }: Hermes): string[] =>
  textsAt(config, "agent.disabled_toolsets").includes("terminal") ? ["*"] : textsAt(config, "approvals.deny");

/** Errs on the side of asking: only the text before a glob's first wildcard is compared. */
function mayCover(entry: string, ban: string): boolean {
  const [words, start] = [entry.replace(/ \$$/, "").toLowerCase(), ban.replace(/[*?[].*/s, "").toLowerCase()];
  return words.startsWith(start) || start.startsWith(words);
}

function leaveTheRest(home: Hermes): void {
  const { source, config } = home;
  leaveOtherSettings(source, config, READ);
  const active = source.text("active_profile")?.trim();
  for (const name of source.list("profiles"))
    source.leave(
      (name === active ? say.activeProfile : say.profile)({ name }),
      say.profileNeedsProfile({ folder: source.path("profiles", name) }),
    );
  for (const folder of ["hooks", "plugins"].filter((each) => source.list(each).length > 0))
    source.leave(`${folder}/`, say.hermesHooks());
  const [backend = "local", provider] = [textAt(config, "terminal.backend"), textAt(config, "memory.provider")];
  if (backend !== "local") source.leave(say.backend({ backend }), say.ownSandbox());
  if (provider) source.leave(say.remembered({ provider }), say.atService());
  const bans = bansOf(home);
  if (bans.length > 0) source.leave(say.ban({ patterns: bans.join(", ") }), say.banAsked());
}

const readCommands = (home: Hermes): string[] =>
  textsAt(home.config, "command_allowlist").flatMap((pattern) => {
    const leave = (why: Message) => home.source.leave(say.allowedCommand({ pattern }), why) ?? [];
    const entry = DANGER_CLASS.test(pattern)
      ? undefined
      : allowEntry(pattern.replace(/ \*$/, ""), pattern.endsWith(" *"));
    if (!entry) return leave(say.commandClass());
    return bansOf(home).some((ban) => mayCover(entry, ban)) ? leave(say.mayBeBanned()) : entry;
  });

function readServer(name: string, server: unknown): OldServer {
  const [url, seconds] = [textAt(server, "url"), numberAt(server, "timeout")];
  const include = at(server, "tools.include") === undefined ? undefined : textsAt(server, "tools.include");
  return {
    name,
    url,
    command: [...textsAt(server, "command"), ...listAt(server, "args").map(String)],
    env: textsByName(at(server, "env")),
    headers: textsByName(at(server, "headers")),
    isSse: at(server, "transport") === "sse",
    isOff: isOff(server),
    usesOauth: at(server, "auth") === "oauth",
    timeoutMs: seconds && seconds * 1000,
    include,
    exclude: include ? [] : textsAt(server, "tools.exclude"),
  };
}

/** Less those that came with Hermes and have not been changed. */
function readSkills({ source, config }: Hermes): OldSkill[] {
  const lines = (source.text("skills/.bundled_manifest") ?? "").split("\n").map((line) => line.trim().split(":"));
  const stock = new Map(lines.map(([name = "", hash]) => [toName(name), hash]));
  const disabled = textsAt(config, "skills.disabled").map(toName);
  const roots = ["skills", ...textsAt(config, "skills.external_dirs").map((path) => source.locate(path))];
  let unchanged = 0;
  const folders = roots
    .flatMap((folder) => source.skills(folder))
    .filter((folder) => {
      const name = nameOf(source.text(join(folder, MANIFEST)) ?? "", basename(folder));
      const hash = stock.get(name);
      if (stock.has(name) && (!hash || hash === source.attempt(say.skill({ name }), () => hashOf(folder))))
        return void unchanged++;
      return !disabled.includes(name) || source.leave(say.skill({ name }), say.turnedOff());
    });
  if (unchanged > 0) source.leave(say.stockSkills({ count: unchanged }), say.cameWithHermes());
  const published = entriesAt(source.json("skills/.hub/lock.json"), "installed").map(([, entry]) =>
    source.path("skills", textAt(entry, "install_path") ?? ""),
  );
  return folders.map((folder) => ({ folder, given: [], isPublished: published.includes(folder) }));
}

/** As Hermes computes it: Python sorts paths part by part. */
function hashOf(folder: string): string {
  const sortable = (path: string): string => path.replaceAll("/", "\0");
  const hash = createHash("md5");
  for (const path of listFiles(folder).sort((a, b) => (sortable(a) < sortable(b) ? -1 : 1)))
    hash.update(path).update(readFileSync(join(folder, path)));
  return hash.digest("hex");
}
