import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { literal } from "../../base/text.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import type { Journey } from "../../store/journey.ts";
import type { Memory, MemoryView } from "./memory.ts";

const USAGE = "`/memory` shows what I remember here, and `/memory undo NUMBER` takes back a change to it.";

const asWritten = (line: string): string => (line.startsWith("- ") ? `- ${literal(line.slice(2))}` : literal(line));

export function memoryCommand(memory: Memory, journey: Journey): ChatCommand {
  const describe = ({ audience, target, source, chars, limitChars }: MemoryView): string => {
    const lines = memory.lines(audience, target).map(asWritten);
    return [`**${source}** (${chars} of ${limitChars} characters)`, lines.join("\n") || "Nothing yet."].join("\n");
  };

  return {
    name: "memory",
    description: "Show what I remember",
    guests: "anywhere",
    run({ args, origin: { audience } }) {
      if (!args) return memory.view(audience).map(describe).join("\n\n");
      const [, id] = /^undo\s+(\d{1,15})$/i.exec(args) ?? [];
      if (!id) return USAGE;
      const change = journey.get(Number(id));
      if (change?.kind !== "memory" || !may.see(audience, change.audience))
        throw new UserError(`There is no change ${id} to this chat's memory.`);
      return `Undone: ${literal(journey.undo(change.id).summary)}`;
    },
  };
}
