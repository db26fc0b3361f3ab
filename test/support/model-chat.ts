// Chat Completions, for test/support/model.ts.
const NAME = /^[\w-]{1,64}$/;

function isObjectText(json) {
  try {
    return JSON.parse(json).constructor === Object;
  } catch {
    return false;
  }
}

/** What every protocol refuses. `tools` are names with schemas. */
function commonProblem(body, tools) {
  if (!body.model) return "model is required";
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/.test(JSON.stringify(body))) return "the body holds a lone surrogate";
  if (body.tools?.length === 0) return "tools must not be empty";
  if (new Set(tools.map(([name]) => name)).size < tools.length) return "tool names must be unique";
  const bad = tools.find(([name, schema]) => !NAME.test(name ?? "") || schema?.type !== "object");
  return bad && `invalid tool ${bad[0]}`;
}

const isUserText = (message) => message?.role === "user" && typeof message.content === "string";

function problem(body, reasoned) {
  if (!body.messages?.length) return "messages must not be empty";
  const seen = new Set();
  const open = new Set();
  for (const [index, message] of body.messages.entries()) {
    const { role, content, tool_calls: calls } = message;
    const at = `messages[${index}]`;
    if (!["system", "user", "assistant", "tool"].includes(role)) return `${at} has an unknown role`;
    if (role === "system" && index > 0) return `${at}: a system message must come first`;
    if (isUserText(message) && isUserText(body.messages[index - 1])) return `${at}: roles must alternate`;
    if (role !== "tool" && open.size > 0) return `${at}: no tool message for ${[...open]}`;
    if (role === "tool" && !open.delete(message.tool_call_id)) return `${at} answers no call directly before it`;
    if (role === "tool" && typeof content !== "string") return `${at}: a tool's content must be a string`;
    if (!content?.length && !calls?.length) return `${at} is empty`;
    if (calls?.length === 0) return `${at}.tool_calls must not be empty`;
    for (const { id, function: call } of calls ?? []) {
      if (!id || id.length > 40 || seen.has(id)) return `${at}: call id "${id}" is missing, too long or repeated`;
      if (!NAME.test(call.name) || !isObjectText(call.arguments)) return `${at}: call ${id} is malformed`;
      const owed = reasoned.get(id);
      if (owed?.model === body.model && message.reasoning_content !== owed.text)
        return `${at}: reasoning_content must be passed back`;
      seen.add(id);
      open.add(id);
    }
  }
  if (open.size > 0) return `no tool message for ${[...open]}`;
  if (!["user", "tool"].includes(body.messages.at(-1).role)) return "the last message must be a user's or a tool's";
  return commonProblem(body, body.tools?.map((tool) => [tool.function?.name, tool.function?.parameters]) ?? []);
}

export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export const chat = {
  problem,
  error: (message, code = null) => ({ error: { message, type: "invalid_request_error", code } }),
  streamError: (message) => ({ error: { message, code: 502 } }),
  overflow: (tokens, limit) =>
    `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`,
  ping: chunk({ content: "" }),
  content: ({ text, reasoning, calls, split }) => [
    chunk({ role: "assistant", content: null }),
    ...split(reasoning).map((piece) => chunk({ reasoning_content: piece })),
    ...split(text).map((piece) => chunk({ content: piece })),
    ...calls.flatMap(({ id, name, arguments: json }, index) => [
      chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      ...split(json).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ],
  /** For a client that does not ask for a stream. */
  whole({ text = null, calls, usage }, { model }) {
    const tool_calls = calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
    const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }) };
    const choices = [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }];
    return { model, choices, usage: usage && { prompt_tokens: usage.input, completion_tokens: usage.output } };
  },
  ending({ calls, finish, usage }, body) {
    const reason = { length: "length", refusal: "content_filter" }[finish] ?? (calls.length ? "tool_calls" : "stop");
    const counted = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
      cost: usage.cost,
    };
    const last = counted && body.stream_options?.include_usage ? [{ choices: [], usage: counted }] : [];
    return [chunk({}, reason), ...last, "[DONE]"];
  },
};
