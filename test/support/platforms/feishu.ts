import { randomBytes } from "node:crypto";
import { demand, fileOf, isImage, isOpen, Refusal, startBase } from "./base.ts";
import { readCommonMark } from "./commonmark.ts";
import { decodeFrame, encodeFrame } from "./feishu-frames.ts";

const [APP_ID, APP_SECRET] = ["cli_0123456789abcdef", "feishuAppSecretForTests0123456789"];
const [BOT, GROUP] = ["ou_bot", "oc_a0553eda9014c201e6969b478895c230"];
const CONFIG = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
const FRAGMENT_BYTES = 4096;
const fresh = (prefix) => prefix + randomBytes(16).toString("hex");
const refusal = (code, msg) => new Refusal(400, { code, msg });
const success = (data = {}) => ({ code: 0, msg: "success", data });
const chatIdOf = (chat) => chat.replace(/^ou_/, "oc_p2p");

export function readFeishu(content, isMarkdown = true) {
  demand(
    content && Buffer.byteLength(JSON.stringify(JSON.stringify(content))) <= 29_000,
    "the card is empty or over 30 kB",
  );
  return isMarkdown ? readCommonMark(content) : content;
}

function readCard(content) {
  const { schema, config, body } = JSON.parse(content);
  const [words, ...buttons] = body.elements;
  demand(schema === "2.0" && config.update_multi, "not a shared card of version 2");
  demand(words.tag === "markdown" || (words.tag === "div" && words.text.tag === "plain_text"), "unknown element");
  demand(
    buttons.every(({ tag, behaviors }) => tag === "button" && behaviors[0].type === "callback"),
    "bad button",
  );
  const text = readFeishu(words.content ?? words.text.content, words.tag === "markdown");
  return { text, buttons: buttons.map((button) => button.text.content) };
}

/**
 * Feishu's long connection and message API. An event that is not acknowledged with 200 is sent again on the next
 * connection. A direct chat is named by the person. `say` also takes `raw`: a message type, its content, and
 * what only the API tells: the `parts` of a merged forward, or the whole `card`.
 */
export async function startFeishu() {
  const [tokens, tickets, reactions, names] = [new Set(), new Set(), new Set(), new Map()];
  const [said, unacknowledged, uploads, resources, byUuid] = [new Map(), new Map(), new Map(), new Map(), new Map()];
  const own = (id) => platform.messages.find((message) => message.id === id);
  let [live, clock] = [undefined, 0];

  function failIfAsked(chat) {
    const { status, retryAfter, code = { 429: 99991400, 403: 230035 }[status] } = platform.nextFault(chat) ?? {};
    if (status) throw new Refusal(status, { code, msg: "no" }, retryAfter && { "x-ogw-ratelimit-reset": retryAfter });
  }

  function show(place, fields) {
    failIfAsked(place.chat);
    demand(fields.uuid.length <= 50, "uuid is too long");
    const { msg_type: type, content } = fields;
    const upload = uploads.get(JSON.parse(content)[`${type}_key`]);
    demand(type === "interactive" || upload?.type === type, `bad ${type}`);
    if (!byUuid.has(fields.uuid)) {
      const shown = upload ? { text: "", file: upload.file } : readCard(content);
      byUuid.set(fields.uuid, fresh("om_"));
      platform.messages.push({
        id: byUuid.get(fields.uuid),
        thread: undefined,
        ...place,
        raw: fields,
        edits: 0,
        ...shown,
      });
    }
    return success({ message_id: byUuid.get(fields.uuid) });
  }

  function fetchMessage(id, query) {
    const { sender, message } = said.get(id) ?? {};
    if (message)
      return {
        ...message,
        msg_type: message.message_type,
        sender: { id: sender.sender_id.open_id, sender_type: sender.sender_type === "user" ? "user" : "app" },
        body: { content: (query.has("card_msg_content_type") && said.get(id).card) || message.content },
        mentions: message.mentions.map((mention) => ({ ...mention, id: mention.id.open_id })),
      };
    const isWhole = query.get("card_msg_content_type") === "user_card_content";
    const content = isWhole ? own(id).raw.content : '{"elements":[[{"tag":"text","text":"请升级至最新版本客户端"}]]}';
    return { message_id: id, msg_type: "interactive", sender: { id: APP_ID, sender_type: "app" }, body: { content } };
  }

  /** A chat's history has only the first message of each thread. */
  function history(query) {
    const [id, size, start] = [
      query.get("container_id"),
      Number(query.get("page_size")),
      Number(query.get("page_token")),
    ];
    const isThread = query.get("container_id_type") === "thread";
    demand(id.startsWith(isThread ? "omt_" : "oc_") && size <= 50, "bad container or page size");
    const all = [...said.values()]
      .map(({ message }) => message)
      .filter(({ chat_id, thread_id }) => (isThread ? thread_id === id : chat_id === id && !thread_id));
    if (all[0]?.chat_type === "group" && !platform.scopes.includes("im:message.group_msg"))
      throw refusal(230027, "Lack of necessary permissions.");
    if (query.get("sort_type") === "ByCreateTimeDesc") all.reverse();
    const items = all.slice(start, start + size).map(({ message_id }) => fetchMessage(message_id, query));
    return success({ items, has_more: all.length > start + size, page_token: String(start + size) });
  }

  function onMessage(action, id, rest, { fields, query }) {
    const message = own(id) ?? said.get(id);
    if (!message || message.deleted) throw refusal(230011, "The message was withdrawn.");
    if (action === "GET") return success({ items: [fetchMessage(id, query), ...(message.parts ?? [])] });
    if (action === "POST reply")
      return show(
        { chat: message.chat, thread: message.thread ?? (fields.reply_in_thread ? id : undefined), replyTo: id },
        fields,
      );
    if (action === "GET resources") {
      demand(rest.startsWith(query.get("type") === "image" ? "img_" : "file_"), "wrong type of resource");
      return new Response(resources.get(rest));
    }
    if (action === "POST reactions")
      return success({ reaction_id: [...reactions.add(fresh(fields.reaction_type.emoji_type))].at(-1) });
    if (action === "DELETE reactions") demand(reactions.delete(rest), "no such reaction");
    else if (action === "DELETE") own(id).deleted = true;
    else {
      demand(action === "PATCH", `unknown ${action}`);
      failIfAsked(message.chat);
      Object.assign(own(id), readCard(fields.content), { raw: fields, edits: message.edits + 1 });
    }
    return success();
  }

  async function route(request) {
    const { call, query, headers, fields, bytes } = request;
    if (call === "POST /oauth/v1/app/registration") {
      demand(headers["content-type"].startsWith("application/x-www-form-urlencoded"), "not a form");
      if (fields.action === "begin")
        return { device_code: "d1", verification_uri_complete: `${platform.url}/page?user_code=AB`, interval: 0.02 };
      demand(fields.action === "poll" && fields.device_code === "d1", "bad poll");
      if (!["feishu", "lark"].includes(platform.scanned))
        throw new Refusal(400, { error: platform.scanned ?? "authorization_pending" });
      return { client_id: APP_ID, client_secret: APP_SECRET, user_info: { tenant_brand: platform.scanned } };
    }
    if (call === "POST /callback/ws/endpoint") {
      if (fields.AppID !== APP_ID || fields.AppSecret !== APP_SECRET)
        return { code: 514, msg: "auth failed", data: {} };
      if (platform.endpoint) return platform.endpoint;
      const ticket = [...tickets.add(fresh(""))].at(-1);
      return success({
        URL: `${platform.url.replace("http", "ws")}/ws?ticket=${ticket}&device_id=1&service_id=1`,
        ClientConfig: CONFIG,
      });
    }
    if (call === "POST /open-apis/auth/v3/tenant_access_token/internal") {
      if (fields.app_id !== APP_ID || fields.app_secret !== APP_SECRET)
        return { code: 10014, msg: "app secret invalid" };
      return { code: 0, msg: "ok", tenant_access_token: [...tokens.add(fresh("t-"))].at(-1), expire: 7200 };
    }
    if (!tokens.has(headers.authorization?.replace("Bearer ", "")))
      throw refusal(99991663, "Invalid access token for authorization.");
    if (call === "GET /open-apis/bot/v3/info")
      return platform.published
        ? { code: 0, msg: "ok", bot: { open_id: BOT, app_name: "Limpet" } }
        : { code: 11205, msg: "app do not have bot" };
    if (call === "GET /open-apis/im/v1/messages") return history(query);
    if (call === "GET /open-apis/application/v6/scopes")
      return success({ scopes: platform.scopes.map((scope_name) => ({ scope_name, grant_status: 1 })) });
    if (call.startsWith("GET /open-apis/contact/v3/users/")) {
      if (!platform.scopes.includes("contact:user.base:readonly")) throw refusal(99991672, "Access denied.");
      return success({ user: { name: names.get(call.split("/").at(-1)) } });
    }
    const [, type] = /^POST \/open-apis\/im\/v1\/(image|file)s$/.exec(call) ?? [];
    if (type) {
      const file = await fileOf(fields[type]);
      demand(
        type === "image" ? fields.image_type === "message" : fields.file_type === "stream" && fields.file_name,
        "bad upload",
      );
      if (type === "image" && file.data[0] !== 137) throw refusal(234011, "Can't recognize the image format.");
      const key = fresh(type);
      uploads.set(key, { type, file });
      return success({ [`${type}_key`]: key });
    }
    demand(bytes <= 30_000, "the request is over 30 kB");
    if (call === "POST /open-apis/im/v1/messages") {
      const chat = fields.receive_id;
      demand(
        chat.startsWith({ open_id: "ou_", chat_id: "oc_" }[query.get("receive_id_type")]),
        "wrong receive_id_type",
      );
      if (chat.startsWith("oc_") && chat !== GROUP) throw refusal(230002, "The bot can not be outside the group.");
      return show({ chat }, fields);
    }
    const [, method, id, part = "", rest] =
      /^(\w+) \/open-apis\/im\/v1\/messages\/(om_\w+)(?:\/(\w+))?(?:\/(\w+))?$/.exec(call) ?? [];
    demand(id, `unknown ${call}`);
    const answer = () => onMessage(`${method} ${part}`.trim(), id, rest, request);
    return method === "GET" && platform.slowReads ? platform.slowReads.then(answer) : answer();
  }

  function transmit(message_id) {
    const payload = unacknowledged.get(message_id);
    const sum = Math.ceil(payload.length / FRAGMENT_BYTES);
    for (let seq = 0; seq < sum; seq++) {
      const headers = { type: "event", message_id, sum: String(sum), seq: String(seq), trace_id: message_id };
      live.send(encodeFrame(1, headers, payload.subarray(seq * FRAGMENT_BYTES, (seq + 1) * FRAGMENT_BYTES)));
    }
  }

  function connect(socket, query) {
    if (!tickets.delete(query.get("ticket"))) return socket.terminate();
    return (data) => {
      const { headers, payload } = decodeFrame(data);
      if (headers.type !== "ping") return JSON.parse(payload).code === 200 && unacknowledged.delete(headers.message_id);
      socket.send(encodeFrame(0, { type: "pong" }, JSON.stringify(CONFIG)));
      // The SDK pings as it starts to read.
      if (live === socket) return;
      live = socket;
      for (const id of unacknowledged.keys()) transmit(id);
    };
  }

  function deliver(event_type, event) {
    const event_id = fresh("");
    unacknowledged.set(
      event_id,
      Buffer.from(JSON.stringify({ schema: "2.0", header: { event_id, event_type, app_id: APP_ID }, event })),
    );
    if (platform.isConnected()) transmit(event_id);
  }

  function offer(prefix, { data }) {
    const key = fresh(prefix);
    resources.set(key, data);
    return key;
  }

  function say({ text = "", from = platform.owner, chat = from.id, thread, mention, replyTo, files = [], bot, raw }) {
    let [type, content, more] = raw ?? ["text", { text: `${mention ? "@_user_1 " : ""}${text}` }];
    clock = Math.max(clock + 1, Date.now());
    if (files.length > 0 && files.every(isImage))
      [type, content] = [
        "post",
        {
          title: "",
          content: [
            [{ tag: "text", ...content }],
            files.map((file) => ({ tag: "img", image_key: offer("img_", file) })),
          ],
        },
      ];
    // A file has no caption: one sends it, and then replies to it.
    else if (files.length > 0 && text)
      return say({ text, from, chat, mention, replyTo: say({ from, chat, files }).id });
    else if (files.length > 0)
      [type, content] = ["file", { file_key: offer("file_", files[0]), file_name: files[0].name }];
    const mentions = [
      { key: "@_user_1", name: "Limpet", id: { open_id: BOT } },
      { key: "@_user_2", name: platform.guest.name, id: { open_id: platform.guest.id } },
    ];
    const message = {
      ...{ message_id: fresh("om_"), create_time: String(clock), message_type: type },
      ...{ chat_id: chatIdOf(chat), chat_type: chat === GROUP ? "group" : "p2p" },
      ...{ root_id: thread ?? replyTo, parent_id: thread ?? replyTo, thread_id: thread?.replace("om_", "omt_") },
      content: typeof content === "string" ? content : JSON.stringify(content),
    };
    message.mentions = mentions.filter(({ key }) => message.content.includes(key));
    const sender = { sender_type: bot ? "bot" : "user", sender_id: { open_id: from.id } };
    names.set(from.id, from.name);
    const parts = more?.parts?.map(([sender_name, msg_type, body]) => ({
      ...{ message_id: fresh("om_"), upper_message_id: message.message_id, msg_type },
      ...{ sender: { id: fresh("ou_"), sender_name }, body: { content: JSON.stringify(body) } },
    }));
    said.set(message.message_id, { chat, thread, sender, message, parts, card: JSON.stringify(more?.card) });
    deliver("im.message.receive_v1", { sender, message });
    return { id: message.message_id, chat, thread };
  }

  const platform = await startBase({ name: "feishu", personId: (count) => `ou_person${count}`, route, connect });
  return Object.assign(platform, {
    env: { FEISHU_APP_ID: APP_ID, FEISHU_APP_SECRET: APP_SECRET },
    group: GROUP,
    scopes: [
      "im:message",
      "im:message.p2p_msg:readonly",
      "im:message.group_msg",
      "im:resource",
      "contact:user.base:readonly",
    ],
    published: true,
    /** What came of the QR code: `feishu` or `lark` for an app made there, or an error. */
    scanned: undefined,
    /** If set, the answer to a request for a connection. */
    endpoint: undefined,
    ...{ say, unacknowledged, reactions },
    startThread: (id = say({ text: "a topic", chat: GROUP }).id) => ({ chat: GROUP, thread: id }),
    press({ id, chat, raw }, label, from = platform.owner) {
      const button = JSON.parse(raw.content).body.elements.find(({ text }) => text?.content === label);
      const context = { open_message_id: id, open_chat_id: chatIdOf(chat) };
      deliver("card.action.trigger", {
        operator: { open_id: from.id },
        action: { tag: "button", value: button.behaviors[0].value },
        context,
      });
    },
    isConnected: () => Boolean(live && isOpen(live)),
    redeliver: (id) => deliver("im.message.receive_v1", { sender: said.get(id).sender, message: said.get(id).message }),
    recall: (id) => said.delete(id),
    expireTokens: () => tokens.clear(),
  });
}
