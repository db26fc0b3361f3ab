import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BOT = { number: "+15550100", uuid: "0b070000-0000-4000-8000-000000000000" };
const GROUP = "Pmpi+EfPWmsx/omLe9Nx2XF9HOE483p6iKiFj65iMwI=";
const SEND_KEYS = [
  "account",
  "recipient",
  "groupId",
  "message",
  "textStyle",
  "attachments",
  "quoteTimestamp",
  "quoteAuthor",
];

class RpcError extends Error {
  constructor(
    readonly code,
    message,
    readonly data = null,
  ) {
    super(message);
  }
}
/** A refusal that only a mistake in the client can cause. */
class Malformed extends RpcError {
  constructor(reason) {
    super(-1, reason);
  }
}

/** The text of `send`'s parameters. Throws where signal-cli refuses them or a phone would not show them whole. */
export function readSignalText({ message = "", textStyle = [] }) {
  if (!message.isWellFormed() || Buffer.byteLength(message) > 2000)
    throw new Malformed("the text is broken or too long");
  if (/[^\P{Cc}\n\t]/u.test(message)) throw new Malformed("the text holds a control character");
  for (const style of textStyle) {
    const [, start, length] = /^(\d+):(\d+):(BOLD|ITALIC|SPOILER|STRIKETHROUGH|MONOSPACE)$/.exec(style) ?? [];
    const piece = message.slice(+start, +start + +length);
    if (!piece || piece.length !== +length || !piece.isWellFormed()) throw new Malformed(`Invalid textStyle ${style}`);
  }
  return message;
}

/**
 * signal-cli's daemon on a Unix socket. As in its manual mode, messages wait until someone subscribes, and each is
 * handed over once. With `manual: false` every connection gets them unasked, and with none they are lost.
 * `push(envelope, rest)` passes on any envelope.
 */
export async function startSignal({ manual = true } = {}) {
  const [messages, refused, faults, waiting] = [[], [], [], []];
  const [sockets, subscribers, said, files, people] = [new Set(), new Set(), new Map(), new Map(), []];
  let clock = Date.now();
  const write = (socket, frame) => socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);

  function addPerson(name) {
    people.push({ id: randomUUID(), name, number: `+155502${String(people.length).padStart(2, "0")}` });
    return people.at(-1);
  }
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);

  function flush() {
    for (const result of subscribers.size > 0 || !manual ? waiting.splice(0) : []) {
      if (!manual) for (const socket of sockets) write(socket, { method: "receive", params: result });
      for (const socket of subscribers) write(socket, { method: "receive", params: { subscription: 0, result } });
    }
  }

  function push(envelope, rest = {}) {
    waiting.push({ envelope, account: BOT.number, ...rest });
    flush();
  }

  function chatOf({ recipient, groupId }) {
    if (!recipient === !groupId) throw new Malformed("No recipients given");
    if (groupId && groupId !== GROUP) throw new RpcError(-1, `Group not found: ${groupId}`);
    if (groupId) return groupId;
    if (!/^(\+\d+|[\da-f-]{36})$/.test(recipient)) throw new Malformed(`Invalid phone number '${recipient}'`);
    const person = people.find(({ id, number }) => recipient[0] === id || recipient[0] === number);
    if (!person) throw new RpcError(-1, `The user ${recipient} is not registered.`);
    return person.id;
  }

  function readFile(uri) {
    const [, name, data] = /^data:[\w.+-]+\/[\w.+-]+;filename=([^;,=]+);base64,(.+)$/.exec(uri) ?? [];
    if (!data) throw new Malformed("an attachment that is no data URI would be read as a path");
    return { name: decodeURIComponent(name), data: Buffer.from(data, "base64") };
  }

  const methods = {
    listGroups: () => [{ id: GROUP, name: "Family", isMember: true }],
    sendTyping: (params) => chatOf(params) && { timestamp: ++clock, results: [{ type: "SUCCESS" }] },
    subscribeReceive(_params, socket) {
      subscribers.add(socket);
      setImmediate(flush);
      return 0;
    },
    getAttachment({ id }) {
      if (!files.has(id)) throw new RpcError(-1, `Could not find attachment with ID: ${id}`);
      return { data: files.get(id).toString("base64") };
    },
    send(params) {
      const unknown = Object.keys(params).find((key) => !SEND_KEYS.includes(key));
      if (unknown) throw new Malformed(`${unknown} would be ignored`);
      const [chat, text, file] = [chatOf(params), readSignalText(params), params.attachments?.map(readFile)[0]];
      if (!text && !file) throw new Malformed("Sending empty message is not allowed");
      if (params.quoteTimestamp && !params.quoteAuthor) throw new Malformed("Quote author parameter is missing");
      const timestamp = ++clock;
      const fault = faults.find((each) => each.left > 0 && (!each.chat || each.chat === chat));
      if (fault) {
        fault.left--;
        const type = { 429: "RATE_LIMIT_FAILURE", 403: "UNREGISTERED_FAILURE" }[fault.status] ?? "NETWORK_FAILURE";
        const response = { timestamp, results: fault.results ?? [{ type, retryAfterSeconds: fault.retryAfter }] };
        // Depending on its version, signal-cli reports this as a result or as an error.
        if (fault.results) return response;
        throw new RpcError(fault.status === 429 ? -5 : -1, "Failed to send message", { response });
      }
      const replyTo = params.quoteTimestamp && `${params.quoteTimestamp}@${params.quoteAuthor}`;
      messages.push({ id: String(timestamp), chat, text, raw: params, replyTo, edits: 0, file });
      return { timestamp, results: [{ type: "SUCCESS" }] };
    },
  };

  const server = createServer((socket) => {
    const forget = () => sockets.delete(socket) && subscribers.delete(socket);
    sockets.add(
      socket
        .on("error", () => {})
        .on("end", forget)
        .on("close", forget),
    );
    const lines = createInterface({ input: socket }).on("error", () => {});
    lines.on("line", (line) => {
      const { jsonrpc, id, method, params } = JSON.parse(line);
      try {
        if (jsonrpc !== "2.0" || !methods[method]) throw new Malformed(`Method not implemented: ${method}`);
        if (params.account !== BOT.number) throw new RpcError(-32602, "Specified account does not exist");
        write(socket, { id, result: methods[method](params, socket) });
      } catch (error) {
        if (!(error instanceof RpcError) || error instanceof Malformed) refused.push(error.message);
        write(socket, { id, error: { code: error.code, message: error.message, data: error.data } });
      }
    });
  });
  const folder = mkdtempSync(join(tmpdir(), "limpet-signal-"));
  await once(server.listen(join(folder, "socket")), "listening");

  function say({ text = null, from = owner, chat = from.id, mention, replyTo, files: attached = [], bot, data }) {
    const timestamp = ++clock;
    const quoted = messages.find(({ id }) => id === replyTo);
    const dataMessage = {
      timestamp,
      message: mention && chat === GROUP ? `\ufffc ${text}` : text,
      mentions: mention && chat === GROUP ? [{ ...BOT, start: 0, length: 1 }] : undefined,
      groupInfo: chat === GROUP ? { groupId: GROUP, type: "DELIVER" } : undefined,
      quote: quoted && { id: Number(quoted.id), authorNumber: BOT.number, authorUuid: BOT.uuid, text: quoted.text },
      attachments: attached.map(({ name = null, mime, data }) => {
        const id = randomUUID();
        files.set(id, data);
        return { id, contentType: mime, filename: name, size: data.length };
      }),
      ...data,
    };
    // Signal has no bots. What the account says from another of its devices is the nearest thing.
    const envelope = bot
      ? { sourceNumber: BOT.number, sourceUuid: BOT.uuid, timestamp, syncMessage: { sentMessage: dataMessage } }
      : { sourceNumber: from.number, sourceUuid: from.id, sourceName: from.name, timestamp, dataMessage };
    const id = `${timestamp}@${from.id}`;
    said.set(id, envelope);
    push(envelope);
    return { id, chat };
  }

  function dropConnections() {
    subscribers.clear();
    for (const socket of sockets) socket.end();
  }

  return {
    name: "signal",
    settings: { owners: [owner.id], guests: [guest.id] },
    env: { SIGNAL_ACCOUNT: BOT.number, SIGNAL_SOCKET: join(folder, "socket") },
    ...{ owner, guest, stranger, addPerson, messages, refused, say, push, dropConnections, group: GROUP },
    directChat: (person) => person.id,
    isConnected: () => subscribers.size > 0,
    failSends: (count, fault) => void faults.push({ ...fault, left: count }),
    redeliver: (id) => push(said.get(id)),
    close() {
      dropConnections();
      server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
