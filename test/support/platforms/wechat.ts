// Tencent's iLink bot interface, from its own client and the limits that its tracker reports.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { serve } from "../http.ts";
import { demand, isImage, Refusal, startBase } from "./base.ts";
import { readCommonMark } from "./commonmark.ts";

const TOKEN = "e1f2a3b4c5d6@im.bot:0600aa11bb22cc33dd44";
const crypt = (make, key, data) => {
  const cipher = make("aes-128-ecb", key, null);
  return Buffer.concat([cipher.update(data), cipher.final()]);
};
/** Ids go as bare 64-bit numbers. */
const json = (value) => new Response(JSON.stringify(value).replace(/("(?:message|svr)_id":)"(\d+)"/g, "$1$2"));

export function readWeChat(text) {
  demand(text?.trim() && text.length <= 4000, "text is empty or over 4000 characters");
  return readCommonMark(text);
}

export async function startWeChat() {
  const [updates, allowances, stored, slots, news] = [[], new Map(), new Map(), new Map(), new EventEmitter()];
  let [lastId, polls] = [7_400_000_000_000_000_000n, 0];
  const fresh = () => String(++lastId);

  const cdn = await serve(({ request, response, body, url }) => {
    const param = url.searchParams.get("encrypted_query_param");
    if (request.method === "GET") return response.writeHead(stored.has(param) ? 200 : 404).end(stored.get(param));
    if (slots.get(param)?.filesize !== body.length) return response.writeHead(400).end();
    stored.set(`${param}+/=`, body);
    response.writeHead(200, { "x-encrypted-param": `${param}+/=` }).end();
  });

  function fileOf({ image_item, file_item }) {
    const { media, file_name: name } = image_item ?? file_item;
    const slot = slots.get(media.encrypt_query_param.slice(0, -3));
    demand(slot.media_type === (image_item ? 1 : 3) && atob(media.aes_key) === slot.aeskey, "not what was uploaded");
    const data = crypt(createDecipheriv, Buffer.from(slot.aeskey, "hex"), stored.get(media.encrypt_query_param));
    demand(createHash("md5").update(data).digest("hex") === slot.rawfilemd5, "rawfilemd5");
    return { name, data };
  }

  const calls = {
    "msg/notifystart": () => ({ ret: 0 }),
    async getupdates({ get_updates_buf: cursor }, response) {
      const from = Number(atob(cursor));
      polls++;
      if (updates.length <= from) await Promise.race([once(news, "update"), once(response, "close")]);
      polls--;
      return json({ msgs: updates.slice(from), get_updates_buf: btoa(String(updates.length)) });
    },
    sendmessage({ msg }) {
      const { to_user_id: chat, item_list: [item, ...more] = [] } = msg;
      demand(msg.client_id && msg.message_type === 2 && msg.message_state === 2 && more.length === 0, "msg");
      const fault = platform.nextFault(chat);
      if (fault) throw new Refusal(fault.status, {}, fault.retryAfter ? { "retry-after": fault.retryAfter } : {});
      const allowance = allowances.get(chat);
      if (!allowance?.tokens.includes(msg.context_token) || allowance.left-- <= 0) return { ret: -2 };
      const shown = item.type === 1 ? { text: readWeChat(item.text_item.text) } : { text: "", file: fileOf(item) };
      platform.messages.push({ id: fresh(), chat, raw: msg, ...shown });
      return json({ message_id: String(lastId) });
    },
    getuploadurl(fields) {
      slots.set(fields.filekey, fields);
      return { upload_param: fields.filekey };
    },
    getconfig: () => ({ ret: 0, typing_ticket: "ticket" }),
    sendtyping({ typing_ticket, status }) {
      demand(typing_ticket === "ticket" && [1, 2].includes(status), "typing");
      return { ret: 0 };
    },
  };

  const platform = await startBase({
    name: "wechat",
    personId: (number) => `o9cq80_${number}-x@im.wechat`,
    route({ call, query, headers, fields, response }) {
      demand(headers["ilink-app-id"] === "bot" && headers["ilink-app-clientversion"], "app headers");
      if (call === "POST /ilink/bot/get_bot_qrcode") {
        demand(query.get("bot_type") === "3", "bot_type");
        return { qrcode: "a+b", qrcode_img_content: `${platform.url}/q/${fresh()}` };
      }
      if (call === "GET /ilink/bot/get_qrcode_status") {
        demand(query.get("qrcode") === "a+b", "qrcode");
        const step = platform.login.shift() ?? { status: "wait" };
        platform.verifyCodes.push(query.get("verify_code"));
        const login = { bot_token: TOKEN, ilink_user_id: platform.owner.id, baseurl: platform.url };
        return step.status === "confirmed" ? { ...login, ...step } : step;
      }
      demand(headers.authorizationtype === "ilink_bot_token" && /^\d+$/.test(atob(headers["x-wechat-uin"])), "headers");
      demand(fields.base_info.channel_version, "base_info");
      if (headers.authorization !== `Bearer ${TOKEN}` || platform.isStale)
        return { errcode: -14, errmsg: "session timeout" };
      return calls[call.replace("POST /ilink/bot/", "")](fields, response);
    },
  });

  function offer(message) {
    updates.push(message);
    news.emit("update");
  }

  function itemOf({ name, mime, data }) {
    const [key, param] = [randomBytes(16), fresh()];
    stored.set(param, crypt(createCipheriv, key, data));
    const full_url = `${cdn.url}/download?encrypted_query_param=${param}`;
    const media = { encrypt_query_param: param, aes_key: btoa(key.toString("hex")) };
    return isImage({ mime })
      ? { type: 2, image_item: { aeskey: key.toString("hex"), media: { full_url } } }
      : { type: 4, file_item: { media, file_name: name, len: String(data.length) } };
  }

  const { close } = platform;
  return Object.assign(platform, {
    env: { WECHAT_TOKEN: TOKEN },
    settings: { ...platform.settings, cdn_url: cdn.url },
    /** What the next polls of a QR code are answered with. */
    login: [],
    verifyCodes: [],
    isConnected: () => polls > 0,
    /** `items` replace the text. */
    say({ text, from = platform.owner, replyTo, files = [], items = undefined }) {
      const [id, context_token] = [fresh(), randomBytes(8).toString("base64")];
      allowances.set(from.id, { tokens: [context_token, ...(allowances.get(from.id)?.tokens ?? [])], left: 10 });
      const words = { type: 1, text_item: { text }, ref_msg: replyTo && { svr_id: replyTo } };
      const item_list = items ?? [...files.map(itemOf), words];
      offer({
        message_id: id,
        from_user_id: from.id,
        create_time_ms: Date.now(),
        message_type: 1,
        item_list,
        context_token,
      });
      return { id, chat: from.id };
    },
    redeliver: (id) => offer(updates.find(({ message_id }) => message_id === id)),
    /** As if a day had passed. */
    closeWindow: (person) => allowances.delete(person.id),
    dropConnections: () => platform.server.closeAllConnections(),
    close() {
      close();
      cdn.close();
    },
  });
}
