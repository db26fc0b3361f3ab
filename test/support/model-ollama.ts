// Ollama's own API, for test/support/model.ts. It also refuses what the real one would ignore or cut without a word.
import { chat } from "./model-chat.ts";

const FIELDS = "model messages tools stream options format keep_alive think truncate shift".split(" ");

function ownProblem(body) {
  const ignored = Object.keys(body).find((field) => !FIELDS.includes(field));
  if (ignored) return `${ignored} would be ignored`;
  if (!(body.options?.num_ctx > 0)) return "without num_ctx the context would be 4,096";
  if (body.truncate !== false || body.shift !== false) return "old messages would be dropped";
  if (![undefined, true, false, "low", "medium", "high", "max"].includes(body.think)) return "invalid think value";
  if (body.options.stop && !Array.isArray(body.options.stop)) return 'option "stop" must be of type array';
  const calls = body.messages.flatMap((message) => message.tool_calls ?? []);
  if (calls.some((call) => call.function.arguments?.constructor !== Object)) return "arguments must be an object";
  for (const { role, content, images = [], tool_name, tool_call_id } of body.messages) {
    if (typeof content !== "string") return "content must be a string";
    if (images.some((image) => !/^[A-Za-z\d+/]+=*$/.test(image))) return "illegal base64 data";
    if (role === "tool" && tool_name !== calls.find(({ id }) => id === tool_call_id)?.function.name)
      return "a result must name its tool";
  }
}

const asChat = ({ thinking, images, content, tool_calls, ...message }) => ({
  ...message,
  content: images ? [content, ...images] : content,
  reasoning_content: thinking,
  tool_calls: tool_calls?.map(({ id, function: call }) => ({
    id,
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  })),
});

const chunk = (message) => ({ message: { role: "assistant", content: "", ...message }, done: false });

/** Ollama takes the first tool name that it finds in what the model wrote, the opening tag included. */
const parsedName = (name, tools = []) =>
  tools.map((tool) => tool.function.name).find((offered) => "<tool_call>".includes(offered)) ?? name;

export const ollama = {
  contentType: "application/x-ndjson",
  frame: (event) => `${JSON.stringify(event)}\n`,
  error: (error) => ({ error }),
  streamError: (error) => ({ error }),
  overflow: () => "the input length exceeds the context length",
  ping: chunk({}),
  problem: (body, reasoned) =>
    ownProblem(body) ?? chat.problem({ ...body, messages: body.messages.map(asChat) }, reasoned),
  content: ({ text, reasoning, calls, split }, { tools }) => [
    ...split(reasoning).map((thinking) => chunk({ thinking })),
    ...split(text).map((content) => chunk({ content })),
    ...calls.map(({ id, name, arguments: json }, index) =>
      chunk({ tool_calls: [{ id, function: { index, name: parsedName(name, tools), arguments: JSON.parse(json) } }] }),
    ),
  ],
  ending({ finish, usage }) {
    const counted = { prompt_eval_count: usage?.input, eval_count: usage?.output };
    return [{ ...chunk({}), done: true, done_reason: finish === "length" ? "length" : "stop", ...counted }];
  },
  /** The answer to /api/show. */
  show: ({ contextLength = 131_072, vision = true, shown }) => ({
    capabilities: ["completion", "tools", "thinking", ...(vision ? ["vision"] : [])],
    model_info: { "general.architecture": "qwen3", "qwen3.context_length": contextLength },
    ...shown,
  }),
};
