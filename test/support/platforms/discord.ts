import { WebSocketServer } from "ws";
import { sendJson, serve } from "../http.ts";
import { readDiscordMarkdown } from "./discord-markdown.ts";

const TOKEN = "MTAwMDAwMDAwMDAwMDAwMDAx.local.discord-token-for-tests";
const MESSAGE_CONTENT_INTENT = 1 << 15;
const VOICE_MESSAGE = 1 << 13;
const MAX_FILE_BYTES = 10 * 2 ** 20;
const [TEXT, DIRECT, GROUP_DM, THREAD] = [0, 1, 3, 11];
const VIEW_CHANNEL = "1024";
const READ_MESSAGE_HISTORY = 1 << 16;

class Refusal extends Error {
  constructor(
    readonly status,
    readonly code,
    message,
    readonly retryAfter = undefined,
  ) {
    super(message);
  }
}

/** Discord's REST API and gateway, with one server that holds one text channel. */
export async function startDiscord() {
  let lastId = 0n;
  function nextId() {
    const now = BigInt(Date.now() - 1_420_070_400_000) << 22n;
    lastId = (now > lastId ? now : lastId) + 1n;
    return String(lastId);
  }

  const [guildId, botRole] = [nextId(), nextId()];
  const bot = { id: nextId(), username: "Limpet", discriminator: "0", bot: true };
  const userOf = ({ id, name }) => ({ id, username: name.toLowerCase(), global_name: name, discriminator: "0" });
  const channels = new Map();
  const history = new Map();
  const sessions = new Map();
  const interactions = new Map();
  const nonces = new Map();
  const files = new Map();
  const faults = [];
  const [messages, refused, requests] = [[], [], []];
  let signature = 0;

  function addChannel(fields) {
    const channel = { id: nextId(), last_message_id: null, ...fields };
    channels.set(channel.id, channel);
    return channel;
  }

  function addPerson(name) {
    const person = { id: nextId(), name };
    addChannel({ type: DIRECT, recipients: [userOf(person)] });
    return person;
  }

  const directChat = ({ id }) => [...channels.values()].find((channel) => channel.recipients?.[0].id === id)?.id;
  const group = addChannel({ type: TEXT, guild_id: guildId, name: "general", permission_overwrites: [] }).id;
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);
  const placeOf = (chat) => ({ chat, thread: channels.get(chat).type === THREAD ? chat : undefined });

  // The gateway

  function emit(session, t, d) {
    const hidden = !(session.intents & MESSAGE_CONTENT_INTENT) && d.guild_id && d.mentions?.every((u) => !u.bot);
    const event = JSON.stringify({ op: 0, s: session.log.length + 1, t, d: hidden ? { ...d, content: "" } : d });
    session.log.push(event);
    session.socket?.send(event);
  }

  function dispatch(type, data) {
    for (const session of sessions.values()) emit(session, type, data);
  }

  function identify(socket, { token, intents }) {
    if (token !== TOKEN) return socket.close(4004);
    if (intents & MESSAGE_CONTENT_INTENT && !platform.contentIntent) return socket.close(4014);
    platform.logins++;
    // Sessions that nobody holds would otherwise pile up over many restarts.
    for (const [id, session] of sessions) if (!session.socket) sessions.delete(id);
    const [session_id, session] = [nextId(), { socket, intents, log: [] }];
    sessions.set(session_id, session);
    const guilds = [{ id: guildId, unavailable: true }];
    const application = { id: bot.id, flags: 0 };
    emit(session, "READY", { v: 10, user: bot, guilds, session_id, resume_gateway_url: socketUrl, application });
    const all = [...channels.values()];
    const permissions = String(Number(VIEW_CHANNEL) | (platform.historyPermission ? READ_MESSAGE_HISTORY : 0));
    emit(session, "GUILD_CREATE", {
      id: guildId,
      name: "Home",
      unavailable: false,
      roles: [
        { id: guildId, name: "@everyone", permissions: "0" },
        { id: botRole, name: "Limpet", permissions, managed: true, tags: { bot_id: bot.id } },
      ],
      members: [{ user: bot, roles: [botRole] }],
      channels: all.filter(({ type }) => type === TEXT),
      threads: all.filter(({ thread_metadata }) => thread_metadata?.archived === false),
    });
  }

  function resume(socket, { token, session_id, seq }) {
    const session = token === TOKEN && sessions.get(session_id);
    if (!session) return socket.send(JSON.stringify({ op: 9, d: false }));
    session.socket = socket;
    for (const event of session.log.slice(seq)) socket.send(event);
    emit(session, "RESUMED", {});
  }

  function accept(socket) {
    socket.on("error", () => {});
    socket.on("close", (code) => {
      for (const [id, session] of sessions) {
        if (session.socket !== socket) continue;
        session.socket = undefined;
        if (code === 1000) sessions.delete(id);
      }
    });
    socket.on("message", (data) => {
      const { op, d } = JSON.parse(data);
      if (op === 1) socket.send(JSON.stringify({ op: 11 }));
      if (op === 2) identify(socket, d);
      if (op === 6) resume(socket, d);
    });
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 41_250 } }));
  }

  // Messages

  const signed = ({ id, filename }) => `${url}/attachments/${id}/${encodeURIComponent(filename)}?hm=${signature}`;
  const fetched = (message) => ({
    ...message,
    attachments: message.attachments.map((file) => ({ ...file, url: signed(file) })),
  });
  const live = (message) => ({ ...fetched(message), guild_id: channels.get(message.channel_id).guild_id });

  function post(chat, author, fields) {
    const blank = { type: 0, content: "", mentions: [], mention_roles: [], attachments: [], embeds: [], flags: 0 };
    const times = { timestamp: new Date().toISOString(), edited_timestamp: null };
    const message = { id: nextId(), channel_id: chat, author, ...blank, ...times, ...fields };
    history.set(message.id, message);
    channels.get(chat).last_message_id = message.id;
    dispatch("MESSAGE_CREATE", live(message));
    return message;
  }

  function malformed(why, code = 50035) {
    refused.push(why);
    return new Refusal(400, code, why);
  }

  /** What a reader sees of a payload. */
  function view(body, file = undefined) {
    const { content = "", components = [], allowed_mentions: allowed } = body;
    const buttons = components.flatMap((row) => row.components);
    if (!content.trim() && !file) throw malformed("Cannot send an empty message", 50006);
    if (content.length > 2000) throw malformed("content must be 2000 or fewer in length");
    if (String(body.nonce ?? "").length > 25) throw malformed("nonce must be 25 or fewer in length");
    if (components.some((row) => row.components.length < 1 || row.components.length > 5))
      throw malformed("a row holds 1 to 5 buttons");
    if (buttons.some(({ label, custom_id }) => label.length > 80 || custom_id.length > 100))
      throw malformed("a button's label or custom_id is too long");
    if (new Set(buttons.map(({ custom_id }) => custom_id)).size < buttons.length)
      throw malformed("custom_id is repeated");
    if (allowed?.parse?.length !== 0) platform.pings.push(...(content.match(/@everyone|@here|<@[!&]?\d+>/g) ?? []));
    return { text: readDiscordMarkdown(content), raw: body, buttons: buttons.map(({ label }) => label) };
  }

  function create(chat, body, file = undefined) {
    const seen = view(body, file);
    if (body.enforce_nonce && nonces.has(body.nonce)) return nonces.get(body.nonce);
    if (file?.data.length > MAX_FILE_BYTES) throw new Refusal(413, 40005, "Request entity too large");
    const { message_id, fail_if_not_exists = true } = body.message_reference ?? {};
    if (message_id && !/^\d+$/.test(message_id)) throw malformed("message_id is not a snowflake");
    if (message_id && !platform.historyPermission) throw new Refusal(400, 160002, "Cannot reply without history");
    const replyTo = history.get(message_id)?.channel_id === chat ? message_id : undefined;
    if (message_id && !replyTo && fail_if_not_exists) throw malformed("Unknown message in message_reference");
    const message = post(chat, bot, { content: body.content ?? "" });
    if (body.nonce) nonces.set(body.nonce, message);
    messages.push({ id: message.id, ...placeOf(chat), ...seen, replyTo, edits: 0, deleted: false, file });
    return message;
  }

  function sent(id) {
    const message = messages.find((message) => message.id === id && !message.deleted);
    if (!message) throw new Refusal(404, 10008, "Unknown Message");
    return message;
  }

  function update(id, body) {
    const message = sent(id);
    Object.assign(message, view({ components: message.raw.components, ...body }), { edits: message.edits + 1 });
    return Object.assign(history.get(id), { content: body.content });
  }

  // The REST API

  function readMessage({ chat, id }) {
    if (history.get(id)?.channel_id !== chat) throw new Refusal(404, 10008, "Unknown Message");
    return fetched(history.get(id));
  }

  function readHistory({ chat, query }) {
    if (channels.get(chat).permission_overwrites?.length) throw malformed("Missing Access", 50001);
    const limit = Number(query.get("limit") ?? 50);
    if (limit > 100) throw malformed("limit must be 100 or less");
    const after = BigInt(query.get("after") ?? 0);
    const later = [...history.values()].filter(({ id, channel_id }) => channel_id === chat && BigInt(id) > after);
    return platform.historyPermission ? later.slice(0, limit).reverse().map(fetched) : [];
  }

  function setCommands({ body }) {
    const isValid = ({ name, description }) => /^[a-z0-9_-]{1,32}$/.test(name) && /^.{1,100}$/su.test(description);
    if (body.length > 100 || !body.every(isValid) || new Set(body.map(({ name }) => name)).size < body.length)
      throw malformed("invalid application commands");
    platform.commands = body;
    return body;
  }

  function acknowledge({ id, body }) {
    const interaction = interactions.get(id);
    if (!interaction) throw new Refusal(404, 10062, "Unknown interaction");
    if (interaction.response) throw new Refusal(400, 40060, "Interaction has already been acknowledged");
    Object.assign(interaction, { response: body.type, data: body.data });
  }

  function fillPlaceholder({ id, body }) {
    const interaction = interactions.get(id);
    if (interaction?.response !== 5) throw new Refusal(404, 10015, "Unknown Webhook");
    if (interaction.answer) return update(interaction.answer, body);
    interaction.answer = create(interaction.chat, body).id;
    return history.get(interaction.answer);
  }

  function openDirectChat({ body }) {
    const chat = directChat({ id: body.recipient_id });
    if (!chat) throw new Refusal(400, 50033, "Invalid Recipient(s)");
    return channels.get(chat);
  }

  const routes = {
    "GET /gateway/bot": () => ({
      url: socketUrl,
      shards: 1,
      session_start_limit: {
        total: 1000,
        remaining: 1000 - platform.logins,
        reset_after: 86_400_000,
        max_concurrency: 1,
      },
    }),
    "GET /applications/@me": () => ({ id: bot.id, name: "Limpet", flags: platform.contentIntent ? 1 << 19 : 0 }),
    "PUT /applications/\\d+/commands": setCommands,
    "GET /users/@me/guilds": () => [{ id: guildId, name: "Home" }],
    "POST /users/@me/channels": openDirectChat,
    "GET /channels/(?<chat>\\w+)": ({ chat }) => channels.get(chat),
    "POST /channels/(?<chat>\\w+)/typing": ({ chat }) => void platform.typing.push(chat),
    "GET /channels/(?<chat>\\w+)/messages": readHistory,
    "POST /channels/(?<chat>\\w+)/messages": ({ chat, body, file }) => create(chat, body, file),
    "GET /channels/(?<chat>\\w+)/messages/(?<id>\\d+)": readMessage,
    "PATCH /channels/(?<chat>\\w+)/messages/(?<id>\\d+)": ({ id, body }) => update(id, body),
    "DELETE /channels/(?<chat>\\w+)/messages/(?<id>\\d+)": ({ id }) => {
      sent(id).deleted = history.delete(id);
    },
    "POST /interactions/(?<id>\\d+)/token-\\k<id>/callback": acknowledge,
    "PATCH /webhooks/\\d+/token-(?<id>\\d+)/messages/@original": fillPlaceholder,
  };

  async function parseBody(request, bytes) {
    const type = request.headers["content-type"] ?? "";
    if (!type.startsWith("multipart/")) return { body: bytes.length > 0 ? JSON.parse(bytes) : undefined };
    const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
    const upload = form.get("files[0]");
    const file = { name: upload.name, data: Buffer.from(await upload.arrayBuffer()) };
    return { body: JSON.parse(form.get("payload_json")), file };
  }

  function failIfAsked(call, chat) {
    const fault = faults.find((fault) => fault.count > 0 && fault.calls.test(call) && (fault.chat ?? chat) === chat);
    if (!fault) return;
    fault.count--;
    const { retryAfter, status = retryAfter ? 429 : 500, code } = fault;
    if (code) throw new Refusal(400, code, "Refused");
    if (status === 429) throw new Refusal(429, 0, "You are being rate limited.", retryAfter ?? 1);
    throw status === 403 ? new Refusal(403, 50013, "Missing Permissions") : new Refusal(status, 0, `${status}: Failed`);
  }

  async function answer(request, bytes, { pathname, searchParams: query }) {
    const call = `${request.method} ${decodeURIComponent(pathname).replace(/^\/api\/v10/, "")}`;
    requests.push(call);
    if (!/ \/(interactions|webhooks)\//.test(call) && request.headers.authorization !== `Bot ${TOKEN}`)
      throw new Refusal(401, 0, "401: Unauthorized");
    for (const [pattern, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(call);
      if (!match) continue;
      const { chat, id } = match.groups ?? {};
      if (chat && !channels.has(chat)) throw new Refusal(404, 10003, "Unknown Channel");
      failIfAsked(call, chat ?? interactions.get(id)?.chat);
      return handle({ chat, id, query, ...(await parseBody(request, bytes)) });
    }
    throw malformed(`no route for ${call}`, 0);
  }

  const { server, url, close } = await serve(async ({ request, response, body, url }) => {
    const file = files.get(/^\/attachments\/(\d+)/.exec(url.pathname)?.[1]);
    if (file) return url.searchParams.get("hm") === `${signature}` ? response.end(file) : response.writeHead(404).end();
    try {
      const result = await answer(request, body, url);
      if (result) sendJson(response, result);
      else response.writeHead(204).end();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, code, message, retryAfter } = error;
      sendJson(
        response,
        { code, message, retry_after: retryAfter },
        status,
        retryAfter && { "retry-after": retryAfter },
      );
    }
  });
  const socketUrl = url.replace("http", "ws");
  const sockets = new WebSocketServer({ server }).on("connection", accept);

  // People

  function say({ text = "", from = owner, chat = directChat(from), thread, mention, replyTo, ...more } = {}) {
    const channel = thread ?? chat;
    const attachments = (more.files ?? []).map(({ name, mime, data }) => {
      const id = nextId();
      files.set(id, Buffer.from(data));
      return { id, filename: name, content_type: mime, size: Buffer.byteLength(data) };
    });
    const message = post(
      channel,
      { ...userOf(from), bot: more.bot },
      {
        content: mention ? `<@${bot.id}> ${text}` : text,
        mentions: mention ? [bot] : [],
        attachments,
        flags: attachments[0]?.content_type === "audio/ogg" ? VOICE_MESSAGE : 0,
        ...(replyTo && {
          type: 19,
          message_reference: { type: 0, message_id: replyTo, channel_id: channel },
          referenced_message: history.has(replyTo) ? fetched(history.get(replyTo)) : null,
        }),
        ...more.fields,
      },
    );
    return { id: message.id, ...placeOf(channel) };
  }

  function interact(chat, from, fields) {
    const [id, channel, user] = [nextId(), channels.get(chat), userOf(from)];
    const who = channel.guild_id ? { guild_id: guildId, member: { user, roles: [], permissions: "0" } } : { user };
    const common = { application_id: bot.id, entitlements: [], authorizing_integration_owners: {}, version: 1 };
    const context = channel.guild_id ? 0 : channel.recipients?.length === 1 ? 1 : 2;
    interactions.set(id, { chat, response: undefined, answer: undefined });
    dispatch("INTERACTION_CREATE", {
      id,
      token: `token-${id}`,
      channel,
      channel_id: chat,
      context,
      ...common,
      ...who,
      ...fields,
    });
    return interactions.get(id);
  }

  function dropConnections() {
    for (const session of sessions.values()) session.socket = undefined;
    for (const socket of sockets.clients) socket.terminate();
  }

  const platform = {
    name: "discord",
    settings: { api_url: `${url}/api`, owners: [owner.id], guests: [guest.id] },
    env: { DISCORD_BOT_TOKEN: TOKEN },
    owner,
    guest,
    stranger,
    addPerson,
    directChat,
    group,
    messages,
    refused,
    say,
    dropConnections,
    startThread(messageId = nextId()) {
      const thread_metadata = { archived: false, locked: false, auto_archive_duration: 60 };
      const thread = {
        id: messageId,
        type: THREAD,
        guild_id: guildId,
        parent_id: group,
        name: "Thread",
        thread_metadata,
      };
      dispatch("THREAD_CREATE", addChannel(thread));
      return placeOf(messageId);
    },
    press({ id, chat }, label, from = owner) {
      const buttons = sent(id).raw.components.flatMap((row) => row.components);
      const data = { component_type: 2, custom_id: buttons.find((button) => button.label === label).custom_id };
      return interact(chat, from, { type: 3, message: history.get(id), data });
    },
    isConnected: () => [...sessions.values()].some((session) => session.socket),
    failSends: (count, options = {}) => platform.failCalls(/^(POST|PATCH) .*\/messages/, count, options),
    redeliver: (id) => dispatch("MESSAGE_CREATE", live(history.get(id))),
    close() {
      dropConnections();
      close();
    },

    // What only Discord has
    botRole,
    /** Each REST call, as `METHOD /path`. */
    requests,
    commands: [],
    typing: [],
    pings: [],
    logins: 0,
    contentIntent: true,
    historyPermission: true,
    failCalls: (calls, count, options = {}) => void faults.push({ calls, count, ...options }),
    /** Picks a command from the menu. Returns `{ response, answer }`, which are filled in as the bot reacts. */
    command({ name, text, from = owner, chat = directChat(from) }) {
      const options = text ? [{ type: 3, name: "text", value: text }] : undefined;
      return interact(chat, from, { type: 2, data: { id: nextId(), type: 1, name, options } });
    },
    /** Changes a person's message. Without `text`, it only gains a link preview. */
    edit(id, text) {
      const change = text && { content: text, edited_timestamp: new Date().toISOString() };
      dispatch("MESSAGE_UPDATE", live(Object.assign(history.get(id), change)));
    },
    /** A chat between people, in which an app that one of them added to their account offers its commands. */
    addPrivateChat: (...people) =>
      addChannel({ type: people.length > 2 ? GROUP_DM : DIRECT, recipients: people.map(userOf) }).id,
    /** The bot is told of it, but may not view it. */
    addClosedChannel() {
      const permission_overwrites = [{ id: guildId, type: 0, allow: "0", deny: VIEW_CHANNEL }];
      return addChannel({ type: TEXT, guild_id: guildId, name: "staff", permission_overwrites }).id;
    },
    archive(thread) {
      channels.get(thread).thread_metadata.archived = true;
    },
    expireSessions() {
      dropConnections();
      sessions.clear();
    },
    expireLinks: () => signature++,
    /** Answers nothing more on the open sockets, not even a close. Gives a count of those that the bot still holds. */
    freezeConnections() {
      const links = [...sockets.clients].map((socket) => socket._socket);
      for (const link of links) link.removeAllListeners("data").resume();
      return () => links.filter((link) => !link.readableEnded && !link.destroyed).length;
    },
  };
  return platform;
}
