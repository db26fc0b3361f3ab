import type { BotCommand, Update } from "grammy/types";
import { InputFile } from "grammy/web";
import { DAY_MS } from "../../src/base/duration.ts";
import { firstChars } from "../content.ts";
import { type Channel, ChannelError, type Command, type Host, type Outgoing, type Place } from "../contract.ts";
import { unlessUnreadable } from "../findings.ts";
import { ifRefused, requestFile, uploadMs } from "../http.ts";
import { renderChunks } from "../markdown/index.ts";
import { holdConnection } from "../socket/connection.ts";
import { watchGaps } from "../socket/gaps.ts";
import { connector, ignoring, Refusal } from "./api.ts";
import { check } from "./check.ts";
import { telegramHtml } from "./format.ts";
import { say } from "./messages.ts";
import { createParser } from "./parse.ts";
import { poll } from "./poll.ts";

const UPDATES_KEPT_MS = DAY_MS;
const UPLOAD_SECONDS = 120;
const MAX_UPLOAD_BYTES = 50 * 2 ** 20;
const MAX_MENU_COMMANDS = 100;
/** Telegram refuses a menu of about 7.8 kB, though it documents no such limit. */
const MAX_MENU_BYTES = 7500;
const GENERAL_TOPIC = "1";

const isGroup = ({ chat }: Place): boolean => !/^\d/.test(chat);
const messageIdOf = (id: string): number => Number.parseInt(id, 10);
const topicOf = ({ thread }: Place) => ({
  message_thread_id: thread && thread !== GENERAL_TOPIC ? Number(thread) : undefined,
});

/** Side by side, more than three have their labels cut. */
const inRows = <Key>(keys: Key[]): Key[][] => (keys.length > 3 ? keys.map((key) => [key]) : [keys]);

const contentOf = ({ chunk, asPlain, buttons }: Outgoing) => ({
  text: asPlain ? chunk.plain : chunk.markup,
  parse_mode: asPlain ? undefined : ("HTML" as const),
  // A preview makes Telegram fetch a URL that the model wrote.
  link_preview_options: { is_disabled: true },
  reply_markup: buttons?.length
    ? { inline_keyboard: inRows(buttons.map(({ label, command }) => ({ text: label, callback_data: command }))) }
    : undefined,
});

/** The menu takes no hyphens, which skills have in their names. Descriptions are cut until it fits. */
function menuOf(commands: Command[], descriptionChars = 256): BotCommand[] {
  const menu = commands
    .map(({ name, description }) => ({
      command: name.replaceAll("-", "_"),
      description: firstChars(description.trim() || name, descriptionChars),
    }))
    .filter(({ command }) => /^[a-z0-9_]{1,32}$/.test(command))
    .slice(0, MAX_MENU_COMMANDS);
  const fits = Buffer.byteLength(JSON.stringify(menu)) <= MAX_MENU_BYTES;
  return fits ? menu : menuOf(commands, Math.floor(descriptionChars * 0.8));
}

export function openTelegram({ token, api_url }: { token: string; api_url?: string }, host: Host): Channel {
  const root = api_url ?? "https://api.telegram.org";
  const api = connector(token, root);
  // Each bot numbers a direct chat's messages from 1, so a new bot's would pass for repeats of the old one's.
  const botId = /^\d+(?=:)/.exec(token)?.[0] ?? "";
  const idOf = (messageId: number) => `${messageId}@${botId}`;

  /** Sends to a chat, following it if the group has become a supergroup. */
  async function post(place: Place, send: (chat_id: string) => Promise<{ message_id: number }>): Promise<string> {
    const sent = await send(place.chat).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.movedTo)) throw error;
      host.chatMoved(place.chat, String(error.movedTo));
      return send(String(error.movedTo));
    });
    return idOf(sent.message_id);
  }

  async function receive(signal: AbortSignal): Promise<void> {
    const { id, username = "" } = await api(signal).getMe();
    const parse = createParser({ id, username, idOf });
    const store = (update: Update) => {
      const { message, callback_query: press } = update;
      if (message?.migrate_to_chat_id) host.chatMoved(String(message.chat.id), String(message.migrate_to_chat_id));
      const inbound = unlessUnreadable(host, () => parse(update));
      if (inbound) host.receive(inbound);
      // A stranger could add the bot to a group of any name.
      if (message?.chat.title && host.knows(String(message.from?.id)) && !message.migrate_to_chat_id)
        host.chatNamed(String(message.chat.id), message.chat.title);
      // This only stops the button's spinner, and is refused for an old press.
      if (press)
        api(signal)
          .answerCallbackQuery(press.id)
          .catch((error) => host.log.debug(error.message));
    };
    // Only a poll that is answered shows that Limpet listens.
    let isWatching = false;
    const connected = () => {
      host.connected();
      if (!isWatching) watchGaps(host, signal, { keptMs: UPDATES_KEPT_MS });
      isWatching = true;
    };
    await poll(api, { ...host, connected }, store, signal);
  }

  return {
    listen: (signal) => holdConnection(signal, (connection) => receive(connection.signal)),
    render: (markdown) => renderChunks(markdown, telegramHtml),
    check: (signal) => check(api(signal)),
    gapMs: (place) => (isGroup(place) ? 3000 : 1000),
    // A 429 does not say which limit was met, so the answer gets one try as a new message.
    editLimit: { per: "chat" },

    send(place, message, signal) {
      // In a direct chat it is plain what an answer belongs to.
      const message_id = isGroup(place) && messageIdOf(message.replyTo ?? "");
      const reply_parameters = message_id ? { message_id, allow_sending_without_reply: true } : undefined;
      const rest = { ...topicOf(place), ...contentOf(message), reply_parameters };
      return post(place, (chat_id) => api(signal).raw.sendMessage({ chat_id, ...rest }));
    },

    async edit({ chat }, id, message, signal) {
      const change = { chat_id: chat, message_id: messageIdOf(id), ...contentOf(message) };
      await api(signal)
        .raw.editMessageText(change)
        .catch(ignoring(/not modified/));
    },

    async remove({ chat }, id, signal) {
      await api(signal)
        .deleteMessage(chat, messageIdOf(id))
        .catch(ignoring(/to delete not found/));
    },

    async sendFile(place, { name, kind, data }, signal) {
      if (data.length > MAX_UPLOAD_BYTES) throw new ChannelError("permanent", say.tooLargeToSend({ name }));
      // grammY writes the name into a header without quoting it.
      const file = () => new InputFile(data, name.replace(/[\p{Cc};"\\]/gu, "_"));
      const upload = (method: "sendPhoto" | "sendVoice" | "sendDocument") =>
        post(place, (chat) =>
          api(signal, UPLOAD_SECONDS + uploadMs(data.length) / 1000)[method](chat, file(), topicOf(place)),
        );
      if (kind === "file") return upload("sendDocument");
      // Photos have limits of size and shape, and people can bar voice notes. A document always goes.
      return upload(kind === "image" ? "sendPhoto" : "sendVoice").catch((error: unknown) => {
        if (error instanceof Refusal && error.status === 400) return upload("sendDocument");
        throw error;
      });
    },

    async download({ ref, name }, signal) {
      const { file_path } = await api(signal)
        .getFile(ref)
        .catch((error: ChannelError) => {
          if (!(error instanceof Refusal && /too big/.test(error.description))) throw error;
          throw new ChannelError("permanent", say.tooLargeToDownload({ name }));
        });
      return (await requestFile("Telegram", `${root}/file/bot${token}/${file_path}`, signal)).body;
    },

    async linkThatSends(code, signal) {
      return `https://t.me/${(await api(signal).getMe()).username}?start=${code}`;
    },

    async showTyping(place, _replyTo, signal) {
      await api(signal).sendChatAction(place.chat, "typing", topicOf(place));
    },

    async setCommands(commands, signal, others = []) {
      await api(signal).setMyCommands(menuOf(commands));
      const own = new Map(others.flatMap((menu) => menu.readers.map((id) => [id, menuOf(menu.commands)])));
      const earlier = host.state.get("menus")?.split(" ") ?? [];
      for (const id of new Set([...earlier, ...own.keys()])) {
        const [menu, scope] = [own.get(id), { type: "chat", chat_id: id } as const];
        const change = menu ? api(signal).setMyCommands(menu, { scope }) : api(signal).deleteMyCommands({ scope });
        // Someone who has only written in a group has no chat with the bot.
        await change.catch(ifRefused(() => undefined));
      }
      host.state.set("menus", [...own.keys()].join(" ") || undefined);
    },
  };
}
