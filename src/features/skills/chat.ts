import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { asCode, bulleted, joined, type Message } from "../../base/messages.ts";
import { keepStart, printable } from "../../base/text.ts";
import type { ChatCommand, CommandCall } from "../../gateway/commands/command.ts";
import type { Shortcut } from "../../gateway/core.ts";
import { Choice } from "../../outbox/choice.ts";
import type { Change } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";
import type { Origin } from "../../store/origin.ts";
import { commandsFor, describeOffers, proposeInstall } from "./chat-install.ts";
import type { Skill } from "./loader.ts";
import { MANIFEST } from "./manifest.ts";
import { say } from "./messages.ts";
import { descriptionForPeople } from "./skill-index.ts";
import { marksOf, type Skills } from "./skills.ts";

const LISTED = 25;
const IN_MENU = 25;
const DIFF_CHARS = 12_000;
const NOTICE_DIFF_CHARS = 1500;

const diffBlock = (diff: string, chars: number): Message => asCode(keepStart(diff, chars), "diff");

export const appliedNotice = ({ id, summary }: Change): Message => say.done({ summary, id });

export function pendingNotice({ id, subject, edits }: Change, cause: Message): Message {
  const diff = readableDiff(edits);
  const notice = joined([
    say.waits({ name: subject, cause }),
    diffBlock(diff, NOTICE_DIFF_CHARS),
    diff.length > NOTICE_DIFF_CHARS && say.diffIsCut({ id }),
    say.approveOrReject({ id }),
  ]);
  return new Choice(notice, commandsFor(id));
}

export function skillCommands(skills: Skills): ChatCommand[] {
  const { store, outbox } = skills.app;
  const { versions } = skills;
  const describe = ({ id, status, summary, reason }: Change): Message =>
    say.change({ id, status, summary, reason: reason ?? "" });

  function list(query: string, { audience }: Origin, offers: Message[] = []): Message {
    const all = new Map(skills.list(audience).map((skill) => [skill.name, skill]));
    const found = query ? skills.search(query, audience).flatMap(({ name }) => all.get(name) ?? []) : [...all.values()];
    const lines = found
      .slice(0, LISTED)
      .map((skill) => joined([`/${skill.name} (`, marksOf(skill), "): ", descriptionForPeople(skill, 100)], ""));
    if (found.length > LISTED) lines.push(say.more({ count: found.length - LISTED }));
    const [broken, waiting] = may.seePrivate(audience) ? [skills.loader.broken(), versions.pending()] : [[], []];
    const problems = broken.slice(0, LISTED).map(({ name, problem }) => joined([name, problem], ": "));
    const sections = [
      lines.length > 0 ? bulleted(lines) : offers.length === 0 ? say.noMatch() : say.noneHere(),
      ...offers,
      problems.length > 0 && joined([say.brokenHeading(), bulleted(problems)]),
      waiting.length > 0 && joined([say.waitingHeading(), bulleted(waiting.map(describe))]),
    ];
    return joined([...sections, say.usage()], "\n\n");
  }

  function history(name: string): Message {
    const changes = versions.history(name || undefined).slice(0, LISTED);
    return changes.length > 0 ? bulleted(changes.map(describe)) : say.noChanges();
  }

  function diff(change: Change): Message {
    const text = readableDiff(change.edits);
    const rest = text.length > DIFF_CHARS && say.restOfDiff({ id: change.id });
    return joined([bulleted([describe(change)]), joined([diffBlock(text, DIFF_CHARS), rest])], "\n\n");
  }

  function lock(name: string, locked: boolean): Message {
    skills.setLocked(name, locked);
    return locked ? say.locked() : say.unlocked();
  }

  function decide(verb: "approve" | "reject", which: string): number {
    const { id } = store.journey[verb](versions.pick(which, "pending").id);
    outbox.withdraw(commandsFor(id).yes);
    return id;
  }

  /** What these say may come from the owners' own skills, so it is for private chats only. */
  const readers: Record<string, (which: string) => Message> = {
    show: (name) => asCode(printable(skills.file(skills.require(name, "private"), MANIFEST)), "markdown"),
    history,
    diff: (which) => diff(versions.pick(which, "pending", "applied")),
    lock: (name) => lock(name, true),
    unlock: (name) => lock(name, false),
  };
  const deciders: Record<string, (which: string) => Message> = {
    approve: (which) => say.applied({ id: decide("approve", which) }),
    reject: (which) => say.rejected({ id: decide("reject", which) }),
    undo: (which) => say.undid({ id: versions.undo(which).id }),
    redo: (which) => say.applied({ id: store.journey.redo(versions.pick(which, "undone").id).id }),
  };

  /** A repository may be private, and reading one is work, so others search only what is here. */
  function find(query: string, { origin, signal }: CommandCall): Message | Promise<Message> {
    if (!query || !may.approve(origin) || !may.seePrivate(origin.audience)) return list(query, origin);
    return describeOffers(skills, query, signal).then((offers) => list(query, origin, offers));
  }

  function run(call: CommandCall): Message | Promise<Message> {
    const { args, origin, signal } = call;
    const [word = "", ...rest] = args.split(/\s+/);
    const [verb, which] = [word.toLowerCase(), rest.join(" ")];
    const install = (source: string): Promise<Message> => proposeInstall(skills, source, signal);
    const action = new Map(Object.entries({ ...readers, ...deciders, install })).get(verb);
    if (!action) return verb === "list" ? list(which, origin) : find(verb === "search" ? which : args, call);
    if (!may.approve(origin)) throw new UserError(say.ownersOnly({ verb }));
    if (!(verb in deciders) && !may.seePrivate(origin.audience)) throw new UserError(say.privateOnly({ verb }));
    if (!which && verb !== "history") throw new UserError(say.usage());
    return action(which);
  }

  function rate({ args, sessionId, origin }: CommandCall): Message {
    if (!/^[1-5]$/.test(args)) throw new UserError(say.rateUsage());
    if (!sessionId) throw new UserError(say.nothingToRate());
    skills.ratings.rate(sessionId, Number(args), origin);
    return say.rated({ score: args });
  }

  return [
    { name: "skills", description: say.command(), guests: "anywhere", run },
    { name: "rate", description: say.rateCommand(), guests: "own-session", run: rate },
  ];
}

/** Skills as `/name`. Anyone can open a menu, so without an origin the owners' own skills are left out. */
export function skillShortcuts(skills: Skills): (origin?: Origin) => Shortcut[] {
  const { loader } = skills;
  const inMenu = (): Skill[] => {
    loader.refresh();
    const places = skills.ranked(loader.places("group:anyone")).slice(0, IN_MENU);
    return places.flatMap(({ name }) => loader.peek(name, "group:anyone") ?? []);
  };
  return (origin) =>
    (origin ? loader.all(origin.audience) : inMenu())
      .filter(({ callable }) => callable)
      .map((skill) => ({
        name: skill.name,
        description: descriptionForPeople(skill, 100),
        note: (sessionId) =>
          `[The user called a skill by name. Follow it for their message.\n${skills.use(skill, sessionId)}\n]`,
      }));
}
