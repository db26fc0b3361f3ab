import type { Place } from "./contract.ts";

export interface Address extends Place {
  channel: string;
}

// Ids on some platforms hold a colon, which separates the parts of an address.
const protect = (part: string): string => part.replaceAll(":", "%3A");

export function formatAddress({ channel, chat, thread }: Address): string {
  return [channel, chat, ...(thread ? [thread] : [])].map(protect).join(":");
}

/** Splits `channel:chat[:thread]`, without judging whether such a place exists. */
export function parseAddress(text: string): Address {
  const [channel = "", chat = "", thread] = text.split(":").map((part) => part.replaceAll("%3A", ":"));
  return thread ? { channel, chat, thread } : { channel, chat };
}
