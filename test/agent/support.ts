import { lastText } from "../support/limpet.ts";

/** What a Chat Completions request is for. */
export function purposeOf(request) {
  if (!request.tools && lastText(request).startsWith("Summarise the conversation")) return "summary";
  const text = JSON.stringify(request.messages);
  if (text.includes("is about to leave your context")) return "flush";
  const isWorking = request.tools?.some((tool) => tool.function.name === "terminal");
  return isWorking && !text.includes("Why now:") ? "turn" : "review";
}
