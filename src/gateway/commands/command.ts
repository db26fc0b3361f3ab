import { closest, distance } from "fastest-levenshtein";
import { type CommandAccess, may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import type { Message, Text } from "../../base/messages.ts";
import type { InboxItem } from "../../store/inbox.ts";
import type { Origin } from "../../store/origin.ts";
import { say } from "./messages.ts";

/** How much of a name may be wrong, for it to count as a typo. */
const TYPO_SHARE = 0.4;
/** Other assistants' commands, with the nearest of ours. With arguments they would pass for a sentence. */
const FOREIGN: [RegExp, string?][] = [
  [/^(reasoning|reason|thinking|effort|fast|t)$/, "/think"],
  [/^(models|provider)$/, "/model list"],
  [/^(tts|speak)$/, "/voice"],
  [/^(reset|clear)$/, "/new"],
  [/^(compress|summari[sz]e)$/, "/compact"],
  [/^(resume|sessions?)$/, "/continue list"],
  [/^(abort|cancel|kill)$/, "/stop"],
  [/^(cost|insights)$/, "/usage"],
  [/^(subagents|agents|background)$/, "/tasks"],
  [/^(verbose|elevated|yolo|exec|bash|activation|queue|personality|config|debug|allowlist|sethome|rollback|title)$/],
];

export interface CommandCall {
  /** What follows the name. */
  args: string;
  origin: Origin;
  item: InboxItem;
  /** The key of the lane whose session it concerns. */
  lane: string;
  /** That session, if one has begun. */
  sessionId?: string;
  signal: AbortSignal;
}

export interface ChatCommand extends CommandAccess {
  name: string;
  description: Text;
  /** It changes the session, so it waits its turn. Other commands act at once, ahead of the queue. */
  queued?: boolean;
  /**
   * Returns the reply. A `UserError` that it throws is the reply too. One that is not async is committed together with
   * its reply, and so takes effect exactly once.
   */
  run(call: CommandCall): CommandReply | Promise<CommandReply>;
}

/** For a command that something else answers. */
export const NO_REPLY = Symbol("no reply");
/** For a command that has put itself in the log, and goes on as a turn. */
export const BECOMES_TURN = Symbol("becomes a turn");

export type CommandReply = string | Message | typeof NO_REPLY | typeof BECOMES_TURN;

/** A command's name and the plain words after it, which an input method may have made full-width. Prose stays as it is. */
const LEADING_WORDS = /^[/／](?:[!-~！-～\s]*(?:\s|$))?/;

export function parseCommand(text: string): { name: string; args: string } | undefined {
  const narrowed = text.trim().replace(LEADING_WORDS, (words) => words.normalize("NFKC"));
  const [, name, args = ""] = /^\/([\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*)(?:\s+(.*))?$/su.exec(narrowed) ?? [];
  return name ? { name: name.normalize().toLowerCase(), args } : undefined;
}

/** Platforms' menus allow no "-", so a shortcut answers to either spelling. */
export const sameName = (a: string, b: string): boolean => a.replaceAll("-", "_") === b.replaceAll("-", "_");

export function refuseUnlessAllowed(command: ChatCommand, origin: Origin, hasOwnSession: boolean): void {
  if (may.useCommand(command, origin, hasOwnSession)) return;
  throw new UserError((command.guests ? say.ownersOnlyHere : say.ownersOnly)({ name: command.name }));
}

/** Throws if `text` was meant as a command and is none of `known`. A sentence such as "/tmp is full" was not. */
export function refuseUnknownCommand(text: string, known: () => { name: string }[]): void {
  const { name, args } = parseCommand(text) ?? {};
  // Nor was "/2", or a sentence in a script without spaces.
  if (!name || !/^[a-z][\w-]*$/.test(name)) return;
  const names = known().map((command) => command.name);
  if (names.some((each) => sameName(each, name))) return;
  const [foreign, instead] = FOREIGN.find(([names]) => names.test(name)) ?? [];
  if (foreign) throw new UserError(instead ? say.lacking({ name, instead }) : say.lackingAltogether({ name }));
  const nearest = closest(name, names);
  const isTypo = distance(name, nearest) <= name.length * TYPO_SHARE;
  if (isTypo || !args) throw new UserError(isTypo ? say.misspelt({ name, nearest }) : say.unknown({ name }));
}
