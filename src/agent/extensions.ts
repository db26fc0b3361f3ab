import { UserError } from "../base/errors.ts";
import type { Text } from "../base/messages.ts";
import type { Origin } from "../store/origin.ts";
import type { FileToSend } from "../store/outbox.ts";
import { toolSearchTool } from "./catalog.ts";
import type { HookContext, HookEvents, HookPoint } from "./hook-points.ts";
import { say } from "./messages.ts";
import type { Run, Tool } from "./tool.ts";

/** Never rejects. Resolves to the reason when a `before_tool_call` hook blocks the call, or fails. */
export type FireHook = <Point extends HookPoint>(
  point: Point,
  event: HookEvents[Point] & Omit<HookContext, "time">,
) => Promise<Text | undefined>;

/**
 * A section of the prompt whose lines change over time, such as memory or the skill index. A session's prefix holds
 * the lines as they were at its start, and what is added or removed later reaches it as a note on its next turn.
 */
export interface PromptSection {
  title: string;
  /** Called for every turn, so it must be quick. It returns only what this origin may see. */
  lines(origin: Origin): string[];
  /** Whether its lines may hold words of someone who is no owner. */
  isOutside?(origin: Origin): boolean;
}

/** Which tools a run is waiting for: those that a prompt describes in full, all of them, or one by name. */
export type WantedTools = "offered" | "all" | { name: string };

/** What a feature adds to runs. */
export interface Extension {
  readonly tools?: Tool[];
  /** For tools that come from elsewhere. Resolves once they have had a fair time to arrive. */
  toolsReady?(wanted: WantedTools, signal: AbortSignal): Promise<void>;
  /** In order of importance. */
  promptSections?: PromptSection[];
  onHook?: FireHook;
  /** Writes a file where the model's tools can read it. */
  saveFile?(path: string, data: Buffer, run: Run): Promise<void>;
  /** Reads a file that is to go out with a reply. It throws if the file may not leave. */
  attach?(path: string, run: Run): Promise<FileToSend>;
}

/** All that the features add, in the order of their table. */
export class Extensions<Each extends Extension = Extension> {
  readonly all: Each[] = [];
  private readonly toolSearch = toolSearchTool((signal) => this.toolsReady("all", signal).then(() => this.tools()));

  /** Every tool that exists now. */
  tools(): Tool[] {
    return [...this.all.flatMap(({ tools = [] }) => tools), this.toolSearch];
  }

  async toolsReady(wanted: WantedTools, signal: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((each) => each.toolsReady?.(wanted, signal)));
  }

  promptSections(): PromptSection[] {
    return this.all.flatMap(({ promptSections = [] }) => promptSections);
  }

  readonly fireHook: FireHook = async (point, event) =>
    (await Promise.all(this.all.flatMap(({ onHook }) => onHook?.(point, event) ?? []))).find(Boolean);

  async saveFile(path: string, data: Buffer, run: Run): Promise<void> {
    const saveFile = this.all.find((each) => each.saveFile)?.saveFile;
    if (!saveFile) throw new UserError(say.noWorkingFolder());
    await saveFile(path, data, run);
  }
}
