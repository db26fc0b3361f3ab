import { createCipheriv, createHash, randomBytes } from "node:crypto";
import { demand, isImage, isOpen, Refusal, startBase } from "./base.ts";
import { readCommonMark } from "./commonmark.ts";

const [BOT_ID, SECRET] = ["aibAbCdEf0123456789", "wecom-long-connection-secret-for-tests"];
const GROUP = "wrkSFfCgAAtMQKg4xqDatM5C9IDHFpTw";
const ERRCODES = { 429: 846607, 500: -1, 403: 93006 };
const MB = 2 ** 20;
const fresh = () => randomBytes(16).toString("hex");
const refusal = (errcode, errmsg) => new Refusal(200, { errcode, errmsg: `${errmsg}, hint: [1], from ip: 127.0.0.1` });

export function readWeCom(content) {
  demand(content && Buffer.byteLength(content) <= 20_480, "content is empty or over 20480 bytes");
  return readCommonMark(content);
}

/**
 * WeCom's smart bot connection. What is said while nobody is subscribed goes to the next subscriber, and nothing is
 * sent twice. `say` also takes `raw`, fields that replace the message's own, and a sent message also has `via`.
 */
export async function startWeCom() {
  const [said, questions, downloads, uploads, media] = [new Map(), new Map(), new Map(), new Map(), new Map()];
  const [waiting, activeChats] = [[], new Set()];
  let live;

  function show(chat, via, raw) {
    const fault = platform.nextFault(chat);
    if (fault) throw refusal(ERRCODES[fault.status], "no");
    const { msgtype, [msgtype]: content } = raw;
    const upload = media.get(content.media_id);
    demand(
      upload ? upload.type === msgtype : ["markdown", via === "respond" && "stream"].includes(msgtype),
      `bad ${msgtype}`,
    );
    demand(msgtype !== "stream" || content.id, "a stream must be named");
    if (msgtype === "stream" && !content.finish) return void platform.openStreams.add(content.id);
    platform.openStreams.delete(content.id);
    const shown = upload ? { text: "", file: upload.file } : { text: readWeCom(content.content) };
    platform.messages.push({ id: fresh(), chat, thread: undefined, via, raw, ...shown });
  }

  const commands = {
    ping: () => void platform.pings++,
    aibot_respond_msg(body, requestId) {
      if (!questions.has(requestId)) throw refusal(846604, "req_id has expired");
      show(questions.get(requestId), "respond", body);
    },
    aibot_send_msg(body) {
      if (!activeChats.has(body.chatid)) throw refusal(93006, "invalid chatid");
      show(body.chatid, "send", body);
    },
    aibot_upload_media_init(plan) {
      const most = { image: 10 * MB, file: 20 * MB }[plan.type];
      demand(
        plan.filename && plan.total_size >= 5 && plan.total_size <= most && plan.total_chunks <= 100,
        "bad upload",
      );
      const upload_id = fresh();
      uploads.set(upload_id, { ...plan, pieces: [] });
      return { upload_id };
    },
    aibot_upload_media_chunk({ upload_id, chunk_index, base64_data }) {
      const [{ pieces, total_chunks }, piece] = [uploads.get(upload_id), Buffer.from(base64_data, "base64")];
      demand(chunk_index >= 0 && chunk_index < total_chunks && piece.length <= MB / 2, "bad piece");
      pieces[chunk_index] = piece;
    },
    aibot_upload_media_finish({ upload_id }) {
      const { type, filename, pieces, total_size, md5 } = uploads.get(upload_id);
      const data = Buffer.concat(pieces);
      demand(
        data.length === total_size && createHash("md5").update(data).digest("hex") === md5,
        "the upload is damaged",
      );
      const media_id = fresh();
      media.set(media_id, { type, file: { name: filename, data } });
      return { type, media_id };
    },
  };

  function evict() {
    if (!platform.isConnected()) return;
    const body = { msgid: fresh(), aibotid: BOT_ID, msgtype: "event", event: { eventtype: "disconnected_event" } };
    live.send(JSON.stringify({ cmd: "aibot_event_callback", headers: { req_id: fresh() }, body }));
    live.close();
    platform.evictions++;
  }

  function subscribe(socket, { bot_id, secret }) {
    if (bot_id !== BOT_ID || secret !== SECRET) throw refusal(853000, "invalid bot_id or secret");
    evict();
    live = socket;
  }

  const connect = (socket) => (data) => {
    const { cmd, headers, body } = JSON.parse(data);
    const answer = (fields) => socket.send(JSON.stringify({ headers, errcode: 0, errmsg: "ok", ...fields }));
    try {
      demand(headers.req_id && (cmd === "aibot_subscribe" || commands[cmd]), `bad frame ${cmd}`);
      if (cmd !== "aibot_subscribe" && socket !== live) throw refusal(846609, "aibot websocket not subscribed");
      answer({ body: cmd === "aibot_subscribe" ? subscribe(socket, body) : commands[cmd](body, headers.req_id) });
      for (const frame of waiting.splice(0)) socket.send(frame);
    } catch (error) {
      answer(error instanceof Refusal ? error.answer : { errcode: 40058, errmsg: error.message });
      if (!(error instanceof Refusal)) throw error;
    }
  };

  function deliver(body) {
    const req_id = fresh();
    questions.set(req_id, body.chatid ?? body.from.userid);
    // The real service leaves control characters unescaped.
    const frame = JSON.stringify({ cmd: "aibot_msg_callback", headers: { req_id }, body }).replaceAll(
      "\\u0014",
      "\u0014",
    );
    if (platform.isConnected()) live.send(frame);
    else waiting.push(frame);
  }

  function offer({ name, data }) {
    const [id, key, padding] = [fresh(), randomBytes(32), 32 - (data.length % 32)];
    const cipher = createCipheriv("aes-256-cbc", key, key.subarray(0, 16)).setAutoPadding(false);
    downloads.set(id, { name, data: cipher.update(Buffer.concat([data, Buffer.alloc(padding, padding)])) });
    return { url: `${platform.url}/cos?id=${id}`, aeskey: key.toString("base64").replace("=", "") };
  }

  async function route({ query }) {
    await platform.beforeDownload?.();
    const file = downloads.get(query.get("id"));
    if (!file) throw new Refusal(403, {});
    return new Response(file.data, {
      headers: { "content-disposition": `attachment; filename="${encodeURIComponent(file.name)}"` },
    });
  }

  const textPart = (content) => ({ msgtype: "text", text: { content } });

  function say({ text = "", from = platform.owner, chat = from.id, mention, replyTo, files = [], raw }) {
    let part = textPart(`${mention ? "@Limpet " : ""}${text}`);
    if (files.length > 0 && files.every(isImage))
      part = {
        msgtype: "mixed",
        mixed: { msg_item: [part, ...files.map((file) => ({ msgtype: "image", image: offer(file) }))] },
      };
    // A file has no caption: one sends it, and then quotes it.
    else if (files.length > 0 && text)
      return say({ text, from, chat, mention, replyTo: say({ from, chat, files }).id });
    else if (files.length > 0) part = { msgtype: "file", file: offer(files[0]) };
    const quote =
      replyTo && (said.get(replyTo)?.part ?? textPart(platform.messages.find(({ id }) => id === replyTo).text));
    const where = chat === GROUP ? { chattype: "group", chatid: chat } : { chattype: "single" };
    const body = { msgid: fresh(), aibotid: BOT_ID, from: { userid: from.id }, ...where, ...(raw ?? part), quote };
    said.set(body.msgid, { part, body });
    if (chat !== GROUP || mention) {
      activeChats.add(chat);
      deliver(body);
    }
    return { id: body.msgid, chat, thread: undefined };
  }

  const platform = await startBase({ name: "wecom", personId: (count) => `Member${count}`, route, connect });
  platform.settings.api_url = platform.url.replace("http", "ws");
  return Object.assign(platform, {
    env: { WECOM_BOT_ID: BOT_ID, WECOM_SECRET: SECRET },
    group: GROUP,
    pings: 0,
    openStreams: new Set(),
    evictions: 0,
    say,
    /** As if another program had subscribed. */
    evict,
    isConnected: () => Boolean(live && isOpen(live)),
    redeliver: (id) => deliver(said.get(id).body),
    expireQuestions: () => questions.clear(),
    expireDownloads: () => downloads.clear(),
  });
}
