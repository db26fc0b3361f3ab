import { ChannelError } from "../contract.ts";
import type { Cursors, Mark } from "../socket/cursors.ts";
import type { Api } from "./api.ts";
import { type SlackMessage, threadOf } from "./parse.ts";

const PAGE_SIZE = 100;

/** A `ts` is seconds with six decimals, which a number cannot hold exactly. */
function positionOf(ts: string): bigint {
  const [seconds, fraction = ""] = ts.split(".");
  return BigInt(seconds + fraction.padEnd(6, "0"));
}

const tsAt = (position: bigint): string => String(position).replace(/\d{6}$/, ".$&");
const streamOf = (chat: string, thread?: string): string => (thread ? `${chat}:${thread}` : chat);
const oldestFirst = (a: SlackMessage, b: SlackMessage) => Number(positionOf(a.ts) - positionOf(b.ts));

export const positionAt = (timeMs: number): bigint => BigInt(timeMs) * 1000n;

export const markOf = (chat: string, message: SlackMessage): Mark => ({
  stream: streamOf(chat, threadOf(message)),
  position: positionOf(message.ts),
});

type Page = { messages?: unknown[]; response_metadata?: { next_cursor?: string } };

async function readPages(read: (cursor?: string) => Promise<Page>, wanted = (_: SlackMessage) => true) {
  const all: SlackMessage[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await read(cursor);
    const messages = (page.messages ?? []) as SlackMessage[];
    all.push(...messages);
    cursor = page.response_metadata?.next_cursor;
    if (!cursor || !messages.every(wanted)) return all.sort(oldestFirst);
  }
}

/**
 * What a chat holds past its cursors: first its own messages, then each thread's. The history has no replies, but its
 * latest page says which threads have new ones. `joined` are threads to look into in any case.
 */
export async function* readMissed(api: Api, chat: string, joined: string[], cursors: Cursors, signal: AbortSignal) {
  const isNew = (ts: string, thread?: string) => positionOf(ts) > cursors.of(streamOf(chat, thread));
  const common = { channel: chat, limit: PAGE_SIZE };
  const history = await readPages(
    (cursor) => api(signal, (web) => web.conversations.history({ ...common, cursor })),
    ({ ts }) => isNew(ts),
  );
  const threads = new Set(joined);
  for (const message of history) {
    const { ts, latest_reply } = message;
    const sharedFrom = threadOf(message);
    if (sharedFrom && isNew(ts, sharedFrom)) threads.add(sharedFrom);
    if (latest_reply) threads[isNew(latest_reply, ts) ? "add" : "delete"](ts);
  }
  yield* history.filter((message) => !threadOf(message) && isNew(message.ts));

  for (const ts of threads) {
    const oldest = tsAt(cursors.of(streamOf(chat, ts)));
    const replies = await readPages((cursor) =>
      api(signal, (web) => web.conversations.replies({ ...common, ts, oldest, cursor })),
    ).catch((error) => (error instanceof ChannelError && error.failure === "permanent" ? [] : Promise.reject(error)));
    yield* replies.filter((reply) => reply.ts !== ts && isNew(reply.ts, ts));
  }
}

/** The channels and group chats that the bot is in. */
export async function listChats(api: Api, signal: AbortSignal): Promise<string[]> {
  const chats: string[] = [];
  const query = { types: "public_channel,private_channel,mpim", exclude_archived: true, limit: 200 };
  let cursor: string | undefined;
  do {
    const page = await api(signal, (web) => web.users.conversations({ ...query, cursor }));
    if (!page.channels) throw new ChannelError("permanent", "Slack listed no channels.");
    chats.push(...page.channels.flatMap(({ id }) => id ?? []));
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return chats;
}
