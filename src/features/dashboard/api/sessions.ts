import * as z from "zod";
import { formatAddress } from "../../../../channels/address.ts";
import { parseAudience } from "../../../access/audiences.ts";
import { Conversation } from "../../../agent/conversation.ts";
import { UserError } from "../../../base/errors.ts";
import type { Logged } from "../../../store/entries.ts";
import type { Audience } from "../../../store/origin.ts";
import { HERE } from "../chat.ts";
import type { DashboardContext } from "../context.ts";
import { itemise } from "../itemise.ts";
import { say } from "../messages.ts";
import { audience, id, PAGE_ROWS, pageOf, procedure } from "./procedure.ts";

const WAIT_FOR_INDEX_MS = 2000;

/** A prompt and a model's reasoning are large, and are shown with the request that holds them. */
function slimmed(entry: Logged): Logged {
  if (entry.type === "prefix") return { ...entry, system: "", tools: [], briefed: {} };
  return entry.type === "assistant" ? { ...entry, native: undefined } : entry;
}

/** The owners first, then each guest or group that has a memory or a session. */
export function audiencesOf({ store, memory }: DashboardContext): Audience[] {
  const talking = store.db.all<{ audience: Audience }>("SELECT DISTINCT audience FROM sessions");
  return [...new Set([...memory.files.audiences(), ...talking.map(({ audience }) => audience)])];
}

export function sessionsApi(context: DashboardContext) {
  const { settings, store, models, history, search, people, gateway } = context;

  /** From the start, or from the question that led to what was said at `atMs`. */
  function transcript(sessionId: string, cursor?: number, atMs = 0) {
    const session = history.require(sessionId);
    const sql = "SELECT id FROM log WHERE sessionId = ? AND type = 'user' AND atMs <= ? ORDER BY id DESC LIMIT 1";
    const from = cursor ?? (atMs ? store.db.get<{ id: number }>(sql, session.id, atMs)?.id : 0);
    const rows = store.sessions.entries(session.id, from, undefined, PAGE_ROWS);
    // A full page leaves its last step to the next, so that calls come with their results.
    const lastStep = rows.length === PAGE_ROWS ? rows.findLastIndex(({ type }) => type === "assistant") : -1;
    const { items, next } =
      lastStep > 0 ? { items: rows.slice(0, lastStep), next: rows[lastStep]?.id } : pageOf(rows, ({ id }) => id + 1);
    return { items: items.map(slimmed), next, session: { ...session, chat: formatAddress(session.origin) } };
  }

  function step(sessionId: string, entryId: number) {
    const [entry] = store.sessions.entries(sessionId, entryId, entryId);
    if (entry?.type !== "assistant") throw new UserError(say.notAStep({ entryId }));
    const request = new Conversation(store.sessions, sessionId, entryId - 1).request();
    const price = entry.model === models.nameOf({}) ? settings.config.model.price : undefined;
    return { model: entry.model, usage: entry.usage, hasPrice: !!price, parts: itemise(request, entry, price) };
  }

  return {
    audiences: procedure({}, () => audiencesOf(context)),
    sessions: procedure(
      {
        kinds: z.array(z.string()).optional(),
        audience: z.string().transform(parseAudience).optional(),
        cursor: z.object({ updatedMs: z.number(), id: z.string() }).optional(),
      },
      ({ kinds, audience, cursor }) =>
        pageOf(
          history
            .list({ kinds, audience, before: cursor, limit: PAGE_ROWS })
            .map((each) => ({ ...each, chat: formatAddress(each.origin) })),
          ({ updatedMs, id }) => ({ updatedMs, id }),
        ),
    ),
    search: procedure({ text: z.string(), audience }, (query) =>
      search.find({
        ...query,
        timezone: people.readers.zoneAt(HERE),
        limit: PAGE_ROWS,
        signal: gateway.signal,
        indexTimeoutMs: WAIT_FOR_INDEX_MS,
      }),
    ),
    transcript: procedure(
      { session: z.string(), cursor: id.optional(), atMs: z.number().optional() },
      ({ session, cursor, atMs }) => transcript(session, cursor, atMs),
    ),
    step: procedure({ session: z.string(), id }, ({ session, id }) => step(session, id)),
  };
}
