import { styleText } from "node:util";
import type { Finding } from "../../channels/contract.ts";
import { unlessAborted, withDeadline } from "../base/abort.ts";
import { UserError } from "../base/errors.ts";
import { asDuration, joined, Message, type Text } from "../base/messages.ts";
import type { Secrets } from "../config/secrets.ts";
import { failureText } from "../store/database.ts";
import { say } from "./messages.ts";
import { harmless, worded } from "./output.ts";

const CHECK_WITHIN_MS = 30_000;

/** An error that has no fix of its own gets `usualFix`. */
export function failure(error: unknown, usualFix: Text): Finding {
  const whole = failureText(error);
  const [text, fix] = whole.halves ?? [whole, usualFix];
  // A name such as "the model server" may open it.
  return { ok: false, text: new Message((style) => text.render(style).replace(/^the /, "The "), text.key), fix };
}

/** Runs a check under a deadline. It never throws, and each failure has a fix. */
export async function attempt(
  usualFix: Text,
  check: (signal: AbortSignal) => Promise<Finding[]>,
  withinMs = CHECK_WITHIN_MS,
): Promise<Finding[]> {
  const overdue = (): Error => new UserError(say.noAnswer({ time: asDuration(withinMs) }));
  const findings = await withDeadline(new AbortController().signal, withinMs, overdue, (signal) =>
    unlessAborted(check(signal), signal),
  ).catch((error: unknown) => [failure(error, usualFix)]);
  return findings.map((finding) => (finding.ok ? finding : { ...finding, fix: finding.fix ?? usualFix }));
}

export const allOk = (findings: Finding[]): boolean => findings.every(({ ok }) => ok);

export const maskFindings = (findings: Finding[], { mask }: Secrets): Finding[] =>
  findings.map(({ ok, text, fix }) => ({ ok, text: mask(worded(text)), fix: fix && mask(worded(fix)) }));

const AREA_COLUMNS = 9;

export function printFinding(area: string, { ok, text, fix }: Finding): void {
  const mark = styleText(ok ? "green" : "red", worded(ok ? say.passed() : say.failed()).padEnd(4));
  const lines = harmless(joined([text, fix && (ok ? say.tip : say.fix)({ fix })]));
  console.log(`${mark} ${area.padEnd(AREA_COLUMNS)} ${lines.replaceAll("\n", `\n${" ".repeat(AREA_COLUMNS + 6)}`)}`);
}
