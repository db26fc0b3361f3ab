// What a person is told of a turn that a limit has ended.

import { bulleted, joined, type Message } from "../base/messages.ts";
import { shorten } from "../base/text.ts";
import type { ToolCall } from "../store/transcript.ts";
import { TOOL_CALL } from "./catalog.ts";
import { type Conversation, OUTCOME_UNKNOWN, toTranscript } from "./conversation.ts";
import { say } from "./messages.ts";
import instructions from "./prompts/account.md";
import { clip } from "./room.ts";

const CALLS_LISTED = 10;
const CALL_CHARS = 120;
const TOKENS_EACH = 400;

/** For the model's last call. It is a transcript, since some providers refuse calls in a request that offers no tools. */
export function accountPrompt({ summary, spoken }: Conversation): string {
  const lines = toTranscript(spoken).map((line) => clip(line, TOKENS_EACH));
  return [summary ?? [], lines, "", instructions.trim()].flat().join("\n");
}

/** The latest turn's last calls and how each ended, if it made any. It needs no model. */
export function accountFromLog(conversation: Conversation): Message | undefined {
  const { spoken } = conversation;
  const turn = spoken.slice(spoken.findLastIndex((entry) => entry.type === "user" && !entry.steers) + 1);
  const lines = turn.flatMap((entry, index) =>
    (entry.type === "assistant" ? entry.calls : []).flatMap((call) => {
      const result = turn.slice(index).find((each) => each.type === "result" && each.callId === call.id);
      const isCutOff = result ? result.text === OUTCOME_UNKNOWN : conversation.hasStarted(call);
      if (!result && !isCutOff) return [];
      const end = isCutOff ? "cut" : result?.type === "result" && result.failed ? "failed" : "done";
      return say.pastCall({ end, call: shorten(wordsOf(call), CALL_CHARS) });
    }),
  );
  return lines.length > 0 ? joined([say.lastCalls(), bulleted(lines.slice(-CALLS_LISTED))]) : undefined;
}

function wordsOf({ name, arguments: args }: ToolCall): string {
  const values = (value: unknown): unknown[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(values) : [value];
  return [name === TOOL_CALL.name ? [] : name, values(JSON.parse(args))].flat().join(" ");
}
