import { randomBytes } from "node:crypto";
import { demand, fileOf, isImage, isOpen, Refusal, startBase } from "./base.ts";
import { readCommonMark } from "./commonmark.ts";

const [CLIENT_ID, CLIENT_SECRET] = ["dingabcdefgh12345678", "Zq7-dingtalk-client-secret-for-tests"];
const TOPIC = "/v1.0/im/bot/messages/get";
const BOT = "$:LWCP_v1:$bot";
const GROUP = "cid6KeBBLoveMJOGXoYKF5x7E+/eiodoA==";
const fresh = (prefix) => prefix + randomBytes(16).toString("base64");
const senderIdOf = (person) => `$:LWCP_v1:$${person.id}`;

export function readDingTalk(text, isMarkdown = true) {
  demand(text && text.length <= 5000, "text is empty or too long");
  demand(Buffer.byteLength(JSON.stringify({ text, title: "题".repeat(40) })) <= 15_000, "msgParam is over 15000 bytes");
  return isMarkdown ? readCommonMark(text) : text;
}

function draw(text, isMarkdown = true) {
  demand(!isMarkdown || !/^```|</m.test(text), "the app draws no code block, and nothing at all if code holds HTML");
  return readDingTalk(text, isMarkdown);
}

/**
 * DingTalk's Stream mode and robot API. A message that is not acknowledged is sent again on the next connection.
 * `say` also takes `raw`, fields that replace the message's own, and a sent message also has `via`: webhook or api.
 */
export async function startDingTalk() {
  const [tokens, tickets] = [new Set(), new Set()];
  const [said, unacknowledged, webhooks, downloads, uploads] = [new Map(), new Map(), new Map(), new Map(), new Map()];
  const answers = [];
  let live;

  function show(chat, via, raw, shown) {
    const { status, retryAfter, body } = platform.nextFault(chat) ?? {};
    if (status)
      throw new Refusal(
        status,
        body ?? { code: `Status${status}`, message: "no" },
        retryAfter && { "retry-after": retryAfter },
      );
    platform.messages.push({ id: fresh("key"), chat, thread: undefined, via, raw, text: "", ...shown });
    return platform.messages.at(-1).id;
  }

  function push(chat, fields) {
    const parameters = JSON.parse(fields.msgParam);
    const upload = (id, type) => {
      demand(uploads.get(id)?.type === type, `no such ${type}`);
      return { file: uploads.get(id).file };
    };
    const { title, text, content, photoURL, mediaId, fileName, fileType } = parameters;
    const shown = {
      sampleText: () => ({ text: readDingTalk(content, false) }),
      sampleMarkdown: () => title && { text: draw(text) },
      sampleImageMsg: () => upload(photoURL, "image"),
      sampleFile: () => fileName && fileType && upload(mediaId, "file"),
    }[fields.msgKey]?.();
    demand(shown, `bad ${fields.msgKey}`);
    return { processQueryKey: show(chat, "api", fields, shown) };
  }

  async function route({ call, query, headers, fields }) {
    if (call === "POST /v1.0/oauth2/accessToken") {
      if (fields.appKey !== CLIENT_ID || fields.appSecret !== CLIENT_SECRET)
        throw new Refusal(400, { code: "invalidClientIdOrSecret", message: "无效的clientId或者clientSecret" });
      return { accessToken: [...tokens.add(fresh("token"))].at(-1), expireIn: 7200 };
    }
    if (call === "POST /v1.0/gateway/connections/open") {
      demand(headers.accept === "application/json", "the answer would be XML");
      if (fields.clientId !== CLIENT_ID || fields.clientSecret !== CLIENT_SECRET)
        throw new Refusal(401, { code: "authFailed" });
      demand(
        fields.subscriptions.some(({ type, topic }) => type === "CALLBACK" && topic === TOPIC),
        "not subscribed",
      );
      const ticket = [...tickets.add(randomBytes(16).toString("hex"))].at(-1);
      return { endpoint: `${platform.url.replace("http", "ws")}/connect`, ticket };
    }
    if (call === "POST /robot/sendBySession") {
      const chat = webhooks.get(query.get("session"));
      if (!chat) return { errcode: 300001, errmsg: "session is not exist" };
      const isMarkdown = fields.msgtype === "markdown";
      demand(isMarkdown ? fields.markdown.title : fields.msgtype === "text", "bad webhook message");
      show(chat, "webhook", fields, { text: draw(fields.markdown?.text ?? fields.text.content, isMarkdown) });
      return { errcode: 0, errmsg: "ok" };
    }
    if (call === "POST /media/upload") {
      if (!tokens.has(query.get("access_token"))) return { errcode: 40014, errmsg: "不合法的access_token" };
      demand(["image", "file"].includes(fields.type) && fields.media.size <= 20 * 2 ** 20, "bad upload");
      const media_id = fresh("@");
      uploads.set(media_id, { type: fields.type, file: await fileOf(fields.media) });
      return { errcode: 0, errmsg: "ok", media_id };
    }
    if (call === "GET /oss") return new Response(downloads.get(query.get("code")));

    if (!tokens.has(headers["x-acs-dingtalk-access-token"]))
      throw new Refusal(400, { code: "InvalidAuthentication", message: "不合法的access_token" });
    demand(fields.robotCode === CLIENT_ID, "wrong robotCode");
    if (call === "POST /v1.0/robot/messageFiles/download") {
      if (!downloads.has(fields.downloadCode))
        throw new Refusal(400, { code: "invalidParameter.robotCode.downloadCode", message: "expired" });
      return { downloadUrl: `${platform.url}/oss?code=${encodeURIComponent(fields.downloadCode)}` };
    }
    if (call.startsWith("POST /v1.0/robot/emotion/")) {
      demand(said.get(fields.openMsgId).conversationId === fields.openConversationId, "wrong conversation");
      platform.reactions[call.endsWith("/reply") ? "add" : "delete"](fields.openMsgId);
      return { success: true };
    }
    if (!platform.maySend)
      throw new Refusal(403, {
        code: "Forbidden.AccessDenied.AccessTokenPermissionDenied",
        message: "应用尚未开通所需的权限：[qyapi_robot_sendmsg]",
      });
    if (call === "POST /v1.0/robot/groupMessages/send") {
      if (fields.openConversationId !== GROUP)
        throw new Refusal(400, { code: "resource.not.found", message: "no such group" });
      return push(GROUP, fields);
    }
    demand(call === "POST /v1.0/robot/oToMessages/batchSend" && fields.userIds.length === 1, `unknown ${call}`);
    const [chat] = fields.userIds;
    const unsent = { processQueryKey: fresh("key"), invalidStaffIdList: [], flowControlledStaffIdList: [] };
    if (!/^staff\d+$/.test(chat)) return { ...unsent, invalidStaffIdList: [chat] };
    return platform.throttled ? { ...unsent, flowControlledStaffIdList: [chat] } : { ...unsent, ...push(chat, fields) };
  }

  function connect(socket, query) {
    if (!tickets.delete(query.get("ticket"))) {
      platform.refused.push("a ticket is good for one connection");
      return socket.terminate();
    }
    live = socket;
    for (const frame of unacknowledged.values()) socket.send(frame);
    return (data) => {
      const answer = JSON.parse(data);
      demand(answer.code === 200 && answer.headers.messageId && typeof answer.data === "string", "bad acknowledgement");
      if (!unacknowledged.delete(answer.headers.messageId)) answers.push(answer);
    };
  }

  const frameOf = (type, topic, messageId, data) =>
    JSON.stringify({
      specVersion: "1.0",
      type,
      headers: { topic, messageId, contentType: "application/json" },
      data: JSON.stringify(data),
    });

  function deliver(message) {
    const messageId = fresh("frame");
    unacknowledged.set(messageId, frameOf("CALLBACK", TOPIC, messageId, message));
    if (platform.isConnected()) live.send(unacknowledged.get(messageId));
  }

  function offer({ data }) {
    const downloadCode = fresh("code");
    downloads.set(downloadCode, data);
    return downloadCode;
  }

  function quoteOf(id) {
    const own = platform.messages.find((message) => message.id === id);
    if (own) return { msgId: fresh("msg"), msgType: "text", senderId: BOT, content: { text: own.text } };
    const { msgtype, senderId, content, text } = said.get(id);
    return { msgId: id, msgType: msgtype, senderId, content: content ?? { text: text.content } };
  }

  function say({ text = "", from = platform.owner, chat = from.id, mention, replyTo, files = [], raw }) {
    let content = { msgtype: "text", text: { content: `${mention ? " " : ""}${text}` } };
    if (files.length > 0 && files.every(isImage))
      content = {
        msgtype: "richText",
        content: { richText: [{ text }, ...files.map((file) => ({ type: "picture", downloadCode: offer(file) }))] },
      };
    // A file has no caption: one sends it, and then quotes it.
    else if (files.length > 0 && text)
      return say({ text, from, chat, mention, replyTo: say({ from, chat, files }).id });
    else if (files.length > 0)
      content = { msgtype: "file", content: { fileName: files[0].name, downloadCode: offer(files[0]) } };
    if (replyTo) Object.assign(content.text, { isReplyMsg: true, repliedMsg: quoteOf(replyTo) });
    const isToBot = content.text?.repliedMsg?.senderId === BOT;
    const session = randomBytes(16).toString("hex");
    webhooks.set(session, chat);
    const message = {
      ...{ msgId: fresh("msg"), createAt: Date.now(), chatbotUserId: BOT, robotCode: CLIENT_ID },
      ...{ senderId: senderIdOf(from), senderStaffId: from.id, senderNick: from.name },
      conversationId: chat === GROUP ? GROUP : `cid${Buffer.from(chat.padEnd(32)).toString("base64")}`,
      conversationType: chat === GROUP ? "2" : "1",
      sessionWebhook: `${platform.url}/robot/sendBySession?session=${session}`,
      sessionWebhookExpiredTime: Date.now() + 90 * 60_000,
      originalProcessQueryKey: isToBot ? replyTo : undefined,
      ...content,
      ...raw,
    };
    said.set(message.msgId, message);
    if (chat !== GROUP || mention || isToBot) deliver(message);
    return { id: message.msgId, chat, thread: undefined };
  }

  const platform = await startBase({ name: "dingtalk", personId: (count) => `staff${count}`, route, connect });
  return Object.assign(platform, {
    env: { DINGTALK_CLIENT_ID: CLIENT_ID, DINGTALK_CLIENT_SECRET: CLIENT_SECRET },
    group: GROUP,
    say,
    unacknowledged,
    /** The client's answers to `system` frames. */
    answers,
    /** While true, direct messages get status 200 and are not delivered. */
    throttled: false,
    /** Whether the app has the permission qyapi_robot_sendmsg. */
    maySend: true,
    reactions: new Set(),
    isConnected: () => Boolean(live && isOpen(live)),
    redeliver: (id) => deliver(said.get(id)),
    system: (topic, data = {}) => live.send(frameOf("SYSTEM", topic, fresh("frame"), data)),
    expireWebhooks: () => webhooks.clear(),
    expireTokens: () => tokens.clear(),
  });
}
