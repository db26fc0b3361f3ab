import type { Text } from "../src/base/messages.ts";
import type { ChannelError, Finding } from "./contract.ts";

/** A fatal error gives its cause in its first sentence, and then its fix. Any other gets `usualFix`. */
export function failedCheck({ failure, message }: ChannelError, usualFix: Text): Finding[] {
  const [, text = message, fix = usualFix] = (failure === "fatal" && /^(.+?\.) (.+)$/.exec(message)) || [];
  return [{ ok: false, text, fix }];
}

export const networkFix = (channel: string): string =>
  `Check the network, and channels.${channel}.api_url if it is set.`;
