import * as z from "zod";
import { isOwner, isPrivate, may } from "../../access/policy.ts";
import type { PromptSection } from "../../agent/extensions.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { Choice } from "../../outbox/choice.ts";
import type { Change } from "../../store/journey.ts";
import { TARGETS } from "./files.ts";
import type { Memory, Saved } from "./memory.ts";
import { say } from "./messages.ts";
import { NoSuchEntry } from "./pick.ts";
import { commandsFor, describeWaiting } from "./unconfirmed.ts";

const MISSES_PER_RUN = 3;
const REASONS: Partial<Record<Run["kind"], Message>> = { job: say.byJob(), flush: say.byFlush() };

const input = z.object({
  action: z.enum(["add", "replace", "remove"]),
  target: z.enum(TARGETS).default("memory"),
  content: z.string().optional(),
  old_text: z.string().optional(),
  heading: z.string().optional(),
  pin: z.boolean().optional(),
});

/** What guests can write is outside text as a whole, so neither their saves nor their words hold an entry back. */
const needsConfirming = ({ origin, reach }: Run): boolean => may.approve(origin) && reach.hasReadOutside("members");

function waitingNotice(change: Change, { reach }: Run): Choice {
  const { id } = change;
  const notice = say.askToChange({ why: reach.whyAsk("members"), change: describeWaiting(change), id });
  return new Choice(notice, commandsFor(id));
}

export function memoryTool(memory: Memory) {
  const misses = new WeakMap<Run, number>();

  function change(
    { action, target, content, old_text: oldText, heading, pin }: z.output<typeof input>,
    run: Run,
  ): Saved {
    const reason =
      run.about?.reason ?? REASONS[run.kind] ?? (run.holdsOutsideText() ? say.withOutsideText() : undefined);
    const request = {
      audience: run.origin.audience,
      target,
      pin,
      heading: heading?.trim() || undefined,
      sessionId: run.about?.sessionId ?? run.sessionId,
      reason,
    };
    const need = (name: string, value?: string): string => {
      if (!value?.trim()) throw new UserError(`${action} needs ${name}.`);
      return value;
    };
    const old = (): string => need("old_text", action === "remove" ? oldText || content : oldText);
    const entry = (): string => need("content", content);
    if (needsConfirming(run))
      return memory.propose(request, action === "add" ? undefined : old(), action === "remove" ? undefined : entry());
    if (action === "add") return memory.add(request, entry());
    return action === "remove" ? memory.remove(request, old()) : memory.replace(request, old(), entry());
  }

  return defineTool({
    name: "memory",
    description:
      "Keep one short fact for later chats, never steps: those belong in a skill. target: user (about them) or memory (the rest). " +
      "replace and remove act on the whole entry that contains old_text. heading: the one it is under, if any. " +
      "When full, old entries are archived: pin lasting ones, such as a name.",
    input,
    uses: { add: ["target", "content", "heading", "pin"], remove: ["target", "old_text", "content", "heading"] },
    runs: ["chat", "job", "review", "flush"],
    guests: true,
    onlyTakesNotes: true,
    run(args, run) {
      const missed = misses.get(run) ?? 0;
      if (args.action !== "add" && missed >= MISSES_PER_RUN)
        throw new UserError("Too many tries matched no entry. Stop editing: add the fact if it matters, then answer.");
      try {
        const saved = change(args, run);
        if (saved.change?.status === "pending") run.announce(waitingNotice(saved.change, run));
        // A guest's own words count as outside text, yet their saves are ordinary ones.
        else if (saved.change && (run.kind !== "chat" || (isOwner(run.origin) && run.holdsOutsideText())))
          run.announce(say.changed({ summary: saved.change.summary, id: saved.change.id }));
        return String(saved.report);
      } catch (error) {
        if (error instanceof NoSuchEntry) misses.set(run, missed + 1);
        throw error;
      }
    },
  });
}

/** Guests can write to a group's memory. */
const isOutside: PromptSection["isOutside"] = ({ audience }) => !isPrivate(audience);

export const memorySections = (memory: Memory): PromptSection[] => [
  { title: "About the user", lines: ({ audience }) => memory.lines(audience, "user"), isOutside },
  { title: "Memory", lines: ({ audience }) => memory.lines(audience, "memory"), isOutside },
];
