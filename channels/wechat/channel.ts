import { pause } from "../../src/base/abort.ts";
import { sha256 } from "../../src/base/files.ts";
import { type Channel, ChannelError, type Finding, type Host } from "../contract.ts";
import { failedCheck, networkFix, unlessUnreadable } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { backslashed, commonMark } from "../markdown/commonmark.ts";
import { type Dialect, plainDialect, renderChunks } from "../markdown/index.ts";
import { holdConnection } from "../socket/connection.ts";
import { Api } from "./api.ts";
import { download, upload } from "./files.ts";
import { say } from "./messages.ts";
import { FROM_BOT, type Id, ITEM, type Item, type Message, parseMessage } from "./parse.ts";
import { Ration } from "./ration.ts";

const FILE_BYTES_AT_MOST = 100 * 2 ** 20;
/** For servers that answer an empty poll at once. */
const EMPTY_POLL_GAP_MS = 200;
const FINISHED = 2;
const TYPING = { on: 1, off: 2 };

// WeChat takes 4,000 characters, and the last message that it allows gets a line more.
const markdown = commonMark(3850, backslashed);
/** The app shows neither italic Chinese nor the two smallest headings. */
const dialect: Dialect = {
  ...markdown,
  italic: plainDialect.italic,
  heading: (inner, level) => markdown.heading(inner, Math.min(level, 4)),
};
export const renderWeChat: Channel["render"] = (text) => renderChunks(text, dialect);

export function openWeChat(settings: { token: string; cdn_url: string; api_url?: string }, host: Host): Channel {
  const api = new Api(settings.api_url, settings.token);
  // A cursor or an allowance means nothing to another login.
  const login = sha256(settings.token).slice(0, 8);
  const state: Host["state"] = {
    get: (key) => host.state.get(`${login} ${key}`),
    set: (key, value) => host.state.set(`${login} ${key}`, value),
  };
  const ration = new Ration(host, state);
  const typingTickets = new Map<string, string | undefined>();

  function take(message: Message): void {
    const inbound = unlessUnreadable(host, () => parseMessage(message));
    if (!inbound) return;
    const { id, chat } = inbound;
    host.receive(inbound);
    if (!host.knows(chat)) return;
    typingTickets.delete(chat);
    ration.renew(chat, id, message.context_token);
  }

  /** Shows at once that the token works, which a poll would do only after half a minute. */
  const announce = (signal: AbortSignal) => api.call("msg/notifystart", {}, signal);

  /** The cursor acknowledges, so it moves only after all before it is stored. */
  async function poll(signal: AbortSignal): Promise<void> {
    await announce(signal).then(
      host.connected,
      ifRefused(() => undefined),
    );
    while (!signal.aborted) {
      const cursor = state.get("cursor") ?? "";
      const { msgs, get_updates_buf: next } = await api.call<{ msgs: Message[]; get_updates_buf: string }>(
        "getupdates",
        { get_updates_buf: cursor },
        signal,
      );
      host.connected();
      for (const message of msgs ?? []) take(message);
      if (next && next !== cursor) state.set("cursor", next);
      if (!msgs?.length) await pause(EMPTY_POLL_GAP_MS, signal);
    }
  }

  async function post(to: string, key: string, item: Item, token: string | undefined, signal: AbortSignal) {
    const msg = {
      from_user_id: "",
      to_user_id: to,
      client_id: `limpet-${key}`,
      message_type: FROM_BOT,
      message_state: FINISHED,
      item_list: [item],
      context_token: token,
    };
    const { message_id } = await api.call<{ message_id: Id }>("sendmessage", { msg }, signal);
    return String(message_id ?? msg.client_id);
  }

  async function setTyping(ilink_user_id: string, status: number, signal: AbortSignal): Promise<void> {
    if (!typingTickets.has(ilink_user_id)) {
      const request = { ilink_user_id, context_token: ration.of(ilink_user_id)?.token };
      const config = await api.call<{ typing_ticket: string }>("getconfig", request, signal);
      typingTickets.set(ilink_user_id, config.typing_ticket);
    }
    const typing_ticket = typingTickets.get(ilink_user_id);
    if (typing_ticket) await api.call("sendtyping", { ilink_user_id, typing_ticket, status }, signal);
  }

  async function check(signal: AbortSignal): Promise<Finding[]> {
    await announce(signal);
    const held = host.deliveries.held().map((chat) => ({ ok: false, text: say.heldCount(chat), fix: say.heldFix() }));
    return [{ ok: true, text: say.loggedIn() }, ...held];
  }

  return {
    listen: (signal) => holdConnection(signal, (connection) => poll(connection.signal)),
    render: renderWeChat,
    check: (signal) => check(signal).catch((error) => failedCheck(error, networkFix("wechat"))),
    gapMs: () => 1000,
    isRationed: true,
    quotesById: true,

    async send({ chat }, { kind, chunk, key }, signal) {
      return ration.spend(chat, kind, (token, isLast) => {
        // All text is read as Markdown, so there is no plain form.
        const text = chunk.markup + (isLast ? `\n\n${host.wordsFor(chat, say.writeForMore())}` : "");
        return post(chat, key, { type: ITEM.text, text_item: { text } }, token, signal);
      });
    },

    async sendFile({ chat }, file, signal) {
      if (file.data.length > FILE_BYTES_AT_MOST)
        throw new ChannelError("permanent", say.fileTooLarge({ name: file.name }));
      return ration.spend(chat, undefined, async (token) =>
        post(chat, file.key, await upload(api, settings.cdn_url, chat, file, signal), token, signal),
      );
    },

    download: ({ ref }, signal) => download(settings.cdn_url, ref, signal),
    showTyping: ({ chat }, _replyTo, signal) => setTyping(chat, TYPING.on, signal),
    hideTyping: ({ chat }, _replyTo, signal) => setTyping(chat, TYPING.off, signal),
  };
}
