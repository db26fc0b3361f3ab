import { randomUUID } from "node:crypto";
import { mimeOf } from "../content.ts";
import { type Channel, ChannelError, type Finding, type Host, type Outgoing, type Place } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { MatrixApi, type MatrixSettings, NO_MENTIONS, path } from "./api.ts";
import { renderMatrix } from "./format.ts";
import { say } from "./messages.ts";
import { quoteOf } from "./parse.ts";
import { Rooms } from "./rooms.ts";
import { Sync } from "./sync.ts";

const TYPING_MS = 10_000;
const FILE_TYPES = {
  file: { msgtype: "m.file" },
  image: { msgtype: "m.image" },
  voice: { msgtype: "m.audio", "org.matrix.msc3245.voice": {} },
};

/** Apps do not ring for a notice. */
const textOf = ({ kind, chunk, asPlain }: Outgoing): object => ({
  msgtype: kind === "progress" ? "m.notice" : "m.text",
  body: chunk.plain,
  ...(!asPlain && { format: "org.matrix.custom.html", formatted_body: chunk.markup }),
  ...NO_MENTIONS,
});

function relationTo({ thread }: Place, replyTo?: string): object | undefined {
  if (!thread) return replyTo ? { "m.in_reply_to": { event_id: replyTo } } : undefined;
  return {
    rel_type: "m.thread",
    event_id: thread,
    is_falling_back: true,
    "m.in_reply_to": { event_id: replyTo ?? thread },
  };
}

export function openMatrix(settings: MatrixSettings, host: Host): Channel {
  const api = new MatrixApi(settings);
  const rooms = new Rooms(api, host);

  /** Under a new transaction each time, since a text may return to what it was. */
  async function replace(room: string, id: string, message: Outgoing, signal: AbortSignal): Promise<void> {
    const edit = { "m.new_content": textOf(message), "m.relates_to": { rel_type: "m.replace", event_id: id } };
    await api.send(room, randomUUID(), { msgtype: "m.text", body: `* ${message.chunk.plain}`, ...edit }, signal);
  }

  async function setTyping({ chat }: Place, typing: boolean, signal: AbortSignal): Promise<void> {
    const route = path`rooms/${chat}/typing/${await api.me(signal)}`;
    await api.call("PUT", route, { typing, ...(typing && { timeout: TYPING_MS }) }, signal);
  }

  async function check(signal: AbortSignal): Promise<Finding[]> {
    const id = await api.me(signal);
    if (host.knows(id)) return [{ ok: false, text: say.ownAccount({ id }), fix: say.ownAccountFix() }];
    return [{ ok: true, text: say.bot({ id }) }];
  }

  return {
    listen: (signal) =>
      rooms
        .whileFollowing(() => new Sync(api, rooms, host, signal).run())
        .catch((error: unknown) => {
          if (!signal.aborted) throw error;
        }),
    render: renderMatrix,
    check: (signal) => check(signal).catch((error) => failedCheck(error, say.homeserverFix())),
    // Synapse allows ten events at once and then one in five seconds, and previews slow down as a turn goes on.
    gapMs: () => 1500,
    directChat: (person, signal) => rooms.directWith(person, signal),

    async send(place, message, signal) {
      const { chat } = place;
      const { key, slot = key, replyTo, chunk } = message;
      await rooms.requireSameReaders(chat, signal);
      const relation = relationTo(place, rooms.isDirect(chat) ? undefined : replyTo);
      const content = { ...textOf(message), "m.relates_to": relation };
      const id = await api.send(chat, slot, content, signal);
      // The slot may hold a preview whose receipt was lost, or one that was deleted.
      const shown = await api.event(chat, id, signal);
      if (shown?.unsigned?.redacted_because) return api.send(chat, `${key}-again`, content, signal);
      if (shown && shown.content.body !== chunk.plain) await replace(chat, id, message, signal);
      return id;
    },

    async edit({ chat }, id, message, signal) {
      await rooms.requireSameReaders(chat, signal);
      // The server would take the edit, and no app would show it.
      if ((await api.event(chat, id, signal))?.unsigned?.redacted_because)
        throw new ChannelError("permanent", say.deleted());
      await replace(chat, id, message, signal);
    },

    async remove({ chat }, id, signal) {
      await api.call("PUT", path`rooms/${chat}/redact/${id}/${randomUUID()}`, {}, signal);
    },

    async sendFile(place, { name, kind, data, key }, signal) {
      await rooms.requireSameReaders(place.chat, signal);
      const info = { mimetype: await mimeOf(name), size: data.length };
      const url = await api.upload(name, new Blob([data as Buffer<ArrayBuffer>], { type: info.mimetype }), signal);
      const content = { ...FILE_TYPES[kind], body: name, filename: name, url, info, "m.relates_to": relationTo(place) };
      return api.send(place.chat, key, content, signal);
    },

    download: ({ ref }, signal) => api.download(ref, signal),

    async threadStart({ chat, thread }, signal) {
      const root = thread && (await api.event(chat, thread, signal));
      return root ? quoteOf(root, await rooms.get(chat, signal)) : undefined;
    },

    showTyping: (place, _id, signal) => setTyping(place, true, signal),
    hideTyping: (place, _id, signal) => setTyping(place, false, signal),
  };
}
