import { createHash } from "node:crypto";
import { join } from "node:path";
import { may } from "../access/policy.ts";
import { readText } from "../base/files.ts";
import type { Home } from "../config/home.ts";
import { estimateText, estimateTokens } from "../models/tokens.ts";
import type { ModelInfo } from "../models/types.ts";
import type { Briefed, PrefixEntry } from "../store/entries.ts";
import { catalogLines, noteShown, offeredSpecs } from "./catalog.ts";
import type { Conversation } from "./conversation.ts";
import type { PromptSection } from "./extensions.ts";
import instructions from "./prompts/system.md";
import { clip, PREFIX_SHARE } from "./room.ts";
import type { ActiveRun, Services } from "./run.ts";
import type { Tool } from "./tool.ts";

const MORE_TOOLS = "More tools (run them with tool_call; tool_search shows other arguments)";
const SOUL_SHARE = 0.2;

/** AGENTS.md, a paragraph at a time, so that an edit reaches open sessions as a short note. It may hold private facts. */
const standingInstructions = (home: Home): PromptSection => ({
  title: "Standing instructions",
  lines: ({ audience }) =>
    ((may.seePrivate(audience) && readText(join(home.workspace, "AGENTS.md"))) || "")
      .split(/\n{2,}/)
      .map((part) => part.trim())
      .filter(Boolean),
});

/** Builds what a session's requests start with, and tells the session what has changed since. */
export class Prefixes {
  constructor(private readonly services: Services) {}

  /** Logs a new prefix if the session has none, or if its model or persona has changed. */
  async ensure(conversation: Conversation, run: ActiveRun, model: ModelInfo): Promise<void> {
    const { prefix } = conversation;
    // A fork borrows its prefix as it is, for the sake of the cache.
    if (prefix && run.kind !== "chat") return;
    if (prefix?.model === model.name && prefix.persona === digest(this.persona(run))) return;
    await this.services.extensions.toolsReady("offered", run.signal);
    const reason = !prefix ? "start" : prefix.model === model.name ? "persona" : "model";
    this.services.store.db.withoutSync(() => conversation.append(this.build(reason, run, model)));
  }

  build(reason: PrefixEntry["reason"], run: ActiveRun, model: ModelInfo): PrefixEntry {
    const persona = this.persona(run);
    const usable = this.toolsOf(run);
    const tools = offeredSpecs(usable);
    noteShown(
      usable.filter(({ summary }) => !summary),
      run,
    );
    const briefed = this.sectionLines(run);
    const opening = `${clip(persona, model.contextLength * SOUL_SHARE)}\n\n${instructionsFor(usable)}`.trim();
    let room = model.contextLength * PREFIX_SHARE - estimateTokens({ system: opening, tools, messages: [] });
    const sections = Object.entries(briefed).map(([title, lines]) => {
      const kept = lines.filter((line) => {
        const size = estimateText(line);
        if (size > room) return false;
        room -= size;
        return true;
      });
      const rest =
        kept.length < lines.length ? [`(${lines.length - kept.length} more did not fit; search for them.)`] : [];
      return [`# ${title}`, ...kept, ...rest].join("\n");
    });
    const system = [opening, ...sections].join("\n\n");
    return { type: "prefix", reason, system, tools, model: model.name, persona: digest(persona), briefed };
  }

  /** Notes on what has changed since the model was last told, with the new state if there are any. */
  changes(conversation: Conversation, run: ActiveRun): { notes: string[]; briefed?: Briefed } {
    if (run.kind !== "chat") return { notes: [] };
    const [before, now] = [conversation.briefed(), this.sectionLines(run)];
    const notes = Object.keys({ ...before, ...now }).flatMap((title) => {
      const [old, current] = [underHeadings(before[title]), underHeadings(now[title])];
      const added = [...current].filter((line) => !old.has(line));
      const removed = [...old].filter((line) => !current.has(line));
      return [
        ...(added.length > 0 ? [`[Added to ${title}:\n${added.join("\n")}]`] : []),
        ...(removed.length > 0 ? [`[Removed from ${title}:\n${removed.join("\n")}]`] : []),
      ];
    });
    return notes.length > 0 ? { notes, briefed: now } : { notes };
  }

  showsOutsideText({ origin }: ActiveRun): boolean {
    return this.sections().some(({ isOutside, lines }) => isOutside?.(origin) && lines(origin).length > 0);
  }

  private sections(): PromptSection[] {
    return [standingInstructions(this.services.settings.home), ...this.services.extensions.promptSections()];
  }

  private persona(run: ActiveRun): string {
    const soul = readText(join(this.services.settings.home.workspace, "SOUL.md"));
    return this.services.settings.secrets.mask([soul?.trim(), run.spec.persona].filter(Boolean).join("\n\n"));
  }

  private sectionLines(run: ActiveRun): Briefed {
    const { settings } = this.services;
    const sections: [string, string[]][] = [
      [MORE_TOOLS, catalogLines(this.toolsOf(run))],
      ...this.sections().map(({ title, lines }): [string, string[]] => [title, lines(viewerOf(run))]),
    ];
    const filled = sections.filter(([, lines]) => lines.length > 0);
    return Object.fromEntries(filled.map(([title, lines]) => [title, lines.map(settings.secrets.mask)]));
  }

  private toolsOf(run: ActiveRun): Tool[] {
    return this.services.extensions.tools().filter((tool) => may.callTool(tool, run.kind, viewerOf(run)));
  }
}

/** Each line with the headings above it, since the same words under another heading say something else. */
function underHeadings(lines: string[] = []): Set<string> {
  const above: string[] = [];
  const labelled = lines.map((line) => {
    const [, marks, title] = /^(#+) (.*)$/.exec(line) ?? /^()(.*)\n={3,}$/.exec(line) ?? [];
    if (title === undefined) return above.length > 0 ? `${line} (under ${above.filter(Boolean).join(" › ")})` : line;
    above.length = (marks?.length || 1) - 1;
    above.push(title);
    return line;
  });
  return new Set(labelled);
}

/** Without the lines on tools that the run lacks. Only tools' names stand in backticks there. */
function instructionsFor(tools: Tool[]): string {
  const isUsable = (line: string): boolean =>
    [...line.matchAll(/`(\w+)`/g)].every(([, named]) => tools.some(({ name }) => name === named));
  return instructions.trim().split("\n").filter(isUsable).join("\n");
}

/** Owners and guests may share a group's session, so its prefix cannot depend on who speaks. Calls are still checked. */
const viewerOf = ({ origin, kind }: ActiveRun): ActiveRun["origin"] =>
  kind === "chat" && !origin.direct ? { ...origin, role: "owner" } : origin;

const digest = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 12);
