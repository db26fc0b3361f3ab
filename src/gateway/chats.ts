import { formatAddress } from "../../channels/address.ts";
import { Conversation } from "../agent/conversation.ts";
import { clip } from "../agent/room.ts";
import { toMs } from "../base/duration.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Session } from "../store/sessions.ts";
import type { Core } from "./core.ts";

const CARRIED_MESSAGES = 6;
const CARRIED_TOKENS_EACH = 100;
const PREFERENCES = ["model", "effort", "voice"] as const;

type Preference = (typeof PREFERENCES)[number];

/** Which session, model and persona a chat has. */
export class Chats {
  constructor(private readonly core: Core) {}

  /** The session for a lane's next message: the current one, unless that is stale or for another audience. */
  open({ lane, origin }: InboxItem): string {
    const { store, settings, extensions } = this.core;
    const last = store.sessions.get(store.lanes.get(lane).sessionId);
    const isUsable = last && last.endedMs === null && last.audience === origin.audience;
    const rolloverMs = toMs(settings.config.sessions.rollover_after) || Number.POSITIVE_INFINITY;
    if (isUsable && (origin.thread || Date.now() - last.updatedMs < rolloverMs)) return last.id;

    const sessionId = store.db.withoutSync(() => {
      this.end(lane, isUsable ? "rollover" : "audience");
      const id = store.sessions.create("chat", origin);
      store.lanes.setSession(lane, id);
      if (isUsable) this.carryOver(last, id);
      return id;
    });
    void extensions.fireHook("session_start", { sessionId, channel: origin.channel, chat: origin.chat, kind: "chat" });
    return sessionId;
  }

  /** Puts a lane in a session that began elsewhere, on that session's model, so that its prefix stays as it is. */
  adopt(item: InboxItem, { id }: Session): void {
    const { store, models } = this.core;
    if (store.lanes.get(item.lane).sessionId !== id) this.end(item.lane, "continue");
    store.sessions.reopen(id);
    store.lanes.setSession(item.lane, id);
    const model = new Conversation(store.sessions, id).prefix?.model;
    if (model && model !== models.nameOf({ model: this.modelOf(item) }))
      this.choose(item, "model", model === models.nameOf({}) ? undefined : model);
  }

  /** The session itself ends when its last lane leaves it. */
  end(lane: string, reason: string): void {
    const { store, events, extensions } = this.core;
    const session = store.sessions.get(store.lanes.get(lane).sessionId);
    store.lanes.setSession(lane, null);
    if (!session || session.endedMs !== null || store.lanes.isInUse(session.id)) return;
    store.sessions.end(session.id);
    const { channel, chat } = session.origin;
    setImmediate(() => {
      events.emit("sessionEnded", session.id);
      void extensions.fireHook("session_end", { sessionId: session.id, channel, chat, reason });
    });
  }

  /** What a command chose here, or in the surrounding chat. */
  chosen({ origin, message }: InboxItem, what: Preference): string | undefined {
    const { state } = this.core.store;
    const around = { channel: origin.channel, chat: message.parentChat ?? origin.chat };
    return state.get(`${what} ${formatAddress(origin)}`) ?? state.get(`${what} ${formatAddress(around)}`);
  }

  choose({ origin }: InboxItem, what: Preference, value: string | undefined): void {
    this.core.store.state.set(`${what} ${formatAddress(origin)}`, value);
  }

  /** What `/model` chose, else what the settings give this chat. */
  modelOf(item: InboxItem): string | undefined {
    return this.chosen(item, "model") ?? this.core.people.chatSettings(item.origin.channel, item.message).model;
  }

  /** `from` and `to` are addresses of whole chats. */
  moveChoices(from: string, to: string): void {
    const { state } = this.core.store;
    for (const what of PREFERENCES) {
      state.set(`${what} ${to}`, state.get(`${what} ${to}`) ?? state.get(`${what} ${from}`));
      state.set(`${what} ${from}`, undefined);
    }
  }

  private carryOver(from: Session, to: string): void {
    const { sessions } = this.core.store;
    const lines = new Conversation(sessions, from.id).spoken.flatMap((entry) => {
      if (entry.type === "user") return [`User: ${entry.said}`];
      return entry.type === "assistant" && entry.calls.length === 0 ? [`Assistant: ${entry.text}`] : [];
    });
    if (lines.length === 0) return;
    const last = lines.slice(-CARRIED_MESSAGES).map((line) => clip(line, CARRIED_TOKENS_EACH));
    sessions.append(to, {
      type: "compaction",
      summary: `The previous session ended with:\n${last.join("\n")}`,
      keepFrom: 0,
    });
    if (from.outside) sessions.passSources(from.id, to);
  }
}
