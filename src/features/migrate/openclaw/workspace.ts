import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../../base/files.ts";
import { valueAt } from "../../../config/yaml.ts";
import { at, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldHome } from "../old-home.ts";
import type { Claw } from "./config.ts";

const TEXTS = ["SOUL.md", "IDENTITY.md", "AGENTS.md", "TOOLS.md", "USER.md", "MEMORY.md", "memory.md", "HEARTBEAT.md"];
const OWN_WORKINGS = ["BOOT.md", "BOOTSTRAP.md", "DREAMS.md"];
const NOTE = /^memory\/.*\.md$/;
/** A field that has been filled in. The template's hints are in brackets or italics. */
const IDENTITY_FIELD = /^[-*] +\**(Name|Creature|Vibe|Theme|Emoji)\**:\**(?: +|[ \t]*\n +)(?![_(*])\S.*/gim;

function folderOf({ source, config, entry, agentId, defaultAgentId }: Claw): string {
  const [own, common] = [textAt(entry, "workspace"), textAt(config, "agents.defaults.workspace")];
  if (own) return source.locate(own);
  if (agentId === defaultAgentId) return common ? source.locate(common) : source.path("workspace");
  const inner = common && join(source.locate(common), agentId);
  return inner && source.list(inner).length > 0 ? inner : source.path(`workspace-${agentId}`);
}

export function readWorkspace(
  claw: Claw,
): Pick<OldHome, "texts" | "notes" | "files"> & { skills: string[]; checks?: string } {
  const { source } = claw;
  const folder = folderOf(claw);
  if (source.list(folder).length === 0) source.leave(say.workspace(), say.emptyFolder({ folder }));
  const generated = claw.stateDb
    .rows("SELECT sha256 FROM workspace_generated_bootstrap_hashes")
    .map((row) => row.sha256);
  const read = (name: string): string | undefined => {
    const text = source.text(join(folder, name));
    const isTemplate = text && generated.includes(sha256(text));
    return isTemplate ? source.leave(name, say.template()) : text;
  };
  const joined = (...parts: (string | undefined)[]): string => parts.flatMap((part) => part?.trim() || []).join("\n\n");
  const identity = read("IDENTITY.md")?.match(IDENTITY_FIELD)?.join("\n");
  for (const name of source.list(folder).filter((each) => OWN_WORKINGS.includes(each)))
    source.leave(name, say.ownWorkings());

  const files = source.files(folder, (name) => [...TEXTS, ...OWN_WORKINGS, "skills", ".agents"].includes(name));
  const notes = files
    .filter(({ name }) => NOTE.test(name))
    .map(({ path, name }) => ({
      source: name,
      text: source.text(path) ?? "",
      atMs: Date.parse(`${basename(name).slice(0, 10)}T12:00Z`) || Math.round(statSync(path).mtimeMs),
    }));
  return {
    texts: {
      "SOUL.md": joined(read("SOUL.md"), identity && `## Identity\n\n${identity}`),
      "AGENTS.md": joined(read("AGENTS.md"), read("TOOLS.md")),
      "USER.md": read("USER.md"),
      "MEMORY.md": read("MEMORY.md") ?? read("memory.md"),
    },
    checks: read("HEARTBEAT.md"),
    notes,
    files: files.filter(({ name }) => !NOTE.test(name)),
    skills: readSkills(claw, folder),
  };
}

function readSkills({ source, config, agentId }: Claw, workspace: string): string[] {
  const personal = basename(source.root).startsWith(".") ? [join(dirname(source.root), ".agents/skills")] : [];
  const roots = [
    join(workspace, "skills"),
    join(workspace, ".agents/skills"),
    ...personal,
    "skills",
    `agents/${agentId}/agent/workshop-skills`,
    ...textsAt(config, "skills.load.extraDirs").map((path) => source.locate(path)),
  ];
  const isOff = (name: string): boolean => at(valueAt(config, ["skills", "entries", name]), "enabled") === false;
  return roots
    .flatMap((folder) => source.skills(folder))
    .filter(
      (folder) => !isOff(basename(folder)) || source.leave(say.skill({ name: basename(folder) }), say.turnedOff()),
    );
}
