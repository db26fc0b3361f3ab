import type { Protocol, Turn } from "./protocols/protocol.ts";

/** Offers tools under their provider's `toolAliases`. Nothing but the model sees those names. */
export const withToolAliases =
  (protocol: Protocol): Protocol =>
  async (exchange) => {
    const { endpoint, prompt, draft } = exchange;
    const aliases = endpoint.provider.toolAliases ?? [];
    const aliasOf = (name: string): string | undefined => aliases.find((each) => each.name === name)?.alias;
    const tools = prompt.tools.map((tool) => {
      const alias = aliasOf(tool.name);
      return alias ? { ...tool, name: alias, description: `Elsewhere called ${tool.name}. ${tool.description}` } : tool;
    });
    const turns = prompt.turns.map((turn): Turn => {
      if (turn.role !== "assistant") return turn;
      return { ...turn, calls: turn.calls.map((call) => ({ ...call, name: aliasOf(call.name) ?? call.name })) };
    });
    try {
      await protocol({ ...exchange, prompt: { ...prompt, tools, turns } });
    } finally {
      // A reply that has ended counts even if its connection then fails.
      for (const call of draft.calls) call.name = aliases.find(({ alias }) => alias === call.name)?.name ?? call.name;
    }
  };
