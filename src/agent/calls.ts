import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { may, obstacleTo } from "../access/policy.ts";
import { unlessAborted } from "../base/abort.ts";
import { isBug, messageOf } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import { isStorageFailure } from "../store/database.ts";
import type { CallOutcome } from "../store/entries.ts";
import type { ToolCall } from "../store/transcript.ts";
import { convert, isBlank, strayFields } from "./arguments.ts";
import { noteShown, specOf, TOOL_CALL, toolCallInput } from "./catalog.ts";
import { type Conversation, OUTCOME_UNKNOWN } from "./conversation.ts";
import { meansTool } from "./other-names.ts";
import { type ActiveRun, type CallRecord, Halt, Refusal, type Services } from "./run.ts";
import type { Tool, ToolResult } from "./tool.ts";

const DETAIL_CHARS = 80;

/** What hooks are told of a call. It is filled in as the call is unwrapped, converted and started. */
interface Attempt {
  tool: string;
  arguments: unknown;
  startedMs?: number;
}

type Ended = ToolResult & { outcome: CallOutcome };

export const outcomeOf = (error: unknown): CallOutcome => (error instanceof Refusal ? error.outcome : "failed");

/** Takes one tool call through rights, validation, hooks and approval. Whatever goes wrong becomes its result. */
export class ToolCaller {
  constructor(
    private readonly services: Services,
    private readonly run: ActiveRun,
    private readonly conversation: Conversation,
  ) {}

  /** However it ends, the `after_tool_call` hooks hear of it. */
  async call(call: ToolCall, step: number): Promise<Ended> {
    const { run, services } = this;
    const record: CallRecord = { name: call.name, detail: "", status: "failed" };
    run.calls.push(record);
    const attempt: Attempt = { tool: call.name, arguments: call.arguments };
    let ended: Ended = { text: OUTCOME_UNKNOWN, failed: true, outcome: "stopped" };
    try {
      const { name, arguments: args } = unwrap(call);
      Object.assign(attempt, { tool: name, arguments: args });
      Object.assign(record, { name, detail: detailOf(args) });
      if (this.conversation.hasStarted(call)) return ended;
      run.spec.onEvent?.({ kind: "tool", step, name, detail: record.detail });
      const result = await unlessAborted(this.execute(call, await this.find(name), attempt), run.signal);
      record.status = result.failed ? "failed" : "ok";
      ended = { ...result, outcome: record.status };
    } catch (error) {
      run.signal.throwIfAborted();
      if (error instanceof Halt || isStorageFailure(error)) throw error;
      // It began before a restart, so its outcome is unknown even if its logged form cannot be read.
      if (this.conversation.hasStarted(call) && attempt.startedMs === undefined) return ended;
      if (error instanceof Refusal) record.status = "refused";
      ended = { ...failedResult(error, record.name, services), outcome: outcomeOf(error) };
    } finally {
      const { text: result, failed = false, outcome } = ended;
      const durationMs = Math.round(performance.now() - (attempt.startedMs ?? performance.now()));
      const event = { ...this.eventOf(attempt), outcome, result, failed, durationMs };
      void services.extensions.fireHook("after_tool_call", event);
    }
    return ended;
  }

  private eventOf({ tool, arguments: args }: Attempt) {
    return { ...this.run.hookContext, ...this.run.asker, tool, arguments: args };
  }

  private async find(name: string): Promise<Tool> {
    const { kind, origin, signal } = this.run;
    const named = (): Tool | undefined => this.services.extensions.tools().find((tool) => tool.name === name);
    if (!named()) await this.services.extensions.toolsReady({ name }, signal);
    const tool = named();
    if (!tool) {
      const usable = this.services.extensions.tools().filter((each) => may.callTool(each, kind, origin));
      const meant = usable.find((each) => meansTool(name, each.name));
      const names = usable.map((each) => each.name);
      const advice = meant
        ? `Use ${meant.name}${meant.summary ? " through tool_call" : ""}. ${usageOf(meant, this.run)}`
        : `The nearest is "${closest(name, names)}".`;
      throw new Error(`There is no tool "${name}". ${advice}`);
    }
    const obstacle = obstacleTo(tool, kind, origin);
    const where = {
      run: `in a ${kind} run`,
      role: "for guests, only for owners",
      audience: "where others can read. Ask in a direct chat",
    };
    if (obstacle) throw new Refusal(`${tool.name} is not allowed ${where[obstacle]}.`);
    return tool;
  }

  private async execute(call: ToolCall, tool: Tool, attempt: Attempt): Promise<ToolResult> {
    const { run, services } = this;
    attempt.arguments = convert(attempt.arguments, specOf(tool).parameters);
    const input = parseInput(tool, attempt.arguments, run);
    const blocked = await services.extensions.fireHook("before_tool_call", this.eventOf(attempt));
    if (blocked !== undefined) throw new Refusal(`A hook blocked this call: ${blocked}`, "blocked");
    const request = await tool.approval?.(input, run);
    run.callKey = `${this.conversation.lastId} ${call.id}`;
    if (request) await run.ask(request);

    run.signal.throwIfAborted();
    this.conversation.append({ type: "started", callId: call.id });
    attempt.startedMs = performance.now();
    const result = await runTool(tool, input, run, this.services);
    return { ...result, text: services.settings.secrets.mask(result.text) + noteOnUnused(tool, attempt.arguments) };
  }
}

function noteOnUnused({ uses }: Tool, args: unknown): string {
  const { action, ...given } = Object(args);
  const used = uses?.[action];
  const unused = Object.keys(given).filter((key) => used && !used.includes(key) && !isBlank(given[key]));
  return unused.length > 0 ? `\n[${action} does not use ${unused.join(", ")}, so that had no effect.]` : "";
}

async function runTool(tool: Tool, input: unknown, run: ActiveRun, services: Services): Promise<ToolResult> {
  try {
    const result = await tool.run(input, run);
    return typeof result === "string" ? { text: result } : result;
  } catch (error) {
    if (error instanceof Halt || error instanceof Refusal || run.signal.aborted) throw error;
    return failedResult(error, tool.name, services);
  }
}

function failedResult(error: unknown, tool: string, { log }: Services): ToolResult {
  if (isBug(error)) log.error({ err: error }, `The ${tool} tool failed`);
  return { text: `Error: ${messageOf(error)}`, failed: true };
}

function unwrap(call: ToolCall): { name: string; arguments: Record<string, unknown> } {
  if (call.broken) throw new Error(call.broken);
  const args = JSON.parse(call.arguments) as Record<string, unknown>;
  if (call.name !== TOOL_CALL.name) return { name: call.name, arguments: args };
  const inner = toolCallInput.safeParse(args);
  if (!inner.success || strayFields(args, TOOL_CALL.parameters).length > 0)
    throw new Error('tool_call takes {"name": "the tool", "arguments": {...}}.');
  return inner.data;
}

/** What a call means, as far as it can be read. */
export function asCalled(call: ToolCall): { tool: string; arguments: Record<string, unknown> | string } {
  try {
    const { name, arguments: args } = unwrap(call);
    return { tool: name, arguments: args };
  } catch {
    return { tool: call.name, arguments: call.arguments };
  }
}

function parseInput(tool: Tool, args: unknown, run: ActiveRun): unknown {
  // A tool with a schema of its own is given every field.
  const stray = tool.parameters ? [] : strayFields(args, specOf(tool).parameters);
  if (stray.length > 0)
    throw new Error(`Nothing was done: ${tool.name} has no argument ${stray.join(", ")}.\n${usageOf(tool, run)}`);
  const asGiven = tool.input.safeParse(args);
  if (asGiven.success) return asGiven.data;
  // Many models write null for an argument that they mean to leave out.
  const withoutNulls = Object.fromEntries(Object.entries(Object(args)).filter(([, value]) => value !== null));
  const second = tool.input.safeParse(withoutNulls);
  if (second.success) return second.data;
  throw new Error(`Wrong arguments for ${tool.name}.\n${z.prettifyError(second.error)}\n${usageOf(tool, run)}`);
}

function usageOf(tool: Tool, run: ActiveRun): string {
  noteShown([tool], run);
  return `It takes: ${JSON.stringify(specOf(tool).parameters)}`;
}

/** The start of the first text argument: enough to tell what is running. */
export function detailOf(args: Record<string, unknown>): string {
  return shorten(Object.values(args).find((value) => typeof value === "string") ?? "", DETAIL_CHARS);
}
