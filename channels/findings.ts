import { textOf } from "../src/base/errors.ts";
import { type Message, type Text, withFix } from "../src/base/messages.ts";
import type { ChannelError, Finding, Host } from "./contract.ts";
import { say } from "./messages.ts";

/** A platform's refusal of a request, in its own words. */
export const refusedBy = (
  platform: string,
  reason: string | undefined,
  code: string | number,
  fix?: Message,
): Message => withFix(say.refused({ platform, reason: reason ?? say.noReason(), code }), fix);

/** A fatal error has a fix of its own. Any other gets `usualFix`. */
export function failedCheck(error: ChannelError, usualFix: Text): Finding[] {
  const [text, fix] = (error.failure === "fatal" && error.text.halves) || [textOf(error), usualFix];
  return [{ ok: false, text, fix }];
}

export const networkFix = (channel: string): Message => say.networkFix({ channel });

/** A platform offers a message again until it is taken, so one that cannot be read would block all that follow. */
export function unlessUnreadable<Parsed>(host: Host, parse: () => Parsed): Parsed | undefined {
  try {
    return parse();
  } catch (error) {
    host.warn(say.unreadable({ cause: String(error) }));
    return undefined;
  }
}
