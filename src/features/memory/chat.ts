import { isPrivate, may } from "../../access/policy.ts";
import type { App } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { asMarkdown, bulleted, joined, type Message, type Text } from "../../base/messages.ts";
import type { ChatCommand } from "../../gateway/commands/command.ts";
import type { Audience } from "../../store/origin.ts";
import { fromArchived, labelOf } from "./entries.ts";
import { TARGETS } from "./files.ts";
import type { Memory, MemoryView } from "./memory.ts";
import { say } from "./messages.ts";
import { keyOf, titleOf } from "./page.ts";
import { commandsFor, describeWaiting } from "./unconfirmed.ts";

const LISTED = 20;

/** Only a heading's or an item's own mark is Markdown. The words are shown as they were written. */
function asWritten(block: string): Text {
  const title = titleOf(block);
  if (title) return joined([asMarkdown("### "), title], "");
  return /^[-*+] /.test(block) ? bulleted([block.slice(2)]) : block;
}

export function memoryCommand({ settings, store: { journey }, outbox }: App, memory: Memory): ChatCommand {
  const describe = ({ audience, target, source, chars, limitChars }: MemoryView): Message => {
    const lines = memory.lines(audience, target).map(asWritten);
    const heading = say.heading({ file: source, chars, most: limitChars });
    return joined([heading, lines.length > 0 ? joined(lines) : say.empty()]);
  };

  const describeAllWaiting = (audience: Audience): Message | false => {
    const changes = memory.unconfirmed.list(audience).slice(0, LISTED);
    const lines = changes.map((change) => say.waitingChange({ id: change.id, change: describeWaiting(change) }));
    return lines.length > 0 && joined([say.waiting(), bulleted(lines)]);
  };

  /** Newest first. */
  const archived = (audience: Audience) =>
    TARGETS.flatMap((target) =>
      memory.passages
        .list("archive", memory.files.of(audience, target))
        .map(({ id, text }) => ({ id, target, label: settings.secrets.mask(labelOf(fromArchived(text))) })),
    ).sort((a, b) => b.id - a.id);

  function changeArchive(audience: Audience, verb: string, words: string): Text {
    const key = keyOf(settings.secrets.mask(words));
    const holding = archived(audience).filter(({ label }) => keyOf(label).includes(key));
    const exact = holding.filter(({ label }) => keyOf(label) === key);
    const found = exact.length > 0 ? exact : holding;
    // `pick` looks in one file only.
    if (exact.length === 0 && new Set(found.map(({ target }) => target)).size > 1) {
      const entries = bulleted(found.slice(0, LISTED).map(({ label }) => label));
      throw new UserError(say.severalEntries({ count: found.length, entries }));
    }
    const target = found[0]?.target ?? "memory";
    const request = { audience, target, archived: true, reason: say.fromChat() };
    const { change, report } = verb === "restore" ? memory.restore(request, words) : memory.remove(request, words);
    return change ? joined([report, `/memory undo ${change.id}`]) : report;
  }

  return {
    name: "memory",
    description: say.command(),
    guests: "anywhere",
    run({ args, origin }) {
      const { audience } = origin;
      if (!args) return joined([...memory.view(audience).map(describe), describeAllWaiting(audience)], "\n\n");
      if (args.toLowerCase() === "archive") {
        const labels = archived(audience).map(({ label }) => label);
        return labels.length > 0 ? bulleted(labels.slice(0, LISTED)) : say.emptyArchive();
      }
      const [, action, words] = /^(restore|forget)\s+(.+)/is.exec(args) ?? [];
      if (action && words) {
        if (isPrivate(audience) && !may.approve(origin)) throw new UserError(say.ownersConfirm());
        return changeArchive(audience, action.toLowerCase(), words);
      }
      const [, verb = "", id] = /^(undo|redo|confirm)\s+(\d{1,15})$/.exec(args.toLowerCase()) ?? [];
      if (!id) return say.usage();
      const change = journey.get(Number(id));
      if (change?.kind !== "memory" || !may.see(audience, change.audience))
        throw new UserError(say.noSuchChange({ id }));
      if (verb === "redo") {
        if (isPrivate(audience) && !may.approve(origin)) throw new UserError(say.ownersConfirm());
        return say.redone({ summary: journey.redo(change.id).summary });
      }
      if (verb === "confirm") {
        if (!may.approve(origin)) throw new UserError(say.ownersConfirm());
        journey.approve(change.id);
        outbox.withdraw(commandsFor(change.id).yes);
        return say.confirmed({ id });
      }
      const undone = change.status === "pending" ? journey.reject(change.id) : journey.undo(change.id);
      outbox.withdraw(commandsFor(change.id).yes);
      return say.undone({ summary: undone.summary });
    },
  };
}
