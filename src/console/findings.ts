import { styleText } from "node:util";
import type { Finding } from "../../channels/contract.ts";
import { unlessAborted, withDeadline } from "../base/abort.ts";
import { formatDuration } from "../base/duration.ts";
import { UserError } from "../base/errors.ts";
import type { Text } from "../base/messages.ts";
import { explainFailure } from "../store/database.ts";
import { harmless } from "./output.ts";

const CHECK_WITHIN_MS = 30_000;

/** Limpet's errors give the cause in their first sentence, and then the fix. */
export function failure(error: unknown, usualFix: Text): Finding {
  const message = explainFailure(error).replace(/^the /, "The ");
  const [, text = message, fix = usualFix] = /^(.+?\.) ([A-Z].+)$/s.exec(message) ?? [];
  return { ok: false, text, fix };
}

/** Runs a check under a deadline. It never throws, and each failure has a fix. */
export async function attempt(
  usualFix: Text,
  check: (signal: AbortSignal) => Promise<Finding[]>,
  withinMs = CHECK_WITHIN_MS,
): Promise<Finding[]> {
  const overdue = (): Error => new UserError(`There was no answer within ${formatDuration(withinMs)}.`);
  const findings = await withDeadline(new AbortController().signal, withinMs, overdue, (signal) =>
    unlessAborted(check(signal), signal),
  ).catch((error: unknown) => [failure(error, usualFix)]);
  return findings.map((finding) => (finding.ok ? finding : { ...finding, fix: finding.fix ?? usualFix }));
}

export const allOk = (findings: Finding[]): boolean => findings.every(({ ok }) => ok);

const AREA_COLUMNS = 9;

export function printFinding(area: string, { ok, text, fix }: Finding): void {
  const mark = ok ? styleText("green", "ok  ") : styleText("red", "FAIL");
  const lines = harmless(fix ? `${text}\n${ok ? "Tip" : "Fix"}: ${fix}` : String(text));
  console.log(`${mark} ${area.padEnd(AREA_COLUMNS)} ${lines.replaceAll("\n", `\n${" ".repeat(AREA_COLUMNS + 6)}`)}`);
}
