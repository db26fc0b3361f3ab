// One video, from its order to the file in the chat.
import { getStreamAsBuffer } from "get-stream";
import type { App } from "../../app/feature.ts";
import { pause, withDeadline } from "../../base/abort.ts";
import { rootCause, textOf, UserError } from "../../base/errors.ts";
import { backoffMs } from "../../base/retry.ts";
import type { Settings } from "../../config/settings.ts";
import { type Endpoint, endpointAt, providerOf } from "../../models/endpoint.ts";
import { explain, silence } from "../../models/faults.ts";
import { ProviderError } from "../../models/http.ts";
import { query } from "../../models/query.ts";
import type { Ending, Task, TaskKind } from "../tasks/task.ts";
import type { Tasks } from "../tasks/tasks.ts";
import { say } from "./messages.ts";
import { VIDEO_PROVIDERS } from "./settings.ts";
import { type Brief, STUDIOS, type Studio } from "./studios.ts";

const POLL_MS = { first: 500, longest: 15_000 };
const ANSWER_MS = 60_000;
const DOWNLOAD_MS = 10 * 60_000;
const DOWNLOAD_TRIES = 3;
const MOST_BYTES = 100 * 2 ** 20;

export interface Order extends Brief {
  model: string;
  usd: number;
  /** From just before the order is sent, unless the provider says that it made nothing. */
  mayBeCharged?: boolean;
  orderId?: string;
}

export function studioOf(settings: Settings): { studio: Studio; endpoint: Endpoint } {
  const { video, model } = settings.config;
  const provider = video.provider ?? VIDEO_PROVIDERS.find((each) => each === providerOf(model)) ?? "qwen";
  const { usd_per_second: _, ...connection } = video;
  const entry = { ...connection, provider, model: video.model ?? STUDIOS[provider].model };
  return { studio: STUDIOS[provider], endpoint: { ...endpointAt(settings, entry, "video"), api: "chat" } };
}

export function videoKind({ settings, agent, outbox }: App, { table }: Tasks): TaskKind<Order> {
  /** Fetched, and about to be sent together with the end of their task. */
  const files = new Map<number, Buffer>();

  /** It is never tried again: the provider has no way to tell a second order from a repeated one. */
  async function place({ id, state, attempts }: Task<Order>, signal: AbortSignal): Promise<string | undefined> {
    if (attempts > 0 || state.mayBeCharged) return undefined;
    const { studio, endpoint } = studioOf(settings);
    table.save(id, { ...state, mayBeCharged: true });
    try {
      const overdue = () => silence(endpoint, ANSWER_MS);
      const orderId = await withDeadline(signal, ANSWER_MS, overdue, (limited) =>
        studio.order(endpoint, state, limited),
      );
      table.save(id, { ...state, mayBeCharged: true, orderId });
      return orderId;
    } catch (error) {
      const isRefused = error instanceof ProviderError && (error.status ?? 500) < 500;
      if (!isRefused && !wasNeverSent(error)) return undefined;
      table.save(id, state);
      throw explain(error, endpoint, settings.secrets.mask);
    }
  }

  /** What is paid for is waited for through any failure to ask, until the task's deadline. */
  async function outcomeOf(orderId: string, signal: AbortSignal) {
    for (let polls = 0; ; polls++) {
      await pause(backoffMs(polls, POLL_MS.first, POLL_MS.longest), signal);
      signal.throwIfAborted();
      const { studio, endpoint } = studioOf(settings);
      const ask = (limited: AbortSignal) => studio.progress(endpoint, orderId, limited);
      const progress = await query(settings, endpoint, signal, ask, ANSWER_MS).catch(() => undefined);
      if (progress?.url || progress?.failure) return progress;
    }
  }

  return {
    name: "video",
    label: say.label,
    resumes: true,
    async run(task, { signal }): Promise<Ending> {
      const orderId = task.state.orderId ?? (await place(task, signal));
      if (!orderId) return { status: "cut-off", how: say.unconfirmed() };
      const { url, failure = "" } = await outcomeOf(orderId, signal);
      if (!url) {
        table.save(task.id, { ...task.state, orderId, mayBeCharged: false });
        return { status: "failed", how: say.notMade({ reason: failure }) };
      }
      try {
        files.set(task.id, await download(settings, url, signal));
        return { status: "done", how: say.sent(), output: url };
      } catch (error) {
        return { status: "failed", how: say.notFetched({ reason: textOf(rootCause(error)) }), output: url };
      }
    },
    onEnd({ id, status, origin, start, state }) {
      const data = files.get(id);
      // An end that the disk refuses is tried again, and needs the file then.
      queueMicrotask(() => table.get(id)?.status === "running" || files.delete(id));
      if (data && status === "done") {
        const file = { name: `video-${id}.mp4`, kind: "file" as const, data };
        outbox.post({ to: origin, kind: "message", markdown: "", files: [file], sessionId: start.sessionId });
      }
      if (!state.mayBeCharged) return;
      const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, usd: state.usd };
      agent.budget.record({ origin, job: start.job }, state.model, usage);
      table.charge(id, { tokens: 0, usd: state.usd });
    },
  };
}

const wasNeverSent = (error: unknown): boolean =>
  ["connect", "getaddrinfo"].includes((rootCause(error) as NodeJS.ErrnoException | undefined)?.syscall ?? "");

/** Without the key, and only from the provider's own hosts. */
async function download(settings: Settings, address: string, signal: AbortSignal): Promise<Buffer> {
  const { studio, endpoint } = studioOf(settings);
  const { origin, protocol, hostname } = new URL(address);
  const isOwn =
    origin === new URL(endpoint.baseUrl).origin || (protocol === "https:" && studio.fileHosts.test(hostname));
  if (!isOwn) throw new UserError(say.otherHost());
  const get = async (limited: AbortSignal): Promise<Buffer> => {
    const { ok, status, body } = await fetch(address, { redirect: "manual", signal: limited });
    if (ok && body) return getStreamAsBuffer(body, { maxBuffer: MOST_BYTES });
    await body?.cancel();
    throw new Error(`HTTP ${status}`);
  };
  for (let tries = 1; ; tries++) {
    try {
      return await withDeadline(signal, DOWNLOAD_MS, () => silence(endpoint, DOWNLOAD_MS), get);
    } catch (error) {
      if (tries === DOWNLOAD_TRIES || signal.aborted) throw error;
      await pause(backoffMs(tries, POLL_MS.first, POLL_MS.longest), signal);
    }
  }
}
