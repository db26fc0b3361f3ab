import { Writable } from "node:stream";
import { styleText } from "node:util";
import { confirm, isCancel, log, password, select, text } from "@clack/prompts";
import type { Finding } from "../../channels/contract.ts";
import { UserError } from "../base/errors.ts";
import { joined, type Text } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";
import { allOk, failure } from "./findings.ts";
import { say } from "./messages.ts";
import { harmless, worded } from "./output.ts";

/** A list's `output`. Clack has no setting for the few words of its own, so they are replaced on their way out. */
export class Translating extends Writable {
  readonly isTTY = process.stdout.isTTY;

  get columns(): number {
    return process.stdout.columns;
  }

  get rows(): number {
    return process.stdout.rows;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    const words = String(chunk)
      .replace(/↑\/↓.*(confirm|to search)/, () => styleText("dim", worded(say.listKeys())))
      .replace("Search:", () => worded(say.search()))
      .replace(/\((\d+) match(es)?\)/, (_, count) => worded(say.matches({ count: Number(count) })))
      .replace("No matches found", () => worded(say.noMatches()));
    process.stdout.write(words);
    done();
  }
}

/** Throws if the person pressed Ctrl-C. */
export async function answerTo<Answer>(question: Promise<Answer>): Promise<Exclude<Answer, symbol>> {
  const answer = await question;
  if (isCancel(answer)) throw new UserError(say.stopped());
  return answer as Exclude<Answer, symbol>;
}

export const agrees = (message: Text, initialValue = true): Promise<boolean> =>
  answerTo(confirm({ message: worded(message), initialValue, active: worded(say.yes()), inactive: worded(say.no()) }));

/** `labels` has each choice's label under its value. */
export async function choose<Value extends string>(message: Text, labels: Record<Value, Text>): Promise<Value> {
  const options = Object.entries<Text>(labels).map(([value, label]) => ({ value, label: worded(label) }));
  return (await answerTo(select({ message: worded(message), options, output: new Translating() }))) as Value;
}

interface Question {
  /** What Enter alone keeps. */
  current?: string;
  secret?: boolean;
  /** Default: it must not be empty. */
  problemOf?(value: string): Text | undefined;
}

export async function enter(label: Text, { current = "", secret, problemOf }: Question = {}): Promise<string> {
  const read = (typed = ""): string => typed.trim() || current;
  const validate = (typed?: string): string | undefined => {
    const problem = problemOf ? problemOf(read(typed)) : read(typed) ? undefined : say.valueNeeded();
    return problem && worded(problem);
  };
  const question = secret
    ? password({ message: worded(current ? say.keepsLast({ label }) : label), validate })
    : text({ message: worded(label), placeholder: current, defaultValue: current, validate });
  return read(await answerTo(question));
}

/** Returns whether all is well. */
export function tell({ secrets }: Settings, findings: Finding[]): boolean {
  for (const { ok, text, fix } of findings)
    log[ok ? "success" : "error"](harmless(secrets.mask(worded(joined([text, fix])))));
  return allOk(findings);
}

/** Leaves out the error's own fix, which may be to run the setup that is under way. */
export const tellFailure = (settings: Settings, error: unknown): void =>
  void tell(settings, [{ ok: false, text: failure(error, "").text }]);
