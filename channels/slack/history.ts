import { ChannelError, isRefusal } from "../contract.ts";
import { ifRefused } from "../http.ts";
import { retrying } from "../retry.ts";
import type { Cursors, Mark } from "../socket/cursors.ts";
import type { Api } from "./api.ts";
import type { HeldThreads } from "./held-threads.ts";
import { say } from "./messages.ts";
import { type SlackMessage, threadOf } from "./parse.ts";

const PAGE_SIZE = 200;
const MAX_OLD_MESSAGES = 1_000;
const MAX_THREADS_ASKED_BLINDLY = 20;
/** Nothing was said to the bot in what is deleted, or in a chat that it has left. */
const GONE = ["thread_not_found", "channel_not_found", "not_in_channel"];

/** A `ts` is seconds with six decimals, which a number cannot hold exactly. */
function positionOf(ts: string): bigint {
  const [seconds, fraction = ""] = ts.split(".");
  return BigInt(seconds + fraction.padEnd(6, "0").slice(0, 6));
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

async function readPages(read: (cursor?: string) => Promise<Page>, wantsMore = (_: SlackMessage[]) => true) {
  const all: SlackMessage[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await read(cursor);
    all.push(...((page.messages ?? []) as SlackMessage[]));
    cursor = page.response_metadata?.next_cursor;
    if (!cursor || !wantsMore(all)) return all.sort(oldestFirst);
  }
}

/**
 * What a chat holds past its cursors: first its own messages, then each thread's. The history has no replies, but says
 * which threads have new ones, so it is read back to the threads that were `joined` (the latest last). Asking each
 * of those would soon meet the rate limit. A page that fails is asked for again, and none of those before it.
 * `onRefused` hears of each history that Slack withholds.
 */
export async function* readMissed(
  api: Api,
  chat: string,
  joined: string[],
  cursors: Cursors,
  held: HeldThreads,
  onRefused: (refusal: ChannelError) => void,
  signal: AbortSignal,
) {
  const unread = ifRefused((refusal): undefined => {
    if (!isRefusal(refusal, ...GONE)) onRefused(refusal);
  });
  const isNew = (ts: string, thread?: string) => positionOf(ts) > cursors.of(streamOf(chat, thread));
  const common = { channel: chat, limit: PAGE_SIZE };
  const history = await readPages(
    (cursor) => retrying(signal, () => api(signal, (web) => web.conversations.history({ ...common, cursor }))),
    (newestFirst) => {
      const reached = newestFirst.at(-1)?.ts ?? "0";
      const joinedEarlier = joined.some((ts) => positionOf(ts) < positionOf(reached));
      return isNew(reached) || (joinedEarlier && newestFirst.length < MAX_OLD_MESSAGES);
    },
  ).catch(unread);
  if (!history) return;
  const dated = new Set(history.filter(({ latest_reply }) => latest_reply).map(({ ts }) => ts));
  const threads = new Set(joined.filter((ts) => !dated.has(ts)).slice(-MAX_THREADS_ASKED_BLINDLY));
  for (const message of history) {
    const { ts, latest_reply } = message;
    const sharedFrom = threadOf(message);
    if (sharedFrom && isNew(ts, sharedFrom)) threads.add(sharedFrom);
    if (latest_reply && isNew(latest_reply, ts)) threads.add(ts);
  }
  yield* history.filter((message) => !threadOf(message) && isNew(message.ts));

  try {
    for (const ts of threads) {
      const oldest = tsAt(cursors.of(streamOf(chat, ts)));
      const read = (cursor?: string) =>
        api(signal, (web) => web.conversations.replies({ ...common, ts, oldest, cursor }));
      const replies = await readPages((cursor) =>
        retrying(
          signal,
          () => read(cursor),
          (...wait) => held.pause(threads, ...wait),
        ),
      ).catch(unread);
      yield* replies?.filter((reply) => reply.ts !== ts && isNew(reply.ts, ts)) ?? [];
      threads.delete(ts);
      held.release(ts);
    }
  } finally {
    for (const ts of threads) held.release(ts);
  }
}

/** The channels and group chats that the bot is in. */
export async function listChats(api: Api, signal: AbortSignal): Promise<{ id: string; name?: string }[]> {
  const chats: { id: string; name?: string }[] = [];
  const query = { types: "public_channel,private_channel,mpim", exclude_archived: true, limit: PAGE_SIZE };
  let cursor: string | undefined;
  do {
    const page = await retrying(signal, () => api(signal, (web) => web.users.conversations({ ...query, cursor })));
    if (!page.channels) throw new ChannelError("permanent", say.noChannels());
    chats.push(...page.channels.flatMap(({ id, name }) => (id ? { id, name } : [])));
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return chats;
}
