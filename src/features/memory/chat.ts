import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { bulleted, joined, toMarkdown } from "../../base/messages.ts";
import { literal } from "../../base/text.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import type { Journey } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import type { Memory, MemoryView } from "./memory.ts";
import { say } from "./messages.ts";
import { describeWaiting } from "./unconfirmed.ts";

const WAITING_LISTED = 20;
const USAGE = "`/memory` shows what I remember here, and `/memory undo NUMBER` takes back a change to it.";

const asWritten = (line: string): string => (line.startsWith("- ") ? `- ${literal(line.slice(2))}` : literal(line));

export function memoryCommand(memory: Memory, journey: Journey): ChatCommand {
  const describe = ({ audience, target, source, chars, limitChars }: MemoryView): string => {
    const lines = memory.lines(audience, target).map(asWritten);
    return [`**${source}** (${chars} of ${limitChars} characters)`, lines.join("\n") || "Nothing yet."].join("\n");
  };

  const describeAllWaiting = (audience: Audience): string[] => {
    const changes = memory.unconfirmed.list(audience).slice(0, WAITING_LISTED);
    const lines = changes.map((change) =>
      say.waitingChange({ id: String(change.id), change: describeWaiting(change) }),
    );
    return lines.length > 0 ? [toMarkdown(joined([say.waiting(), bulleted(lines)]))] : [];
  };

  return {
    name: "memory",
    description: "Show what I remember",
    guests: "anywhere",
    run({ args, origin }) {
      const { audience } = origin;
      if (!args) return [...memory.view(audience).map(describe), ...describeAllWaiting(audience)].join("\n\n");
      const [, verb = "", id] = /^(undo|confirm)\s+(\d{1,15})$/.exec(args.toLowerCase()) ?? [];
      if (!id) return USAGE;
      const change = journey.get(Number(id));
      if (change?.kind !== "memory" || !may.see(audience, change.audience))
        throw new UserError(`There is no change ${id} to this chat's memory.`);
      if (verb === "confirm") {
        if (!may.approve(origin)) throw new UserError(say.ownersConfirm());
        journey.approve(change.id);
        return say.confirmed({ id });
      }
      const undone = change.status === "pending" ? journey.reject(change.id) : journey.undo(change.id);
      return `Undone: ${literal(undone.summary)}`;
    },
  };
}
