import type { z } from "zod";
import type { RunKind, ToolAccess } from "../access/policy.ts";
import type { ApprovalRequest, Reach } from "../access/reach.ts";
import type { Text } from "../base/messages.ts";
import type { Origin } from "../store/origin.ts";
import type { Source } from "../store/sessions.ts";
import type { ToolSpec } from "../store/transcript.ts";

export type { ApprovalRequest };

/** What a job was granted when it was made. Its subagents inherit it. */
export interface JobGrant {
  name: string;
  /** Commands that need no asking. */
  commands: string[];
  /** Variables that its commands may see, besides `terminal.env`. */
  secrets: string[];
}

/** What a tool knows of the run that calls it. */
export interface Run {
  readonly kind: RunKind;
  readonly origin: Origin;
  readonly sessionId: string;
  /** Aborts on `/stop`, a deadline, a spending cap or shutdown. */
  readonly signal: AbortSignal;
  readonly job?: JobGrant;
  /** Why a background run was started, and the session that it looks back on. Its changes are credited to them. */
  readonly about?: { reason: Text; sessionId?: string };
  /** What it has read, and where it may send data without a yes. */
  readonly reach: Reach;
  /** Gets a yes in the middle of a call, or throws. What is known beforehand belongs in `Tool.approval`, which survives a restart. */
  ask(request: ApprovalRequest): Promise<void>;
  /** Whether the session holds text that no owner wrote. */
  holdsOutsideText(): boolean;
  /** Whether the model would get this result whole. A tool that gives pages can make them fit. */
  fitsResult?(text: string): boolean;
  /** Other calls of this step take part of the room for results. */
  readonly sharesRoom?: boolean;
  /** Tells the run's chat one line, apart from the model's reply. */
  announce(line: Text): void;
}

export interface ToolResult {
  text: string;
  images?: { data: Buffer; mime: string }[];
  failed?: boolean;
  /** Holds stored text that no owner wrote, and so marks the session. Files, pages and servers mark it themselves. */
  outside?: boolean;
}

export interface Tool<Input = unknown> extends ToolAccess {
  description: string;
  /** Its line in the prompt, or its group's: the arguments of a first call, and a few words. It is then not offered in full. */
  summary?: string;
  /** Advice that several tools share. It is shown once, with the first of them that the model is shown. */
  instructions?: string;
  /** Who wrote its description, instructions and parameters, if that is outside text. Showing them marks the session. */
  describedBy?: Source;
  /** It gives a text that was asked for whole, so its result may take much of the context. */
  longResults?: boolean;
  /** It finds nothing out, so even a few words beside it are no "Let me check", and may be the answer. */
  onlyTakesNotes?: boolean;
  input: z.ZodType<Input>;
  /** The other arguments that an `action` reads. The model is told of any more that it gives. */
  uses?: Record<string, string[]>;
  /** The JSON Schema, where it does not come from `input`. */
  parameters?: ToolSpec["parameters"];
  /** What the owner must agree to before this call runs. It changes nothing, and may throw to refuse. */
  approval?(input: Input, run: Run): ApprovalRequest | undefined | Promise<ApprovalRequest | undefined>;
  /** What it throws goes to the model as a failed result. The caller masks secrets and shortens long results. */
  run(input: Input, run: Run): string | ToolResult | Promise<string | ToolResult>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool<Input> => tool;

/** For tools that act on the world. Reviews and flushes only keep notes. */
export const WORKING_RUNS: readonly RunKind[] = ["chat", "job", "subagent"];
