import { readFileSync } from "node:fs";
import { WebSocketServer } from "ws";
import { parse } from "yaml";
import { sendJson, serve } from "../http.ts";

const [BOT_TOKEN, APP_TOKEN] = ["xoxb-1-local-token-for-tests", "xapp-1-local-token-for-tests"];
const BOT = "U0LIMPET";
const NEEDS = {
  "chat.postMessage": "chat:write",
  "chat.update": "chat:write",
  "chat.delete": "chat:write",
  "conversations.open": "im:write",
  "users.conversations": "channels:read",
  "users.info": "users:read",
  "reactions.add": "reactions:write",
  "reactions.remove": "reactions:write",
  "files.getUploadURLExternal": "files:write",
};

/** The app is installed from the manifest that users paste, so it can do only what that allows. */
export const appManifest = parse(readFileSync("docs/channels/slack-manifest.yaml", "utf8"));

const encode = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const decode = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

// A marker counts only at the edge of a word, and a soft hyphen is part of a word.
const MRKDWN =
  /```\n?(?<block>[\s\S]+?)\n?```|<(?<url>[^<>|]+)(?:\|(?<label>[^<>]*))?>|^> |(?<![\p{L}\d\u00ad])(?<mark>[*_~`])(?=\S)(?<inner>.+?)(?<=\S)\k<mark>(?![\p{L}\d\u00ad])/gmu;

/** What a reader sees of `text`. Throws for what Slack would refuse, cut or misread. */
export function readMrkdwn(text, isMrkdwn = true) {
  if (Buffer.byteLength(text) > 4000) throw new Error("msg_too_long");
  if (/<|&(?!amp;|lt;|gt;)/.test(text.replace(/<[^<>\s|]+(\|[^<>]*)?>/g, ""))) throw new Error("unescaped_text");
  const read = (part) =>
    part.replace(MRKDWN, (...match) => {
      const { block, url, label, mark, inner } = match.at(-1);
      return (
        block?.replace(/^> /gm, "") ?? (mark === "`" ? inner : label || inner ? read(label ?? inner) : (url ?? ""))
      );
    });
  return decode(isMrkdwn ? read(text) : text).replace(/[\u200b\u00ad]/g, "");
}

class Refusal extends Error {
  constructor(
    error,
    readonly more = {},
  ) {
    super(error);
  }
}

/** Slack's Web API and Socket Mode, with one channel. Events for an absent bot are dropped, so only history has them. */
export async function startSlack() {
  let lastMicros = 0;
  function nextTs() {
    lastMicros = Math.max(lastMicros + 1, Date.now() * 1000 + 1);
    return String(lastMicros).replace(/\d{6}$/, ".$&");
  }

  const group = "C0GENERAL";
  const people = [];
  function addPerson(name) {
    people.push({ id: `U0PERSON${people.length}`, name });
    return people.at(-1);
  }
  const directChat = ({ id }) => id.replace("U", "D");
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);
  const history = new Map();
  const files = new Map();
  const unacknowledged = new Map();
  const listening = new Set();
  const [messages, refused, requests, faults] = [[], [], [], []];

  // Socket Mode

  function deliver(type, payload, retry_attempt = 0) {
    // With several sockets open, each envelope goes to just one.
    const socket = [...listening].at(-1);
    if (!socket) return;
    const envelope_id = nextTs();
    unacknowledged.set(envelope_id, { type, payload });
    socket.send(JSON.stringify({ envelope_id, type, payload, retry_attempt }));
  }

  const emit = (event, retry = 0) =>
    deliver("events_api", { type: "event_callback", event_id: `Ev${nextTs()}`, event }, retry);

  function announce(message, retry = 0) {
    const mentions = message.channel === group && message.text.includes(`<@${BOT}>`);
    if (mentions) emit({ ...message, type: "app_mention" }, retry);
    emit({ ...message, channel_type: message.channel === group ? "channel" : "im" }, retry);
  }

  function accept(socket) {
    listening.add(socket);
    socket.on("error", () => {}).on("close", () => listening.delete(socket));
    socket.on("message", (data) => unacknowledged.delete(JSON.parse(data).envelope_id));
    socket.send(JSON.stringify({ type: "hello", num_connections: listening.size }));
  }

  // Messages

  function post(channel, fields) {
    const message = { type: "message", channel, ts: nextTs(), text: "", ...fields };
    const parent = history.get(message.thread_ts);
    if (parent) {
      Object.assign(parent, { thread_ts: parent.ts, latest_reply: message.ts });
      message.parent_user_id = parent.user;
    }
    history.set(message.ts, message);
    announce(message);
    return message;
  }

  function malformed(error) {
    refused.push(error);
    return new Refusal(error);
  }

  /** What a reader sees of a payload: its blocks, if it has any. */
  function view(raw) {
    const { text = "", blocks = [] } = raw;
    const section = blocks.find(({ type }) => type === "section")?.text;
    const buttons = blocks.flatMap(({ elements = [] }) => elements);
    if (!text.trim()) throw malformed("no_text");
    if (section?.text.length > 3000 || buttons.some((button) => button.text.text.length > 75))
      throw malformed("invalid_blocks");
    if (new Set(buttons.map(({ action_id }) => action_id)).size < buttons.length) throw malformed("invalid_blocks");
    if (section?.type === "mrkdwn" && !section.verbatim) platform.pings.push(...(text.match(/@(here|channel)/g) ?? []));
    platform.pings.push(...(text.match(/<[!@][^>]*>/g) ?? []));
    try {
      const fallback = readMrkdwn(text, raw.mrkdwn !== "false");
      const shown = section ? readMrkdwn(section.text, section.type === "mrkdwn") : fallback;
      return { text: shown, raw, buttons: buttons.map((button) => button.text.text) };
    } catch (error) {
      throw malformed(error.message);
    }
  }

  function create(chat, thread, seen) {
    const parent = history.get(thread);
    if (thread && (parent?.channel !== chat || (parent.thread_ts ?? thread) !== thread))
      throw malformed("invalid_thread_ts");
    const { ts } = post(chat, { user: BOT, bot_id: "B0LIMPET", text: seen.raw.text ?? "", thread_ts: thread });
    messages.push({ id: ts, chat, thread, replyTo: undefined, edits: 0, deleted: false, file: undefined, ...seen });
    return { channel: chat, ts };
  }

  function sent(ts) {
    const message = messages.find(({ id, deleted }) => id === ts && !deleted);
    if (!message) throw new Refusal("message_not_found");
    return message;
  }

  function page(all, { cursor, limit = 100 }) {
    const start = cursor ? all.findIndex(({ ts }) => ts === cursor) : 0;
    const next = all[start + Number(limit)];
    const found = all.slice(start, start + Number(limit)).map(({ channel: _, ...message }) => message);
    return { messages: found, has_more: Boolean(next), response_metadata: { next_cursor: next?.ts ?? "" } };
  }

  // The Web API

  const inChat = (chat) => [...history.values()].filter(({ channel }) => channel === chat);
  const methods = {
    "apps.connections.open": () => ({ url: url.replace("http", "ws") }),
    "auth.test": () => ({ user_id: BOT, user: "limpet", team: "Home", bot_id: "B0LIMPET" }),
    "users.info": ({ user }) => ({ user: { id: user, real_name: people.find(({ id }) => id === user)?.name } }),
    "users.conversations": () => ({ channels: [{ id: group, name: "general" }] }),
    "conversations.open": ({ users }) => {
      if (!people.some(({ id }) => id === users)) throw new Refusal("user_not_found");
      return { channel: { id: directChat({ id: users }) } };
    },
    "conversations.history": ({ channel, oldest = "0", ...paging }) =>
      page(
        inChat(channel)
          .filter(({ ts, thread_ts = ts }) => thread_ts === ts && ts > oldest)
          .reverse(),
        paging,
      ),
    "conversations.replies": ({ channel, ts: root, oldest = "0", ...paging }) =>
      page(
        inChat(channel).filter(({ ts, thread_ts }) => ts === root || (thread_ts === root && ts > oldest)),
        paging,
      ),
    "chat.postMessage": (raw) => create(raw.channel, raw.thread_ts, view(raw)),
    "chat.update": (raw) => {
      const message = sent(raw.ts);
      Object.assign(message, view({ blocks: message.raw.blocks, ...raw }), { edits: message.edits + 1 });
      history.get(raw.ts).text = raw.text;
    },
    "chat.delete": ({ ts }) => {
      sent(ts).deleted = history.delete(ts);
    },
    "reactions.add": ({ timestamp, name }) => {
      if (!history.has(timestamp)) throw malformed("message_not_found");
      if (platform.reactions.has(timestamp)) throw new Refusal("already_reacted");
      platform.reactions.set(timestamp, name);
    },
    "reactions.remove": ({ timestamp }) => {
      if (!platform.reactions.delete(timestamp)) throw new Refusal("no_reaction");
    },
    "files.getUploadURLExternal": ({ filename, length }) => {
      const file_id = `F${files.size}`;
      files.set(file_id, { name: filename, length: Number(length) });
      return { file_id, upload_url: `${url}/upload/${file_id}` };
    },
    "files.completeUploadExternal": (raw) => {
      const [{ id }] = JSON.parse(raw.files);
      const { name, data, length } = files.get(id);
      if (data?.length !== length) throw malformed("file_not_found");
      create(raw.channel_id, raw.thread_ts, { text: "", raw, buttons: [], file: { name, data } });
      return { files: [{ id }] };
    },
  };

  function call(method, args, token) {
    if (![BOT_TOKEN, APP_TOKEN].includes(token)) throw new Refusal("invalid_auth");
    if ((token === APP_TOKEN) !== method.startsWith("apps.")) throw new Refusal("not_allowed_token_type");
    if (!methods[method]) throw malformed("unknown_method");
    const needed = NEEDS[method];
    if (needed && !platform.scopes.includes(needed)) throw new Refusal("missing_scope", { needed });
    const chat = args.channel ?? args.channel_id;
    if (chat && ![group, ...people.map(directChat)].includes(chat)) throw new Refusal("channel_not_found");
    return methods[method](args.blocks ? { ...args, blocks: JSON.parse(args.blocks) } : args);
  }

  function answer(response, method, args, token) {
    requests.push(method);
    const chat = args.channel ?? args.channel_id;
    if (method === "conversations.history" && chat === group) platform.groupHistoryReads++;
    const fault = faults.find((fault) => fault.count > 0 && fault.calls.test(method) && (fault.chat ?? chat) === chat);
    const headers = { "x-oauth-scopes": platform.scopes.join(",") };
    if (fault) {
      fault.count--;
      const { retryAfter, status = retryAfter ? 429 : 500, hang, error = "not_in_channel" } = fault;
      if (hang) return;
      if (status === 429)
        return sendJson(response, { ok: false, error: "ratelimited" }, 429, { "retry-after": retryAfter ?? 1 });
      return status < 500 ? sendJson(response, { ok: false, error }) : response.writeHead(status).end();
    }
    try {
      sendJson(response, { ok: true, ...call(method, args, token) }, 200, headers);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      sendJson(response, { ok: false, error: error.message, ...error.more });
    }
  }

  const { server, url, close } = await serve(async ({ request, response, body, url }) => {
    const [, area, name] = url.pathname.split("/");
    const token = request.headers.authorization?.replace("Bearer ", "");
    if (area === "api") return answer(response, name, Object.fromEntries(new URLSearchParams(String(body))), token);
    if (area === "respond") {
      const uses = platform.responses.filter(({ to }) => to === name).length;
      if (uses >= 5) return response.writeHead(404).end("used_url");
      platform.responses.push({ to: name, ...JSON.parse(body) });
      return response.end("ok");
    }
    if (area === "upload") {
      const form = await new Response(body, {
        headers: { "content-type": request.headers["content-type"] },
      }).formData();
      files.get(name).data = Buffer.from(await form.get("body").arrayBuffer());
      return response.end("OK");
    }
    if (token === BOT_TOKEN && platform.scopes.includes("files:read")) return response.end(files.get(name).data);
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Sign in</h1>");
  });
  const sockets = new WebSocketServer({ server }).on("connection", accept);

  // People

  function say({ text = "", from = owner, chat = directChat(from), thread, mention, replyTo, ...more } = {}) {
    const attached = more.files?.map(({ name, mime, data, subtype }) => {
      const id = `F${files.size}`;
      files.set(id, { data });
      return { id, name, mimetype: mime, subtype, size: Buffer.byteLength(data), url_private: `${url}/files/${id}` };
    });
    const { ts, thread_ts } = post(chat, {
      user: from.id,
      text: (mention ? `<@${BOT}> ` : "") + encode(text),
      // The only way to reply is in a thread.
      thread_ts: thread ?? history.get(replyTo)?.thread_ts ?? replyTo,
      ...(attached && { subtype: "file_share", files: attached }),
      ...(more.bot && { bot_id: "B0OTHER" }),
      ...more.fields,
    });
    return { id: ts, chat, thread: thread_ts ?? (mention && chat === group ? ts : undefined) };
  }

  function dropConnections() {
    listening.clear();
    for (const socket of sockets.clients) socket.terminate();
  }

  const platform = {
    name: "slack",
    settings: { api_url: `${url}/api/`, owners: [owner.id], guests: [guest.id] },
    env: { SLACK_BOT_TOKEN: BOT_TOKEN, SLACK_APP_TOKEN: APP_TOKEN },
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
    /** Without a message, the thread hangs from a notice, which is nobody's talk. */
    startThread: (thread = post(group, { user: owner.id, subtype: "channel_join" }).ts) => ({ chat: group, thread }),
    press({ id, chat }, label, from = owner) {
      const buttons = sent(id).raw.blocks.flatMap(({ elements = [] }) => elements);
      const actions = [{ ...buttons.find(({ text }) => text.text === label), action_ts: nextTs() }];
      const payload = { type: "block_actions", user: { id: from.id }, channel: { id: chat }, message: history.get(id) };
      deliver("interactive", { ...payload, actions });
    },
    isConnected: () => listening.size > 0,
    failSends: (count, options = {}) =>
      platform.failCalls(/^chat\.(postMessage|update)|^files\.complete/, count, options),
    redeliver: (id) => announce(history.get(id), 1),
    close() {
      dropConnections();
      close();
    },

    // What only Slack has
    /** The method of each Web API call. */
    requests,
    unacknowledged,
    scopes: [...appManifest.oauth_config.scopes.bot],
    reactions: new Map(),
    /** What was posted to the `response_url` of commands. */
    responses: [],
    groupHistoryReads: 0,
    pings: [],
    /** Like `failSends`, for the methods that match. With `hang`, they are never answered. */
    failCalls: (calls, count, options = {}) => void faults.push({ calls, count, ...options }),
    command({ name, text = "", from = owner, chat = directChat(from) }) {
      const command = `/${name}`;
      if (!appManifest.features.slash_commands.some((entry) => entry.command === command))
        throw new Error(`No ${command}`);
      const trigger_id = nextTs();
      const response_url = `${url}/respond/${trigger_id}`;
      deliver("slash_commands", { command, text, channel_id: chat, user_id: from.id, trigger_id, response_url });
    },
    /** Changes a person's message. Without `text`, it only gains a link preview. */
    edit(id, text) {
      const previous_message = { ...history.get(id) };
      const message = Object.assign(history.get(id), text && { text: encode(text), edited: { ts: nextTs() } });
      const { channel } = message;
      emit({ type: "message", subtype: "message_changed", channel, ts: nextTs(), message, previous_message });
    },
    /** Slack renews each socket every few hours. */
    refresh() {
      for (const socket of listening) socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
      listening.clear();
    },
    /** Answers nothing more on the open sockets, not even a close. Gives a count of those that the bot still holds. */
    freezeConnections() {
      const links = [...sockets.clients].map((socket) => socket._socket);
      for (const link of links) link.removeAllListeners("data").resume();
      return () => links.filter((link) => !link.readableEnded && !link.destroyed).length;
    },
  };
  return platform;
}
