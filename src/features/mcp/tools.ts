import * as z from "zod";
import { askToShare } from "../../access/audiences.ts";
import { may } from "../../access/policy.ts";
import type { WantedTools } from "../../agent/extensions.ts";
import { type Tool, WORKING_RUNS } from "../../agent/tool.ts";
import { unlessAborted } from "../../base/abort.ts";
import { messageOf } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { counted, keepStart } from "../../base/text.ts";
import { say } from "./messages.ts";
import { wordsIn } from "./names.ts";
import { type Offer, offersOf } from "./offers.ts";
import { readResult } from "./results.ts";
import { parametersOf } from "./schemas.ts";
import type { McpServer } from "./server.ts";
import type { McpServers } from "./servers.ts";

/** What providers allow in a tool's name. */
const NAME_CHARS = 64;
const UNSAFE = /[^\w-]/g;
/** The room that all servers together have in the prompt for sample names. */
const SAMPLE_CHARS = 600;
const MOST_SAMPLES = 6;
const PLAIN_NAME = { chars: 32, words: 4 };
const INSTRUCTION_CHARS = 2000;

/** The server checks the arguments against its own schema. */
const input = z.record(z.string(), z.unknown());

const toolPrefix = (server: McpServer): string => `mcp_${server.name.replace(UNSAFE, "_")}_`;

/** The tools of all servers as they are now. */
export function mcpTools(servers: Pick<McpServers, "all">): Tool[] {
  const taken = new Set<string>();
  return servers.all.flatMap((server) => {
    const offers = server.known ? offersOf(server) : [connectOffer(server)];
    const inFull = server.config.always_offered && server.known;
    const summary = inFull ? undefined : summarise(server, offers, servers.all.length);
    return offers.map((offer) => ({ ...toolFor(server, offer, uniqueName(server, offer, taken)), summary }));
  });
}

export async function mcpToolsReady(servers: McpServers, wanted: WantedTools, signal: AbortSignal): Promise<void> {
  if (typeof wanted === "string")
    return servers.ready(signal, ({ config }) => wanted === "all" || config.always_offered);
  const candidates = servers.all.filter((server) => wanted.name.startsWith(toolPrefix(server)));
  await unlessAborted(Promise.allSettled(candidates.map((server) => server.connect())), signal);
}

function toolFor(server: McpServer, offer: Offer, name: string): Tool<z.output<typeof input>> {
  const { settings } = server;
  const id = `mcp:${server.name}` as const;
  const source = server.config.trusted ? undefined : id;
  const group = `${toolPrefix(server)}*`;
  const access = { name, group, runs: WORKING_RUNS, grantable: true };
  return {
    ...access,
    description: offer.description,
    instructions: keepStart(server.known?.client.getInstructions() ?? "", INSTRUCTION_CHARS) || undefined,
    describedBy: server.known && source,
    input,
    parameters: parametersOf(offer.inputSchema),
    approval(values, { origin, reach }) {
      const { audience } = origin;
      const action = `${name} ${JSON.stringify(values)}`;
      // A server acts with the owner's accounts, so an untrusted audience needs a yes to use it at all.
      if (!may.use(audience, group, settings.config) && !may.useGranted(access, origin) && !reach.isApproved(group))
        return { ...askToShare(settings, audience, [group], action), covers: group };
      const isFree = offer.annotations?.readOnlyHint || settings.config.mcp_servers[server.name]?.approval === "never";
      if (isFree || !reach.hasReadOutside(id)) return undefined;
      const always = (): void => settings.change([[["mcp_servers", server.name, "approval"], "never"]]);
      return { reason: say.askToUse({ server: server.name, why: reach.whyAsk(id) }), action, covers: id, always };
    },
    async run(values, { signal, reach }) {
      // First, since an error can hold the server's words too.
      if (source) reach.noteRead(source);
      try {
        return readResult(await server.request(offer.call(values), signal));
      } catch (error) {
        signal.throwIfAborted();
        return { text: messageOf(error), failed: true };
      }
    },
  };
}

/** Stands in for a server that has not answered yet, so that a session begun meanwhile knows of it. */
function connectOffer(server: McpServer): Offer {
  const text = "It is connected. tool_search now finds its tools.";
  return {
    name: "connect",
    description: `The MCP server ${server.name} is not connected. This connects it, or says why that fails.`,
    inputSchema: { type: "object" },
    annotations: { readOnlyHint: true },
    call: () => async () => ({ content: [{ type: "text", text }] }),
  };
}

function uniqueName(server: McpServer, offer: Offer, taken: Set<string>): string {
  let name = toolPrefix(server) + offer.name.replace(UNSAFE, "_");
  if (name.length > NAME_CHARS || taken.has(name)) {
    const digest = sha256(`${server.name}\n${offer.name}`);
    name = `${name.slice(0, NAME_CHARS - 7)}_${digest.slice(0, 6)}`;
  }
  taken.add(name);
  return name;
}

/** The prompt is not marked as outside text, so a name that has room for a sentence stays out of it. */
const isPlain = ({ name }: Offer): boolean =>
  name.length <= PLAIN_NAME.chars && wordsIn(name).length <= PLAIN_NAME.words;

function summarise(server: McpServer, offers: Offer[], serverCount: number): string {
  if (!server.known) return "MCP tools";
  const shown = server.config.trusted ? offers : offers.filter(isPlain);
  const samples = shown.slice(0, MOST_SAMPLES).map(({ name }) => name.replace(UNSAFE, "_"));
  while (samples.join(", ").length > SAMPLE_CHARS / serverCount) samples.pop();
  const count = counted(offers.length, "tool");
  return samples.length > 0 ? `${count}, such as ${samples.join(", ")}` : count;
}
