import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { toMs } from "../../../base/duration.ts";
import { valueAt } from "../../../config/yaml.ts";
import { MANIFEST, nameOf, readManifest, toName } from "../../skills/manifest.ts";
import { at, entriesAt, jsonOf, listAt, numberAt, textAt, textOf, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldHome, OldServer, OldSkill } from "../old-home.ts";
import { rolesOf } from "../plan/channels.ts";
import { allowEntry, leaveOtherSettings, textsByName } from "../shared.ts";
import type { Rival, Source } from "../source.ts";
import { readChannels } from "./channels.ts";
import { Claw, CONFIG_NAMES } from "./config.ts";
import { addressOf, readChecklist, readJobs } from "./jobs.ts";
import { readKeys, readModels } from "./models.ts";
import { readConversations } from "./transcripts.ts";
import { readWorkspace } from "./workspace.ts";

const READ = "agents auth bindings channels commands env mcp meta models secrets skills wizard".split(" ");
const READ_OF_AGENT = "agentDir default heartbeat id model models name thinkingDefault userTimezone workspace".split(
  " ",
);

export const openclaw: Rival = {
  title: "OpenClaw",
  signs: [...CONFIG_NAMES, "state/openclaw.sqlite", "workspace/AGENTS.md", "workspace/SOUL.md"],
  places: () =>
    process.env.OPENCLAW_STATE_DIR
      ? [process.env.OPENCLAW_STATE_DIR]
      : CONFIG_NAMES.map((name) => join(homedir(), `.${basename(name, ".json")}`)),
  read,
};

function read(source: Source, agent?: string): OldHome {
  const claw = new Claw(source, agent);
  for (const id of claw.agentIds.filter((each) => each !== claw.agentId))
    source.leave(say.agent({ id }), say.agentNeedsProfile({ id }));
  leaveOtherSettings(source, claw.config, READ);
  leaveOtherSettings(source, claw.agent, READ_OF_AGENT, "agents.*.");
  source.attempt(say.itsKeys(), () => readKeys(claw));
  const { checks, ...workspace } = readWorkspace(claw);
  const skills = withSecrets(claw, workspace.skills);
  const channels = source.attempt(say.itsChannels(), () => readChannels(claw)) ?? [];
  const hasOthers = channels.some((each) => rolesOf(each).guests.length > 0 || each.allowed.includes("*"));
  const beat = at(claw.agent, "heartbeat");
  const every = textAt(beat, "every")?.replace(/^\d+$/, "$&m");
  const deliver = addressOf(textAt(beat, "target"), textAt(beat, "to"));
  const hours =
    at(beat, "activeHours") &&
    `${textAt(beat, "activeHours.start") ?? "00:00"}-${textAt(beat, "activeHours.end") ?? "24:00"}`;
  for (const key of ["prompt", "model", "activeHours.timezone"].filter((each) => at(beat, each)))
    source.leave(say.setting({ key: `heartbeat.${key}` }), say.ownHeartbeat());
  if (at(beat, "target") === "none") source.leave(say.setting({ key: "heartbeat.target" }), say.heartbeatTarget());
  const exec = at(claw.entry, "tools.exec") ?? at(claw.config, "tools.exec");
  const wasGuarded = (textAt(exec, "mode", "security") ?? "full") !== "full" || at(exec, "ask") === "always";
  const hadCommands = [claw.config, claw.entry].every((scope) => allowsExec(at(scope, "tools")));
  if (["deny", "allow"].some((key) => at(claw.config, `tools.${key}`) ?? at(claw.entry, `tools.${key}`)))
    source.leave(say.toolList(), say.everyTool());
  return {
    ...workspace,
    skills,
    settings: [
      [["timezone"], textAt(claw.agent, "userTimezone")],
      [["heartbeat", "every"], every],
      [["heartbeat", "active_hours"], hours],
      [["heartbeat", "deliver"], channels.some(({ name }) => deliver?.startsWith(`${name}:`)) ? deliver : undefined],
      [["terminal", "approval"], wasGuarded || !hadCommands ? "always" : undefined],
    ],
    models: readModels(claw),
    channels,
    commands: source.attempt(say.itsCommands(), () => readCommands(claw)) ?? [],
    servers: entriesAt(claw.written, "mcp.servers").map(([name, server]) => readServer(claw, name, server)),
    heartbeat: { checks: readChecklist(claw) ?? checks ?? "", isOff: !!every && toMs(every) === 0, deliver },
    jobs: source.attempt(say.itsJobs(), () => readJobs(claw)) ?? [],
    conversations: source.attempt(say.itsConversations(), () => readConversations(claw, hasOthers)) ?? [],
    variables: claw.variables,
  };
}

function allowsExec(tools: unknown): boolean {
  const names = (key: string): boolean =>
    textsAt(tools, key).some((name) => /^(\*|exec\*?|bash|group:runtime)$/i.test(name));
  const isInProfile = !["minimal", "messaging"].includes(textAt(tools, "profile") ?? "");
  const isListed = textsAt(tools, "allow").length > 0 ? names("allow") : isInProfile;
  return !names("deny") && (isListed || names("alsoAllow"));
}

function readCommands({ source, stateDb, agentId }: Claw): string[] {
  const stored = stateDb.rows("SELECT raw_json FROM exec_approvals_config").map((row) => jsonOf(row.raw_json));
  const rules = [...stored, source.json("exec-approvals.json")].flatMap((approvals) =>
    [agentId, "*"].flatMap((id) => listAt(valueAt(approvals, ["agents", id]), "allowlist")),
  );
  return rules.flatMap((rule) => {
    const pattern = textAt(rule, "pattern") ?? textOf(rule) ?? "";
    // The model writes `rg`, and OpenClaw keeps `/usr/bin/rg`.
    const program = pattern.replace(/^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\//, "");
    const entry = at(rule, "argPattern") ? undefined : allowEntry(program, true);
    return entry ?? source.leave(say.allowedCommand({ pattern }), say.noPatterns()) ?? [];
  });
}

function readServer(claw: Claw, name: string, server: unknown): OldServer {
  const read = (value: unknown): string =>
    typeof value === "object" ? (claw.secret(value, say.secretOf({ name })) ?? "") : String(value);
  const [url, cwd] = [textAt(server, "url"), textAt(server, "cwd", "workingDirectory")];
  return {
    name,
    url,
    command: [...textsAt(server, "command"), ...listAt(server, "args").map(String)],
    env: textsByName(at(server, "env"), read),
    headers: textsByName(at(server, "headers"), read),
    cwd: cwd && claw.source.locate(cwd),
    isSse: !!url && !/http/.test(textAt(server, "transport", "type") ?? "sse"),
    isOff: at(server, "enabled") === false,
    usesOauth: at(server, "auth") === "oauth",
    timeoutMs: numberAt(server, "requestTimeoutMs"),
    include: at(server, "toolFilter.include") ? textsAt(server, "toolFilter.include") : undefined,
    exclude: textsAt(server, "toolFilter.exclude"),
  };
}

/** OpenClaw keeps a skill's variables, and the search key, in its settings. */
function withSecrets(claw: Claw, folders: string[]): OldSkill[] {
  /** Returns the name, unless it stands for another value already. */
  const keep = (name: string, value: unknown): string[] => {
    const secret = claw.secret(value, say.variable({ name })) ?? textOf(value)?.replace(/^\$.*/, "");
    if (secret) claw.variables[name] ??= secret;
    return secret && claw.variables[name] === secret ? [name] : [];
  };
  const textIn = (folder: string): string => claw.source.text(join(folder, MANIFEST)) ?? "";
  const skills = folders.map((folder) => ({
    folder,
    given: [] as string[],
    isPublished: [".clawhub", ".clawdhub"].some((mark) => existsSync(join(folder, mark, "origin.json"))),
  }));
  for (const [name, entry] of entriesAt(claw.config, "skills.entries")) {
    const skill = skills.find(({ folder }) =>
      [toName(basename(folder)), nameOf(textIn(folder), "")].includes(toName(name)),
    );
    const given = entriesAt(entry, "env").flatMap(([variable, value]) => keep(variable, value));
    if (at(entry, "apiKey")) {
      const read = () => skill && readManifest(textIn(skill.folder)).variables.at(-1);
      const variable =
        claw.source.attempt(say.skill({ name }), read) || `${name.toUpperCase().replace(/\W/g, "_")}_API_KEY`;
      given.push(...keep(variable, at(entry, "apiKey")));
    }
    skill?.given.push(...given);
  }
  if ((textAt(claw.config, "tools.web.search.provider") ?? "brave") === "brave")
    keep("BRAVE_API_KEY", at(claw.config, "tools.web.search.apiKey"));
  return skills;
}
