// A real Synapse, behind a relay that notes what the bot sends and causes faults.
import { sendJson, serve } from "../http.ts";
import { startSynapse } from "../synapse.ts";
import { missing } from "../system.ts";
import { demand } from "./base.ts";

export const noSynapse = () => missing("synapse_homeserver");

const TAG = /<(\/?)(\w+)( href="[^"<>]*"| class="language-[^"<>]*")?>/g;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

/** What an app shows. Synapse does not look at HTML, so this does. */
export function readMatrixHtml(html) {
  const open = [];
  const text = html.replace(TAG, (_, closes, tag) => {
    if (tag === "br") return "\n";
    demand(/^(b|i|del|code|pre|a|blockquote)$/.test(tag), `the tag ${tag}`);
    demand(closes ? open.pop() === tag : open.push(tag), `an unmatched ${tag}`);
    return "";
  });
  demand(open.length === 0 && !/[<>]|&(?!lt;|gt;|amp;)/.test(text), `broken HTML: ${html}`);
  return text.replace(/&\w+;/g, (entity) => ENTITIES[entity]);
}

/** The accounts and rooms that a test starts with. Tests that leave the rooms' members alone can share them. */
export async function populate(synapse) {
  const [bot, owner, guest, stranger] = await Promise.all(["Limpet", "Ann", "Gus", "Sam"].map(synapse.register));
  const [direct, group] = await Promise.all([
    owner.createRoom([bot], { is_direct: true }),
    owner.createRoom([bot, guest, stranger], { name: "Book Club" }),
  ]);
  await Promise.all([bot.join(direct), ...[bot, guest, stranger].map((person) => person.join(group))]);
  return { synapse, bot, owner, guest, stranger, direct, group };
}

/** Without a `world` from `populate`, it starts a Synapse of its own. */
export async function startMatrix(world = undefined) {
  const { synapse, bot, owner, guest, stranger, direct, group } = world ?? (await populate(await startSynapse()));
  const [messages, refused, faults, polls, seen] = [[], [], [], new Set(), new Set()];
  const find = (id) => messages.find((message) => message.id === id);
  const textOf = ({ body, formatted_body }) => (formatted_body ? readMatrixHtml(formatted_body) : body);

  async function note(chat, id, raw) {
    if (seen.has(id)) return;
    seen.add(id);
    const { rel_type, event_id, "m.in_reply_to": reply } = raw["m.relates_to"] ?? {};
    if (rel_type === "m.replace") {
      const edited = find(event_id);
      return Object.assign(edited, { text: textOf(raw["m.new_content"]), raw, edits: edited.edits + 1 });
    }
    const data = raw.url && (await owner.call("GET", raw.url.replace("mxc://", "client/v1/media/download/")));
    const file = data && { name: raw.filename, data };
    messages.push({ id, chat, thread: event_id, text: textOf(raw), raw, replyTo: reply?.event_id, edits: 0, file });
  }

  const relay = await serve(async ({ request, response, body, url }) => {
    const [, chat, action, target] =
      /rooms\/([^/]+)\/(send|redact)\/([^/]+)/.exec(url.pathname)?.map(decodeURIComponent) ?? [];
    const faultAt = action === "send" ? faults.findIndex((fault) => (fault.chat ?? chat) === chat) : -1;
    const { status, retryAfter } = (faultAt >= 0 && faults.splice(faultAt, 1)[0]) || {};
    if (status)
      return sendJson(response, { errcode: "M_UNKNOWN" }, status, retryAfter && { "retry-after": retryAfter });
    const hungUp = new AbortController();
    if (Number(url.searchParams.get("timeout")) > 0) {
      polls.add(response);
      response.on("close", () => polls.delete(response) && hungUp.abort());
    }
    try {
      const { authorization, "content-type": type = "application/json" } = request.headers;
      const answer = await fetch(synapse.url + request.url, {
        ...{ method: request.method, headers: { authorization, "content-type": type } },
        ...{ body: body.length > 0 ? body : undefined, signal: hungUp.signal },
      });
      const data = Buffer.from(await answer.arrayBuffer());
      if ([400, 413].includes(answer.status)) refused.push(String(data));
      if (answer.ok && action === "send") await note(chat, JSON.parse(data).event_id, JSON.parse(body));
      if (answer.ok && action === "redact") find(target).deleted = true;
      response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") }).end(data);
    } catch (error) {
      if (!hungUp.signal.aborted) refused.push(error.message);
      response.destroy();
    }
  });

  async function contentOf({ text = "", from, mention, files: [file] = [], bot: isBot }) {
    const mentions = { "m.mentions": mention ? { user_ids: [bot.id] } : {} };
    const body = mention ? `${bot.name}: ${text}` : text;
    if (!file) return { msgtype: isBot ? "m.notice" : "m.text", body, ...mentions };
    const { content_uri: url } = await from.call("POST", "media/v3/upload", new Blob([file.data], { type: file.mime }));
    const info = { mimetype: file.mime, size: file.data.length };
    return { msgtype: "m.file", body: body || file.name, filename: file.name, url, info, ...mentions };
  }

  async function say({ from = owner, chat = direct, thread = undefined, replyTo = undefined, ...rest }) {
    const reply = (replyTo ?? thread) && { "m.in_reply_to": { event_id: replyTo ?? thread } };
    const relation = thread ? { rel_type: "m.thread", event_id: thread, is_falling_back: !replyTo, ...reply } : reply;
    return {
      id: await from.send(chat, { ...(await contentOf({ from, ...rest })), "m.relates_to": relation }),
      chat,
      thread,
    };
  }

  return {
    ...{ name: "matrix", bot, owner, guest, stranger, group, messages, refused, say },
    settings: { api_url: relay.url, owners: [owner.id], guests: [guest.id] },
    env: { MATRIX_HOMESERVER: relay.url, MATRIX_TOKEN: await bot.logIn() },
    /** Someone in the group who is in no list. */
    addPerson: () => stranger,
    directChat: () => direct,
    startThread: async (id) => ({ chat: group, thread: id ?? (await say({ text: "a topic", chat: group })).id }),
    isConnected: () => polls.size > 0,
    failSends: (count, fault) => void faults.push(...Array(count).fill({ status: 429, ...fault })),
    dropConnections() {
      for (const poll of polls) poll.destroy();
    },
    async close() {
      relay.close();
      if (!world) await synapse.close();
    },
  };
}
