import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sendJson, serve } from "../http.ts";
import { freePort } from "../ports.ts";

const [TOKEN, APP_SECRET, VERIFY_TOKEN] = ["EAAlocal-test-token", "local-app-secret", "local-verify-token"];
const METADATA = { display_phone_number: "15550100", phone_number_id: "106540352242922" };
const [ACCOUNT, APP] = ["1022901293", "634974688087057"];
const UPLOAD_TYPES =
  /^(audio\/(aac|amr|mpeg|mp4|ogg)|image\/(jpeg|png|webp)|video\/(mp4|3gpp)|text\/plain|application\/(pdf|msword|vnd\.(ms-|openxmlformats-).+))$/;
const WINDOW_CLOSED = {
  code: 131047,
  title: "Re-engagement message",
  error_data: { details: "More than 24 hours have passed." },
};

class Refused extends Error {
  constructor(
    readonly code,
    message,
    readonly status = 400,
    readonly headers = {},
  ) {
    super(message);
  }
}
/** A refusal that only a mistake in the client can cause. */
class Malformed extends Refused {
  constructor(reason) {
    super(100, reason);
  }
}

/** What a reader sees of a text. Throws where WhatsApp refuses it. */
export function readWhatsAppText(body) {
  if (!body?.trim() || body.length > 4096 || !body.isWellFormed())
    throw new Malformed("text.body is empty, broken or too long");
  const marked = /```\n?([\s\S]+?)\n?```|(?<![\p{L}\d\u00ad])([*_~`])(\S(?:[^\n]*?\S)??)\2(?![\p{L}\d\u00ad])/gu;
  const unmark = (text) =>
    text.replace(marked, (_, block, marker, inner) => block ?? (marker === "`" ? inner : unmark(inner)));
  return unmark(body).replace(/[\u00ad\u200b]/g, "");
}

/**
 * The Cloud API and the caller of its webhook, which repeats each call until it gets a 200.
 * Everyone's 24-hour window starts open. `closeWindow(person, how)` makes free text fail until they write: by
 * "webhook" after a 200, "early" by a webhook that overtakes the 200, or in the "answer".
 * `failLater(count, error)` fails the next sends by webhook, `push(value)` sends any change, and `settled()` resolves
 * when no call is left.
 */
export async function startWhatsApp() {
  const [messages, refused, faults, lateFaults, queue, people] = [[], [], [], [], [], []];
  const [media, said, closed] = [new Map(), new Map(), new Map()];
  /** A test account starts with an app of Meta's own. */
  const subscribedApps = new Set(["2202427980234937", APP]);
  const port = await freePort();
  const webhookUrl = `http://127.0.0.1:${port}/webhook`;
  let [count, connected, running] = [0, false, true];

  function addPerson(name) {
    people.push({ id: String(15550200 + people.length), name, userId: `US.134912086553027419${people.length}` });
    return people.at(-1);
  }
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);

  function push(value) {
    const changes = [{ field: "messages", value: { messaging_product: "whatsapp", metadata: METADATA, ...value } }];
    const json = JSON.stringify({ object: "whatsapp_business_account", entry: [{ id: ACCOUNT, changes }] });
    // Meta signs the escaped form, so a client that parses first gets another signature.
    queue.push(json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));
  }

  async function callWebhook() {
    const body = subscribedApps.has(APP) ? queue[0] : undefined;
    const signature = body && `sha256=${createHmac("sha256", APP_SECRET).update(body).digest("hex")}`;
    const response = await (body
      ? fetch(webhookUrl, { method: "POST", body, headers: { "x-hub-signature-256": signature } })
      : fetch(`${webhookUrl}?hub.mode=subscribe&hub.verify_token=${VERIFY_TOKEN}&hub.challenge=1158201444`));
    const text = await response.text();
    if (!body) connected = text === "1158201444";
    return body && response.status === 200 && queue.shift();
  }
  void (async () => {
    while (running) if (!(await callWebhook().catch(() => (connected = false)))) await sleep(50);
  })();

  async function settled() {
    while (queue.length > 0 && running) await sleep(10);
  }

  function readContent({ type, ...body }) {
    if (type === "text") return { text: readWhatsAppText(body.text.body) };
    if (type === "template") {
      const { name, language, components } = body.template;
      if (name !== "report" || language.code !== "en_US")
        throw new Refused(132001, "Template name does not exist in the translation", 404);
      const { text } = components[0].parameters[0];
      if (/[\n\t]| {5}/.test(text) || text.length > 1000) throw new Malformed("bad template parameter");
      return { text: `From your assistant: ${text}`, template: name };
    }
    const file = media.get(body[type]?.id);
    if (!file) throw new Refused(131053, "Media upload error");
    if (type !== "document" && !file.mime.startsWith(type)) throw new Malformed(`${file.mime} is no ${type}`);
    return { text: "", file: { name: body[type].filename, data: file.data } };
  }

  async function postMessage(body) {
    if (body.messaging_product !== "whatsapp") throw new Malformed("messaging_product is required");
    if (body.status === "read") {
      if (!said.has(body.message_id)) throw new Malformed("unknown message_id");
      return { success: true };
    }
    const person = people.find(({ id, userId }) => (body.to ? body.to === `+${id}` : body.recipient === userId));
    if (!person) throw new Malformed("unknown recipient");
    const content = readContent(body);
    const fault = faults.find(({ left, chat }) => left > 0 && (!chat || chat === person.id));
    if (fault) {
      fault.left--;
      const code = fault.code ?? { 429: 130429, 403: 131031 }[fault.status] ?? 131000;
      throw new Refused(code, "Injected", fault.status, fault.retryAfter && { "retry-after": fault.retryAfter });
    }
    const how = !content.template && closed.get(person.id);
    if (how === "answer") throw new Refused(WINDOW_CLOSED.code, WINDOW_CLOSED.title);
    const id = `wamid.out${++count}==`;
    const error = how ? WINDOW_CLOSED : lateFaults.shift();
    const report = (status, errors) =>
      push({
        statuses: [
          { id, status, errors, recipient_id: person.id, biz_opaque_callback_data: body.biz_opaque_callback_data },
        ],
      });
    report("sent");
    if (error) for (const _repeat of [1, 2]) report("failed", [error]);
    else {
      messages.push({ id, chat: person.id, raw: body, edits: 0, ...content });
      report("delivered");
    }
    if (how === "early") await settled();
    return { messaging_product: "whatsapp", messages: [{ id }] };
  }

  function keep(file) {
    media.set(String(++count), file);
    return String(count);
  }

  async function route({ request, url: { pathname, searchParams }, body }) {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) throw new Refused(190, "Invalid OAuth access token", 401);
    const [, version, id, edge] = pathname.split("/");
    if (version === "files") return media.get(id).data;
    if (media.has(id)) return { id, url: `${graph.url}/files/${id}` };
    if (id === ACCOUNT && edge === "subscribed_apps")
      return request.method === "POST"
        ? { success: Boolean(subscribedApps.add(APP)) }
        : { data: [...subscribedApps].map((id) => ({ whatsapp_business_api_data: { id } })) };
    if (id !== METADATA.phone_number_id) throw new Refused(100, `Object with ID '${id}' does not exist`);
    if (searchParams.get("fields") === "health_status") {
      const entities = Object.entries({ PHONE_NUMBER: id, WABA: ACCOUNT, APP });
      return { id, health_status: { entities: entities.map(([entity_type, id]) => ({ entity_type, id })) } };
    }
    if (!edge) return { id, display_phone_number: "+1 555-0100", verified_name: "Limpet" };
    const content = new Response(body, { headers: { "content-type": request.headers["content-type"] } });
    if (edge === "messages") return postMessage(await content.json());
    const form = await content.formData();
    const file = form.get("file");
    if (form.get("messaging_product") !== "whatsapp" || !UPLOAD_TYPES.test(file.type))
      throw new Malformed(`cannot upload ${file.type}`);
    return { id: keep({ mime: file.type, data: Buffer.from(await file.arrayBuffer()) }) };
  }

  const graph = await serve(async (call) => {
    try {
      const result = await route(call);
      if (Buffer.isBuffer(result)) call.response.end(result);
      else sendJson(call.response, result);
    } catch (error) {
      if (!(error instanceof Refused) || error instanceof Malformed) refused.push(error.message);
      sendJson(
        call.response,
        { error: { code: error.code, message: error.message } },
        error.status ?? 500,
        error.headers,
      );
    }
  });

  /** `fields` replace those of the message. */
  function say({ text, from = owner, replyTo, files: [file] = [], fields }) {
    const id = `wamid.in${++count}==`;
    const type = file ? (/^(image|audio|video)/.exec(file.mime)?.[0] ?? "document") : "text";
    const voice = type === "audio" || undefined;
    const content = file
      ? { id: keep(file), mime_type: file.mime, filename: file.name, caption: text, voice }
      : { body: text };
    const context = replyTo && { id: replyTo, from: METADATA.display_phone_number };
    const timestamp = String(Math.floor(Date.now() / 1000));
    said.set(id, {
      contacts: [{ wa_id: from.id, user_id: from.userId, profile: { name: from.name } }],
      messages: [
        { id, from: from.id, from_user_id: from.userId, timestamp, type, [type]: content, context, ...fields },
      ],
    });
    closed.delete(from.id);
    push(said.get(id));
    return { id, chat: from.id };
  }

  return {
    name: "whatsapp",
    settings: { api_url: `${graph.url}/v23.0`, port, owners: [owner.id], guests: [guest.id] },
    env: {
      WHATSAPP_TOKEN: TOKEN,
      WHATSAPP_PHONE_NUMBER_ID: METADATA.phone_number_id,
      WHATSAPP_APP_SECRET: APP_SECRET,
      WHATSAPP_VERIFY_TOKEN: VERIFY_TOKEN,
    },
    ...{ owner, guest, stranger, addPerson, messages, refused, say, push, settled, webhookUrl, faults },
    directChat: (person) => person.id,
    unsubscribe: () => subscribedApps.delete(APP),
    isConnected: () => connected,
    failSends: (count, fault) => void faults.push({ ...fault, left: count }),
    failLater: (count, error) => void lateFaults.push(...Array(count).fill(error)),
    closeWindow: (person, how = "webhook") => void closed.set(person.id, how),
    dropConnections: () => graph.server.closeIdleConnections(),
    redeliver: (id) => push(said.get(id)),
    close() {
      running = false;
      graph.close();
    },
  };
}
