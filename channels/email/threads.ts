import { createHash } from "node:crypto";

const OWN_ID = /^<\w+\.(?:([\da-f]{16})\.)?limpet@/;

export const digestOf = (text: string | Buffer): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** An answer's id names its thread, so that a reply finds it even if the client sends no References. */
export const ownMessageId = (key: string, thread: string | undefined, address: string): string =>
  `<${key}.${thread ? `${thread}.` : ""}limpet${address.slice(address.lastIndexOf("@"))}>`;

export const isOwn = (messageId: string): boolean => OWN_ID.test(messageId);

/** `chain` is a mail's ancestors, oldest first, and then its own id. */
export const threadOf = (chain: string[]): string =>
  chain.map((id) => OWN_ID.exec(id)?.[1]).findLast(Boolean) ?? digestOf(chain[0] ?? "");
