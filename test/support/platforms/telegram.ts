import { sendJson, serve } from "../http.ts";

const BOT = { id: 4242, is_bot: true, first_name: "Limpet", username: "limpet_test_bot" };
const TOKEN = `${BOT.id}:AAH-local_test_token_0123456789abcdef`;
const GROUP = "-1001234500";
const TAGS = /^(b|strong|i|em|u|ins|s|strike|del|code|pre|a|blockquote|tg-spoiler)$/;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };

class Refused extends Error {
  constructor(
    readonly status,
    description,
    readonly parameters = undefined,
  ) {
    super(description);
  }
}
/** A refusal that only a mistake in the client can cause. */
class Malformed extends Refused {
  constructor(reason) {
    super(400, `Bad Request: ${reason}`);
  }
}

/** What a reader sees of a message's text. Throws where Telegram refuses it or would drop its formatting. */
export function readTelegramText(source, parseMode = undefined) {
  // Only Hermes Agent, in the benchmark, sends this. Its markup is not checked.
  if (parseMode === "MarkdownV2") return readTelegramText(source.replace(/\\(.)/gs, "$1"));
  if (parseMode && parseMode !== "HTML") throw new Malformed("unsupported parse_mode");
  if (!source.isWellFormed()) throw new Malformed("text must be encoded in UTF-8");
  const text = parseMode ? parseHtml(source) : source;
  if (!text.trim()) throw new Malformed("message text is empty");
  if (text.length > 4096 || Buffer.byteLength(source) > 32_768) throw new Malformed("message is too long");
  return text;
}

function parseHtml(html) {
  const fail = (why) => {
    throw new Malformed(`can't parse entities: ${why}`);
  };
  const open = [];
  let count = 0;
  const text = html.replace(
    /<(\/?)([\w-]+)((?: [\w-]+="[^"<>]*")*)>|&\w+;|[<>&]/g,
    (match, closing, tag, attributes) => {
      if (!tag) return ENTITIES[match] ?? fail(`unescaped ${match}`);
      if (!TAGS.test(tag)) fail(`Unsupported start tag "${tag}"`);
      if (closing) return open.pop() === tag ? "" : fail(`Unmatched end tag "${tag}"`);
      const isLanguage = tag === "code" && open.at(-1) === "pre";
      if (open.includes(tag) || open.includes("code") || (open.includes("pre") && !isLanguage)) fail(`nested ${tag}`);
      if (tag === "a" && !/^ href="(https?:\/\/|mailto:)[^"]+"$/i.test(attributes)) fail(`bad link${attributes}`);
      if (!isLanguage && ++count > 100) fail("too many entities");
      open.push(tag);
      return "";
    },
  );
  return open.length > 0 ? fail(`Can't find end tag corresponding to start tag "${open[0]}"`) : text;
}

function readForm(body, boundary) {
  const fields = {};
  for (const part of body.toString("latin1").split(`--${boundary}`).slice(1, -1)) {
    const headEnd = part.indexOf("\r\n\r\n");
    const head = Buffer.from(part.slice(0, headEnd), "latin1").toString();
    const data = Buffer.from(part.slice(headEnd + 4, -2), "latin1");
    const name = /filename=([^;\r]*)/.exec(head)?.[1];
    fields[/name="([^"]*)"/.exec(head)[1]] = name ? { name, data } : data.toString();
  }
  return fields;
}

/** python-telegram-bot sends a URL-encoded form, in which every field that is not text is JSON. */
function readPayload(body, type = "") {
  const boundary = /boundary=(.+)/.exec(type)?.[1];
  if (boundary) return readForm(body, boundary);
  if (!type.includes("urlencoded")) return JSON.parse(body.toString() || "{}");
  const isJson = (name, value) => !["text", "caption"].includes(name) && /^([[{].*|-?[\d.]+|true|false)$/s.test(value);
  const fields = [...new URLSearchParams(body.toString())];
  return Object.fromEntries(fields.map(([name, value]) => [name, isJson(name, value) ? JSON.parse(value) : value]));
}

/** Message ids appear as the channel names them. */
const idOf = (messageId) => `${messageId}@${BOT.id}`;
const userOf = ({ id, name, language }, is_bot = false) => ({
  id: Number(id),
  is_bot,
  first_name: name,
  language_code: language,
});
const chatOf = (id) => ({
  id: Number(id),
  ...(id.startsWith("-") ? { type: "supergroup", title: "Book Club" } : { type: "private" }),
});
const now = () => Math.floor(Date.now() / 1000);

/** See README.md. `longPoll: false` answers empty polls at once, as some other Bot API servers do. */
export async function startTelegram({ privacyMode = false, longPoll = true } = {}) {
  const [messages, refused, calls, sent] = [[], [], [], []];
  const [stored, files, topics, moved, broken] = [new Map(), new Map(), new Set(), new Map(), new Map()];
  let [queue, faults, lastId, lastUpdateId, lastPersonId] = [[], [], 10, 99, 1000];
  let [waiting, lastPollMs, webhook, stalled] = [undefined, 0, "", false];

  const addPerson = (name) => ({ id: String(++lastPersonId), name });
  const [owner, guest, stranger] = ["Ann", "Gus", "Sid"].map(addPerson);

  function push(content) {
    const update = { update_id: ++lastUpdateId, ...content };
    sent.push(update);
    queue.push(update);
    waiting?.wake();
    return update;
  }

  function store(chat, thread, from, content) {
    const topic = thread && { message_thread_id: Number(thread), is_topic_message: true };
    const message = { message_id: ++lastId, date: now(), chat: chatOf(chat), from, ...topic, ...content };
    stored.set(idOf(message.message_id), message);
    return message;
  }

  function mediaOf({ name, mime = "application/octet-stream", data }) {
    const file = { file_id: `file${files.size}`, file_unique_id: `u${files.size}`, file_size: data.length };
    files.set(file.file_id, Buffer.from(data));
    const thumbnail = { file_id: "thumbnail", file_unique_id: "t", width: 90, height: 60 };
    if (mime.startsWith("image/")) return { photo: [thumbnail, { ...file, width: 1280, height: 853 }] };
    if (mime.startsWith("audio/")) return { voice: { ...file, duration: 2, mime_type: mime } };
    return { document: { ...file, file_name: name, mime_type: mime } };
  }

  /** `extra` is merged into the message as Telegram sends it. */
  function say({ text = "", from = owner, chat = from.id, thread, mention, replyTo, files = [], bot, extra } = {}) {
    const written = mention ? `@${BOT.username} ${text}`.trim() : text;
    const entities = [...written.matchAll(/^\/[\w@]+|(?<!\w)@\w+/g)].map(({ 0: word, index: offset }) => ({
      type: word[0] === "/" ? "bot_command" : "mention",
      offset,
      length: word.length,
    }));
    const words = (key, entitiesKey) => written && { [key]: written, ...(entities[0] && { [entitiesKey]: entities }) };
    const album = files.length > 1 && { media_group_id: `album${lastId}` };
    const parts = files.map((file, i) => ({
      ...mediaOf(file),
      ...album,
      ...(!i && words("caption", "caption_entities")),
    }));
    const parent = stored.get(replyTo?.id ?? replyTo ?? idOf(thread));
    const chain = parent && !thread && chat === GROUP && { message_thread_id: parent.message_id };
    const [first] = (parts.length > 0 ? parts : [words("text", "entities")]).map((part) => {
      const message = store(chat, thread, userOf(from, bot), { ...part, ...chain, reply_to_message: parent, ...extra });
      const hidden = privacyMode && chat === GROUP && !written.startsWith("/") && parent?.from !== BOT;
      if (!hidden) push({ message });
      return message;
    });
    return { id: idOf(first.message_id), chat, thread };
  }

  function checkPlace({ chat_id, message_thread_id }) {
    const [chat, thread] = [String(chat_id), message_thread_id?.toString()];
    const fault = faults.find((fault) => fault.left > 0 && (fault.chat ?? chat) === chat);
    if (fault) {
      fault.left--;
      const { status, retryAfter } = fault;
      const reasons = {
        400: "Bad Request: can't parse entities: Unsupported start tag",
        401: "Unauthorized",
        403: "Forbidden: bot was blocked by the user",
        429: `Too Many Requests: retry after ${retryAfter}`,
      };
      const description = fault.description ?? reasons[status] ?? "Internal Server Error";
      throw new Refused(status, description, status === 429 ? { retry_after: retryAfter } : undefined);
    }
    if (moved.has(chat)) {
      const parameters = { migrate_to_chat_id: Number(moved.get(chat)) };
      throw new Refused(400, "Bad Request: group chat was upgraded to a supergroup chat", parameters);
    }
    if (!/^-?\d+$/.test(chat)) throw new Refused(400, "Bad Request: chat not found");
    if (thread && !topics.has(thread)) throw new Malformed("message thread not found");
    return { chat, thread };
  }

  function contentOf(raw) {
    const keys = raw.reply_markup?.inline_keyboard.flat() ?? [];
    if (keys.some((key) => !key.callback_data || Buffer.byteLength(key.callback_data) > 64))
      throw new Malformed("BUTTON_DATA_INVALID");
    return { text: readTelegramText(raw.text ?? "", raw.parse_mode), raw, buttons: keys.map((key) => key.text) };
  }

  function post(raw, content) {
    const { chat, thread } = checkPlace(raw);
    const parent = raw.reply_parameters && stored.get(idOf(raw.reply_parameters.message_id));
    const replyTo = String(parent?.chat.id) === chat ? idOf(parent.message_id) : undefined;
    if (raw.reply_parameters && !replyTo && !raw.reply_parameters.allow_sending_without_reply)
      throw new Malformed("message to be replied not found");
    const message = store(chat, thread, BOT, { text: content.text });
    messages.push({ id: idOf(message.message_id), chat, thread, replyTo, edits: 0, deleted: false, ...content });
    return message;
  }

  const upload = (field, maxBytes) => (raw) => {
    const file = raw[raw[field]?.replace("attach://", "")];
    if (!file?.data.length) throw new Refused(400, "Bad Request: file must be non-empty");
    if (file.data.length > maxBytes) throw new Refused(400, `Bad Request: file is too big for a ${field}`);
    return post(raw, { text: raw.caption ?? "", raw, buttons: [], file: { ...file, kind: field } });
  };

  function find({ chat_id, message_id }, verb) {
    const message = messages.find((m) => m.id === idOf(message_id) && m.chat === String(chat_id) && !m.deleted);
    if (!message) throw new Refused(400, `Bad Request: message to ${verb} not found`);
    return message;
  }

  async function getUpdates({ offset = 0, timeout = 0, limit = 100 }, response) {
    if (webhook) throw new Refused(409, "Conflict: can't use getUpdates method while webhook is active");
    waiting?.fail(new Refused(409, "Conflict: terminated by other getUpdates request"));
    queue = queue.filter((update) => update.update_id >= offset || update.again);
    if (stalled || (queue.length === 0 && timeout > 0 && longPoll)) {
      let [timer, mine] = [];
      await new Promise((wake, fail) => {
        mine = waiting = { wake: () => stalled || wake(), fail };
        timer = setTimeout(mine.wake, timeout * 1000).unref();
        response.on("close", wake);
      }).finally(() => {
        clearTimeout(timer);
        if (waiting === mine) waiting = undefined;
      });
    }
    if (response.destroyed) return [];
    lastPollMs = Date.now();
    queue = queue.map(({ again, ...update }) => update);
    return queue.slice(0, limit);
  }

  const methods = {
    getUpdates,
    getMe: () => ({ ...BOT, can_join_groups: true, can_read_all_group_messages: !privacyMode }),
    deleteWebhook({ drop_pending_updates }) {
      if (drop_pending_updates) queue = [];
      webhook = "";
    },
    sendMessage: (raw) => post(raw, contentOf(raw)),
    sendPhoto: upload("photo", 10 * 2 ** 20),
    sendVoice: upload("voice", 50 * 2 ** 20),
    sendDocument: upload("document", 50 * 2 ** 20),
    editMessageText(raw) {
      checkPlace(raw);
      const [message, content] = [find(raw, "edit"), contentOf(raw)];
      const shown = ({ text, parse_mode, reply_markup }) => JSON.stringify([text, parse_mode, reply_markup]);
      if (shown(raw) === shown(message.raw)) throw new Refused(400, "Bad Request: message is not modified");
      Object.assign(message, content, { edits: message.edits + 1 });
      return Object.assign(stored.get(message.id), { text: content.text });
    },
    deleteMessage(raw) {
      find(raw, "delete").deleted = true;
    },
    sendChatAction: () => true,
    answerCallbackQuery: () => true,
    setMyCommands({ commands, scope }) {
      const valid = ({ command, description }) => /^[a-z0-9_]{1,32}$/.test(command) && /^.{1,256}$/su.test(description);
      if (commands.length > 100 || !commands.every(valid)) throw new Malformed("BOT_COMMAND_INVALID");
      if (Buffer.byteLength(JSON.stringify(commands)) > 7800) throw new Malformed("BOT_COMMANDS_TOO_MUCH");
      if (scope) platform.menus[scope.chat_id] = commands;
      else platform.commands = commands;
    },
    deleteMyCommands({ scope }) {
      delete platform.menus[scope.chat_id];
    },
    getFile({ file_id }) {
      if (!files.has(file_id)) throw new Refused(400, "Bad Request: invalid file_id");
      if (files.get(file_id).length > 20 * 2 ** 20) throw new Refused(400, "Bad Request: file is too big");
      return { file_id, file_unique_id: file_id, file_path: `documents/${file_id}` };
    },
  };

  const { url, server, close } = await serve(async ({ request, response, body, url }) => {
    const file = files.get(url.pathname.replace(`/file/bot${TOKEN}/documents/`, ""));
    if (file) return response.end(file);
    const [, token, method] = /^\/bot(\d+:[^/]+)\/(\w+)$/.exec(url.pathname) ?? [];
    try {
      if (token && token !== TOKEN) throw new Refused(401, "Unauthorized");
      if (!methods[method]) throw new Refused(404, "Not Found");
      const payload = readPayload(body, request.headers["content-type"]);
      calls.push({ method, payload });
      if (broken.has(method)) throw broken.get(method);
      sendJson(response, { ok: true, result: (await methods[method](payload, response)) ?? true });
    } catch (error) {
      const { status = 400, message: description, parameters } = error;
      if (error instanceof Malformed || !(error instanceof Refused)) refused.push(`${method}: ${description}`);
      sendJson(response, { ok: false, error_code: status, description, parameters }, status);
    }
  });

  const platform = {
    name: "telegram",
    settings: { token: "${TELEGRAM_BOT_TOKEN}", api_url: url, owners: [owner.id], guests: [guest.id] },
    env: { TELEGRAM_BOT_TOKEN: TOKEN },
    ...{ owner, guest, stranger, addPerson, say, messages, refused, close },
    directChat: (person) => person.id,
    group: GROUP,
    startThread() {
      const { message_id } = store(GROUP, lastId + 1, userOf(owner), { forum_topic_created: { name: "Topic" } });
      topics.add(String(message_id));
      return { chat: GROUP, thread: String(message_id) };
    },
    press({ id, raw }, label, from = owner) {
      const { callback_data: data } = raw.reply_markup.inline_keyboard.flat().find((key) => key.text === label);
      push({ callback_query: { id: `${++lastId}77`, from: userOf(from), message: stored.get(id), data } });
    },
    isConnected: () => waiting !== undefined || (!longPoll && Date.now() - lastPollMs < 1000),
    failSends(count, { retryAfter, status = retryAfter ? 429 : 500, chat, description } = {}) {
      faults = count > 0 ? [...faults, { left: count, status, retryAfter: retryAfter ?? 1, chat, description }] : [];
    },
    dropConnections: () => server.closeAllConnections(),
    /** Offers the update once more, whatever the offset says. */
    redeliver(id) {
      queue.unshift({ ...sent.find((update) => idOf(update.message?.message_id) === id), again: true });
      waiting?.wake();
    },

    // Telegram's own.
    bot: BOT,
    /** Every accepted request, as `{ method, payload }`. */
    calls,
    commands: [],
    menus: {},
    /** Offers any update. */
    push,
    /** How many updates the bot has not confirmed. */
    unconfirmed: () => queue.length,
    edit(id, text) {
      stored.set(id, { ...stored.get(id), text, entities: undefined });
      platform.react(id);
    },
    /** A reaction comes as an edit in which nothing has changed, or only `fields` that its sender did not write. */
    react: (id, fields = {}) => push({ edited_message: { ...stored.get(id), ...fields, edit_date: now() } }),
    /** A group becomes a supergroup. */
    migrate(from, to, { announce = true } = {}) {
      moved.set(from, to);
      if (announce) push({ message: store(from, undefined, userOf(owner), { migrate_to_chat_id: Number(to) }) });
    },
    setWebhook(address) {
      webhook = address;
    },
    /** Polls get no answer, while everything else works. */
    stallPolls(on = true) {
      stalled = on;
    },
    breakMethod: (method, status = 404, description = "Not Found") =>
      broken.set(method, new Refused(status, description)),
  };
  return platform;
}
