import * as z from "zod";
import { defineTool } from "../../agent/tool.ts";
import { say } from "./messages.ts";
import type { Plan, Roster } from "./roster.ts";

const input = z.object({
  action: z.enum(["list", "remove", "grant", "revoke"]),
  who: z.string().optional().describe("A name or an account, as list gives them"),
  tool: z.string().optional().describe("An MCP tool's name, or mcp_SERVER_* for all of a server's"),
});

export function peopleTool(roster: Roster) {
  const approved = new WeakMap<object, Plan>();
  return defineTool({
    name: "people",
    summary: "{action: list} owners and guests; remove one, grant tools",
    description:
      "List the owners and guests, remove one, or grant or revoke a guest's tool. The owner is asked before a change. " +
      "To add a guest, the owner types /invite.",
    input,
    uses: { list: [], remove: ["who"], grant: ["who", "tool"], revoke: ["who", "tool"] },
    runs: ["chat"],
    privateOnly: true,
    async approval(given, { origin, signal }) {
      const { action, who, tool = "" } = given;
      if (action === "list") return undefined;
      if (!who || (!tool && action !== "remove")) throw new Error(`${action} needs "${who ? "tool" : "who"}".`);
      const plan = await (action === "remove" ? roster.remove(who, origin) : roster[action](who, tool, signal));
      approved.set(given, plan);
      return { reason: say.ask({ summary: plan.summary }), action: plan.diff };
    },
    run(given, { sessionId }) {
      const plan = approved.get(given);
      // People choose their own names.
      if (!plan) return { text: String(roster.listing()), outside: true };
      plan.make(sessionId);
      return "Done. The settings tool's undo takes it back.";
    },
  });
}
