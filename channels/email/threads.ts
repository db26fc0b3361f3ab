import { createHash } from "node:crypto";
import type { Host, Place } from "../contract.ts";
import { recentIds } from "../recent.ts";

const REMEMBERED_THREADS = 500;
const MAX_REFERENCES = 20;
const OWN_ID = /^<\w+\.(?:([\da-f]{16})\.)?limpet@/;

export const digestOf = (text: string | Buffer): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** An answer's id names its thread, so that a reply finds it even if the client sends no References. */
export const ownMessageId = (key: string, thread: string | undefined, address: string): string =>
  `<${key}.${thread ? `${thread}.` : ""}limpet${address.slice(address.lastIndexOf("@"))}>`;

export const isOwn = (messageId: string): boolean => OWN_ID.test(messageId);

/** `chain` is a mail's ancestors, oldest first, and then its own id. */
export const threadOf = (chain: string[]): string =>
  chain.map((id) => OWN_ID.exec(id)?.[1]).findLast(Boolean) ?? digestOf(chain[0] ?? "");

/** What an answer needs in order to join a thread. */
interface Thread {
  subject: string;
  chain: string[];
}

/** The threads last written in. A mail in a forgotten one brings it back. */
export function storedThreads(state: Host["state"]) {
  const recent = recentIds(state, "threads", REMEMBERED_THREADS);
  const keyOf = ({ chat, thread }: Place): string => `thread:${thread}:${encodeURIComponent(chat.toLowerCase())}`;
  return {
    get: (place: Place): Partial<Thread> => JSON.parse(state.get(keyOf(place)) ?? "{}"),
    set(place: Place, { subject, chain }: Thread): void {
      // The first id names the thread, so a long chain loses its middle.
      const kept = chain.toSpliced(1, Math.max(0, chain.length - MAX_REFERENCES));
      state.set(keyOf(place), JSON.stringify({ subject, chain: kept }));
      for (const key of recent.add(keyOf(place))) state.set(key, undefined);
    },
  };
}
