// Which tools a run is offered in full, and how it finds and calls the rest.

import * as z from "zod";
import { may } from "../access/policy.ts";
import type { ToolSpec } from "../store/transcript.ts";
import { type Spoken, toMessage } from "./conversation.ts";
import { defineTool, type Run, type Tool } from "./tool.ts";

const MATCHES_SHOWN = 5;
const CATALOG_BYTES = 1700;
const specs = new WeakMap<Tool, ToolSpec>();

export const toolCallInput = z.object({
  name: z.string(),
  // Small models often write the arguments as a string of JSON.
  arguments: z.preprocess(
    (value) => (typeof value === "string" ? JSON.parse(value) : value),
    z.record(z.string(), z.unknown()).default({}),
  ),
});

/** The agent unwraps calls to it, so that rights, hooks and approvals see the real tool. */
export const TOOL_CALL: ToolSpec = {
  name: "tool_call",
  description: "Run one of the More tools.",
  parameters: {
    type: "object",
    properties: { name: { type: "string" }, arguments: { type: "object", additionalProperties: true } },
    required: ["name", "arguments"],
  },
};

export function specOf(tool: Tool): ToolSpec {
  const spec = specs.get(tool) ?? { name: tool.name, description: tool.description, parameters: schemaOf(tool) };
  specs.set(tool, spec);
  return spec;
}

function specsOf(tools: Tool[]): ToolSpec[] {
  return tools.map((tool) => {
    const { description, instructions, group } = tool;
    if (!instructions || tools.find((each) => each.instructions === instructions) !== tool) return specOf(tool);
    return { ...specOf(tool), description: `${description}\n\nAbout ${group ?? "these"} tools: ${instructions}` };
  });
}

/** For wherever the model is shown these tools in full. */
export function noteShown(tools: Tool[], { reach }: Run): void {
  for (const source of new Set(tools.map(({ describedBy }) => describedBy))) if (source) reach.noteRead(source);
}

function schemaOf(tool: Tool): ToolSpec["parameters"] {
  const { $schema: _, ...schema } =
    tool.parameters ??
    z.toJSONSchema(tool.input, {
      io: "input",
      // Bounds cost bytes in every request, and a call that breaks one is told so.
      override: ({ jsonSchema }) => {
        for (const bound of ["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength"])
          delete jsonSchema[bound];
      },
    });
  return schema;
}

export function offeredSpecs(tools: Tool[]): ToolSpec[] {
  const offered = specsOf(tools.filter((tool) => !tool.summary));
  return offered.some(({ name }) => name === "tool_search") ? [...offered, TOOL_CALL] : offered;
}

/** A few words on each tool, or group of tools, that is not offered in full. */
export function catalogLines(tools: Tool[]): string[] {
  const lines = new Set(
    tools.filter((tool) => tool.summary).map((tool) => `- ${tool.group ?? tool.name}: ${tool.summary}`),
  );
  let bytes = 0;
  const kept = [...lines].filter((line) => {
    bytes += Buffer.byteLength(line) + 2;
    return bytes <= CATALOG_BYTES;
  });
  return kept.length < lines.size ? [...kept, "- and more"] : kept;
}

/** A tool with several actions can be called from its line in the prompt. Its first result then tells the rest. */
export function introductionOf(tool: Tool | undefined, earlier: Spoken[]): string | undefined {
  if (!tool?.summary || !tool.uses) return undefined;
  const spec = JSON.stringify(specOf(tool));
  return earlier.some((entry) => toMessage(entry).text.includes(spec)) ? undefined : `\n[For further calls: ${spec}]`;
}

export function toolSearchTool(all: (signal: AbortSignal) => Promise<Tool[]>): Tool<{ query: string }> {
  return defineTool({
    name: "tool_search",
    description: "Find more tools and their arguments.",
    input: z.object({ query: z.string() }),
    runs: ["chat", "job", "subagent", "review"],
    guests: true,
    async run({ query }, run) {
      const { kind, origin, signal } = run;
      const deferred = (await all(signal)).filter((tool) => tool.summary && may.callTool(tool, kind, origin));
      const matches = rank(deferred, query).slice(0, MATCHES_SHOWN);
      if (matches.length === 0) return ["No tool matches. There are:", ...catalogLines(deferred)].join("\n");
      noteShown(matches, run);
      return ["Run these with tool_call:", ...specsOf(matches).map((spec) => JSON.stringify(spec))].join("\n");
    },
  });
}

function rank(tools: Tool[], query: string): Tool[] {
  const wanted = query.trim().toLowerCase();
  const named = tools.filter((tool) => tool.name.toLowerCase() === wanted);
  if (named.length > 0) return named;
  const words = wanted.match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const hits = (text: string): number => words.filter((word) => text.toLowerCase().includes(word)).length;
  return tools
    .map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(`${tool.description} ${tool.group ?? tool.summary}`) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}
