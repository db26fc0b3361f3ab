// How a view gets its data and keeps it fresh.
import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../../base/errors.ts";
import { call, type Input, type Name, type Output } from "./api.ts";
import { Shared } from "./shared.ts";

export const toast = new Shared<{ text: string; isError?: boolean } | undefined>(undefined);
const changes = new Shared(undefined);

/** For whenever something may have changed: every view loads again. */
export const refresh = (): void => changes.set(undefined);

/** Does what a button stands for, and shows the text that it resolves to, or its error. Resolves to whether it worked. */
export async function act(work: Promise<unknown>, done?: string): Promise<boolean> {
  try {
    const result = await work;
    if (done || typeof result === "string") toast.set({ text: done ?? String(result) });
    return true;
  } catch (error) {
    const isCancelled = error instanceof DOMException && error.name === "AbortError";
    if (!isCancelled) toast.set({ text: messageOf(error), isError: true });
    return false;
  } finally {
    refresh();
  }
}

export interface Query<Data> {
  data?: Data;
  error?: string;
}

/** One load runs at a time, so an older answer never replaces a newer one. A new `key` drops what was loaded. */
function useLoaded<Data>(key: string, load: () => Promise<Data>, everyMs?: number): Query<Data> {
  const [state, setState] = useState<Query<Data> & { key: string }>({ key });
  useEffect(() => {
    let [isLive, isLoading, isStale] = [true, false, false];
    async function run(): Promise<void> {
      isStale = true;
      if (isLoading) return;
      for (isLoading = true; isStale && isLive; ) {
        isStale = false;
        const loaded = await load().then(
          (data) => ({ data, error: undefined }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        if (isLive) setState((old) => ({ ...(old.key === key && old), ...loaded, key }));
      }
      isLoading = false;
    }
    void run();
    const timer = everyMs && setInterval(() => document.hidden || run(), everyMs);
    const stop = changes.listen(run);
    return () => {
      isLive = false;
      clearInterval(timer);
      stop();
    };
  }, [key]);
  return state.key === key ? state : {};
}

export function useQuery<Called extends Name>(
  name: Called,
  input: Input<Called>,
  everyMs?: number,
): Query<Output<Called>> {
  return useLoaded(JSON.stringify([name, input]), () => call(name, input), everyMs);
}

type Paged = "chat" | "sessions" | "transcript" | "journey" | "archive" | "skills" | "jobs" | "runs" | "tasks" | "file";

export interface Pages<Page> extends Query<[Page, ...Page[]]> {
  /** Absent after the last page. */
  more?(): void;
}

/** Loading again follows the cursors from the first page, so that rows which arrive meanwhile leave no gap. */
export function usePages<Called extends Paged>(
  name: Called,
  input: Input<Called>,
  everyMs?: number,
): Pages<Output<Called>> {
  const key = JSON.stringify([name, input]);
  const wanted = useMemo(() => ({ count: 1 }), [key]);
  const nextOf = (pages?: unknown[]): unknown => (pages?.at(-1) as { next?: unknown } | undefined)?.next;
  async function load() {
    const pages: [Output<Called>, ...Output<Called>[]] = [await call(name, input)];
    while (pages.length < wanted.count && nextOf(pages))
      pages.push(await call(name, { ...input, cursor: nextOf(pages) }));
    return pages;
  }
  const query = useLoaded(key, load, everyMs);
  const more = (): void => {
    wanted.count = (query.data?.length ?? 0) + 1;
    refresh();
  };
  return { ...query, more: nextOf(query.data) ? more : undefined };
}
