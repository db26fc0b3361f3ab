import { randomBytes } from "node:crypto";
import type { Message, ToolCall } from "../store/transcript.ts";

const CALLS_PER_REPLY = 50;
const CUT_OFF = "The reply ran out of output tokens, so this call was not run. Do it in smaller pieces.";

/** Makes a model's calls fit to be stored, run and sent to any provider. */
export async function repairCalls(calls: ToolCall[], history: Message[], cutOff: boolean): Promise<ToolCall[]> {
  if (calls.length === 0) return [];
  const taken = new Set(history.flatMap((each) => (each.role === "assistant" ? each.calls.map(({ id }) => id) : [])));
  const repaired: ToolCall[] = [];
  for (const call of calls.slice(0, CALLS_PER_REPLY + 1)) {
    const id = call.id && !taken.has(call.id) ? call.id : `call_${randomBytes(12).toString("hex")}`;
    taken.add(id);
    const name =
      call.name
        .replace(/^functions\./, "")
        .replace(/[^\w-]/g, "_")
        .slice(0, 64) || "unnamed";
    const json = asObject(call.arguments.trim() || "{}") ?? (cutOff ? undefined : await repair(call.arguments));
    const unreadable = `The arguments were not a whole JSON object, so the call was not run: ${call.arguments.slice(0, 200)}`;
    const tooMany = `A reply may make ${CALLS_PER_REPLY} calls at most. This one made ${calls.length}, and only the first ${CALLS_PER_REPLY} were run.`;
    const isOver = repaired.length === CALLS_PER_REPLY;
    const broken = cutOff ? CUT_OFF : isOver ? tooMany : json ? undefined : unreadable;
    repaired.push({ id, name, arguments: json ?? "{}", ...(broken && { broken }) });
  }
  return repaired;
}

/** The text of the JSON object in `json`, which some models encode twice. */
function asObject(json: string): string | undefined {
  try {
    const value: unknown = JSON.parse(json);
    if (typeof value === "string") return asObject(value);
    if (value === null) return "{}";
    return typeof value === "object" && !Array.isArray(value) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Repairs quotes, commas and the like, but never supplies an ending: half of a command is another command. */
async function repair(json: string): Promise<string | undefined> {
  const outsideStrings = json.replace(/"(?:[^"\\]|\\.)*("|\\?$)/gs, "");
  const closed = outsideStrings.split("{").length === outsideStrings.split("}").length;
  if (!closed || !/}[\s`]*$/.test(json)) return undefined;
  const { jsonrepair } = await import("jsonrepair");
  try {
    return asObject(jsonrepair(json));
  } catch {
    return undefined;
  }
}
