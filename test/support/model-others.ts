// Responses and Anthropic's Messages, for test/support/model.ts. Their pairing rules are checked as chat messages.
import { chat } from "./model-chat.ts";

const asCall = (id, name, json) => ({ id, function: { name, arguments: json } });
const asTools = (tools, field) => tools?.map((tool) => ({ function: { name: tool.name, parameters: tool[field] } }));

export const responses = {
  ...chat,
  ping: { type: "keepalive" },
  streamError: (message) => ({ type: "response.failed", response: { error: { code: "server_error", message } } }),
  problem(body, reasoned) {
    const messages = [];
    for (const item of body.input) {
      if (item.role === "user") messages.push(item);
      else if (item.type === "function_call_output")
        messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output && "output" });
      else {
        if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant" });
        const last = messages.at(-1);
        if (item.type === "reasoning") last.reasoning_content = item.encrypted_content;
        else if (item.role === "assistant") last.content = item.content;
        else last.tool_calls = [...(last.tool_calls ?? []), asCall(item.call_id, item.name, item.arguments)];
      }
    }
    return chat.problem({ model: body.model, messages, tools: asTools(body.tools, "parameters") }, reasoned);
  },
  content({ text, reasoning, calls, split }) {
    const done = (item) => ({ type: "response.output_item.done", item });
    return [
      { type: "response.created", response: {} },
      ...(reasoning ? [done({ type: "reasoning", id: "rs_1", summary: [], encrypted_content: reasoning })] : []),
      ...split(text).map((delta) => ({ type: "response.output_text.delta", delta })),
      ...calls.map(({ id, ...call }) => done({ type: "function_call", id: `fc_${id}`, call_id: id, ...call })),
    ];
  },
  ending({ finish, usage }) {
    const reason = { length: "max_output_tokens", refusal: "content_filter" }[finish];
    const details = { cached_tokens: usage?.cached };
    const counted = usage && { input_tokens: usage.input, output_tokens: usage.output, input_tokens_details: details };
    const response = { usage: counted, incomplete_details: reason ? { reason } : null };
    return [{ type: reason ? "response.incomplete" : "response.completed", response }];
  },
};

const contextOf = ({ system, tools, messages }, length = messages.length) =>
  JSON.stringify([system, tools, messages.slice(0, length)], (key, value) =>
    key === "cache_control" ? undefined : value,
  );

export const anthropic = {
  error: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
  streamError: (message) => ({ type: "error", error: { type: "overloaded_error", message } }),
  overflow: (tokens, limit) => `prompt is too long: ${tokens} tokens > ${limit} maximum`,
  ping: { type: "ping" },
  problem(body, reasoned) {
    if (!body.max_tokens) return "max_tokens is required";
    if (JSON.stringify(body).split('"cache_control"').length > 5) return "at most 4 blocks may have cache_control";
    const blocks = body.messages.flatMap(({ content }) =>
      content.flatMap((block) => [block, ...(block.content ?? [])]),
    );
    if (blocks.some(({ type, text }) => type === "text" && !text.trim())) return "text blocks must not be blank";
    if (blocks.some(({ type, id }) => type === "tool_use" && !/^[\w-]+$/.test(id))) return "invalid tool_use id";
    if (blocks.some(({ type, signature }) => type === "thinking" && signature !== "signed")) return "invalid signature";
    if (blocks.some(({ is_error, content }) => is_error && content.some(({ type }) => type !== "text")))
      return "all content must be type `text` if `is_error` is true";
    // A thought is signed together with all that came before it. Only the latest must come back, while it is valid.
    const owed = new Map();
    for (const [index, { content }] of body.messages.entries()) {
      const id = content.find(({ type }) => type === "tool_use")?.id;
      if (!reasoned.has(id)) continue;
      const isValid = contextOf(reasoned.get(id).request) === contextOf(body, index);
      if (!isValid && content[0].type === "thinking") return "Invalid `signature` in `thinking` block";
      if (isValid && index === body.messages.length - 2) owed.set(id, reasoned.get(id));
    }
    const messages = body.messages.flatMap(({ role, content }) => {
      const of = (type) => content.filter((block) => block.type === type);
      if (of("tool_result").length > 0)
        return of("tool_result").map((block) => ({ role: "tool", tool_call_id: block.tool_use_id, content: "output" }));
      const calls = of("tool_use").map(({ id, name, input }) => asCall(id, name, JSON.stringify(input)));
      return { role, content, tool_calls: calls.length ? calls : undefined, reasoning_content: content[0]?.thinking };
    });
    return chat.problem({ model: body.model, messages, tools: asTools(body.tools, "input_schema") }, owed);
  },
  content({ text, reasoning, calls, split, usage }) {
    const pieces = (type, field, whole) => split(whole).map((piece) => ({ type, [field]: piece }));
    const signature = { type: "signature_delta", signature: "signed" };
    const blocks = [
      reasoning && [{ type: "thinking", thinking: "" }, ...pieces("thinking_delta", "thinking", reasoning), signature],
      text && [{ type: "text", text: "" }, ...pieces("text_delta", "text", text)],
      ...calls.map(({ id, name, arguments: json }) => [
        { type: "tool_use", id, name, input: {} },
        ...pieces("input_json_delta", "partial_json", json),
      ]),
    ];
    const counted = usage && { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached };
    return [
      { type: "message_start", message: { usage: counted } },
      ...blocks
        .filter(Boolean)
        .flatMap(([content_block, ...deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
    ];
  },
  ending({ calls, finish, usage }) {
    const stop_reason =
      { length: "max_tokens", refusal: "refusal" }[finish] ?? (calls.length ? "tool_use" : "end_turn");
    const counted = { input_tokens: null, output_tokens: usage?.output };
    return [{ type: "message_delta", delta: { stop_reason }, usage: counted }, { type: "message_stop" }];
  },
};
