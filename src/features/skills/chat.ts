import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { codeBlock, keepStart, literal, printable } from "../../base/text.ts";
import type { ChatCommand, CommandCall } from "../../gateway/commands/command.ts";
import type { Shortcut } from "../../gateway/core.ts";
import type { Change } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";
import type { Origin } from "../../store/origin.ts";
import type { Skill } from "./shelf.ts";
import { shortDescription } from "./skill-index.ts";
import { marksOf, type Skills } from "./skills.ts";

const LISTED = 25;
const IN_MENU = 25;
const DIFF_CHARS = 12_000;
const USAGE =
  "`/skills WORDS` searches. Owners can add show, history, lock or unlock and a name, or diff, approve, reject or undo and a number.";

export function skillCommands(skills: Skills): ChatCommand[] {
  const { store } = skills.app;
  const { versions } = skills;
  const describe = ({ id, status, summary, reason }: Change): string =>
    `- ${id} (${status}): ${literal(`${summary}. ${reason ?? ""}`)}`;

  function list(query: string, { audience }: Origin): string {
    const all = new Map(skills.list(audience).map((skill) => [skill.name, skill]));
    const found = query ? skills.search(query, audience).flatMap(({ name }) => all.get(name) ?? []) : [...all.values()];
    const lines = found
      .slice(0, LISTED)
      .map((skill) => `- /${skill.name} (${marksOf(skill)}): ${literal(shortDescription(skill, 100))}`);
    if (found.length > LISTED) lines.push(`- and ${found.length - LISTED} more`);
    const seesAll = may.seePrivate(audience);
    const broken = seesAll
      ? skills.shelf.broken().map(({ name, problem }) => `- ${literal(`${name}: ${problem}`)}`)
      : [];
    const waiting = seesAll ? versions.pending().map(describe) : [];
    const section = (title: string, items: string[]): string[] =>
      items.length > 0 ? [[title, ...items].join("\n")] : [];
    const sections = [
      ...section("Skipped as broken:", broken.slice(0, LISTED)),
      ...section("Waiting for approval:", waiting),
    ];
    return [lines.join("\n") || "No skill matches.", ...sections, USAGE].join("\n\n");
  }

  function diff(change: Change): string {
    const text = readableDiff(change.edits);
    const rest = text.length > DIFF_CHARS ? `\nThe rest: \`limpet skills show ${change.id}\`` : "";
    return `${describe(change)}\n\n${codeBlock(keepStart(text, DIFF_CHARS), "diff")}${rest}`;
  }

  function lock(name: string, locked: boolean): string {
    skills.setLocked(name, locked);
    return locked ? "Locked: changes to it now wait for your approval." : "Unlocked.";
  }

  /** What these say may come from the owners' own skills, so it is for private chats only. */
  const readers: Record<string, (which: string) => string> = {
    show: (name) => codeBlock(printable(skills.file(skills.require(name, "private"), "SKILL.md")), "markdown"),
    history: (name) =>
      versions
        .history(name || undefined)
        .slice(0, LISTED)
        .map(describe)
        .join("\n") || "No changes yet.",
    diff: (which) => diff(versions.pick(which, "pending", "applied")),
    lock: (name) => lock(name, true),
    unlock: (name) => lock(name, false),
  };
  const deciders: Record<string, (which: string) => string> = {
    approve: (which) => `Applied change ${store.journey.approve(versions.pick(which, "pending").id).id}.`,
    reject: (which) => `Rejected change ${store.journey.reject(versions.pick(which, "pending").id).id}.`,
    undo: (which) => `Undid change ${versions.undo(which).id}.`,
  };

  function run({ args, origin }: CommandCall): string {
    const [word = "", ...rest] = args.split(/\s+/);
    const [verb, which] = [word.toLowerCase(), rest.join(" ")];
    const action = new Map(Object.entries({ ...readers, ...deciders })).get(verb);
    if (!action) return list(verb === "list" ? which : args, origin);
    if (!may.approve(origin)) throw new UserError(`Only an owner can use /skills ${verb}.`);
    if (verb in readers && !may.seePrivate(origin.audience))
      throw new UserError(`Use /skills ${verb} in a private chat.`);
    if (!which && verb !== "history") throw new UserError(USAGE);
    return action(which);
  }

  function rate({ args, sessionId }: CommandCall): string {
    if (!/^[1-5]$/.test(args)) throw new UserError("Give a score from 1 to 5, as in `/rate 4`.");
    if (!sessionId) throw new UserError("There is nothing to rate yet.");
    store.db.run("UPDATE sessions SET rating = ? WHERE id = ?", Number(args), sessionId);
    return `Rated this session ${args} of 5.`;
  }

  return [
    { name: "skills", description: "List the skills, and approve or undo changes to them", guests: "anywhere", run },
    {
      name: "rate",
      description: "Score this session from 1 to 5, which ranks its skills",
      guests: "own-session",
      run: rate,
    },
  ];
}

/** Skills as `/name`. Anyone can open a menu, so without an origin the owners' own skills are left out. */
export function skillShortcuts(skills: Skills): (origin?: Origin) => Shortcut[] {
  const { shelf } = skills;
  const inMenu = (): Skill[] => {
    shelf.refresh();
    const places = skills.ranked(shelf.places("group:anyone")).slice(0, IN_MENU);
    return places.flatMap(({ name }) => shelf.peek(name, "group:anyone") ?? []);
  };
  return (origin) =>
    (origin ? shelf.all(origin.audience) : inMenu())
      .filter(({ callable }) => callable)
      .map((skill) => ({
        name: skill.name,
        description: shortDescription(skill, 100),
        note: (sessionId) =>
          `[The user called a skill by name. Follow it for their message.\n${skills.use(skill, sessionId)}\n]`,
      }));
}
