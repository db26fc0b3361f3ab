import type { Host, Inbound } from "./contract.ts";

/** A platform offers a message again until it is taken, so one that cannot be read would block all that follow. */
export function unlessUnreadable(host: Host, parse: () => Inbound | undefined): Inbound | undefined {
  try {
    return parse();
  } catch (error) {
    host.warn(`Skipped a message that could not be read: ${error}`);
    return undefined;
  }
}
