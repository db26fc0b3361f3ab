import { sha256 } from "../../src/base/files.ts";
import { type Channel, ChannelError, type Finding, type Host, type Inbound } from "../contract.ts";
import { failedCheck, networkFix, refusedBy } from "../findings.ts";
import { isPassingStatus, uploadMs } from "../http.ts";
import { say as common } from "../messages.ts";
import { recentIds } from "../recent.ts";
import { type Connection, holdConnection } from "../socket/connection.ts";
import { renderMarkers } from "../whatsapp/format.ts";
import type { Account, Baileys, Message, Sendable, Socket } from "./baileys.ts";
import { download, sendableOf } from "./files.ts";
import { say } from "./messages.ts";
import { jidOf, parseMessage, userOf } from "./parse.ts";
import { failureOf, Session, Unlinked } from "./session.ts";

const ACK_DEADLINE_MS = 60_000;
const REMEMBERED_MESSAGES = 200;
/** In a chat with oneself, both sides' messages look alike. */
const SIGNATURE = "*Limpet*\n";

export async function openWhatsAppWeb(settings: { session: string; api_url?: string }, host: Host): Promise<Channel> {
  const baileys = await host.importExtra<Baileys>("whatsappweb");
  const session = new Session(baileys, host, settings.session, settings.api_url);
  const isSpare = session.has("spare");
  const sent = recentIds(host.state, "sent", REMEMBERED_MESSAGES);
  /** Baileys has acknowledged these, so WhatsApp will not offer them again. */
  const unstored: Inbound[] = [];
  let reading = Promise.resolve();
  let online: Socket | undefined;

  function linkedAccount(): Account {
    const { account } = session;
    if (!account) throw new ChannelError("fatal", say.notLinked());
    if (session.has("unlinked")) throw new Unlinked();
    return account;
  }

  function store(): void {
    for (; unstored[0]; unstored.shift()) host.receive(unstored[0]);
  }

  async function take(messages: Message[], socket: Socket): Promise<void> {
    const reader = {
      account: session.account as Account,
      isSpare,
      unwrap: baileys.normalizeMessageContent,
      numberOf: (hidden: string) => socket.signalRepository.lidMapping.getPNForLID(hidden),
      knows: host.knows,
      wasSent: (id: string) => sent.all().includes(id),
    };
    for (const message of messages) {
      const inbound = await parseMessage(message, reader).catch((error: unknown) =>
        host.warn(common.unreadable({ cause: String(error) })),
      );
      if (inbound) unstored.push(inbound);
    }
    store();
  }

  async function connect(connection: Connection): Promise<void> {
    linkedAccount();
    // While nothing can be stored it stays away, and WhatsApp keeps the rest.
    store();
    const socket = await session.connect(connection);
    socket.ev.on("messages.upsert", ({ messages }) => {
      reading = reading.then(() => take(messages, socket)).catch(connection.fail);
    });
    socket.ev.on("connection.update", ({ connection: state }) => {
      if (state !== "open" || connection.signal.aborted) return;
      online = socket;
      reading = reading.then(host.connected).catch(connection.fail);
    });
  }

  async function listen(signal: AbortSignal): Promise<void> {
    try {
      await holdConnection(signal, connect);
    } catch (error) {
      if (error instanceof Unlinked) session.mark("unlinked");
      throw error;
    } finally {
      online = undefined;
      await reading;
    }
  }

  /** It never connects for this: a device has one connection, and whoever holds it gets the messages. */
  async function post(chat: string, key: string, content: Sendable, signal: AbortSignal, bytes = 0): Promise<string> {
    const number = userOf(linkedAccount().id);
    if (!isSpare && chat !== number) throw new ChannelError("permanent", say.onlySelf({ number }));
    signal.throwIfAborted();
    if (!online) throw new ChannelError("transient", say.notConnected());
    // In the form of WhatsApp Web's ids, and the same at each try.
    const messageId = `3EB0${sha256(key).slice(0, 18).toUpperCase()}`;
    sent.add(messageId);
    const [answer] = await Promise.all([
      online.waitForMessage(messageId, ACK_DEADLINE_MS + uploadMs(bytes)),
      online.sendMessage(jidOf(chat), content, { messageId }),
    ]).catch((error: unknown) => {
      // Here these are about the chat, such as a group that the number has left.
      const status = Object(error).output?.statusCode;
      throw [400, 401, 403, 404].includes(status) ? refusal(status, Object(error).message) : failureOf(error);
    });
    if (!answer) throw new ChannelError("transient", common.silent({ platform: "WhatsApp" }));
    if (answer.attrs.error) throw refusal(Number(answer.attrs.error));
    return messageId;
  }

  async function check(): Promise<Finding[]> {
    const number = userOf(linkedAccount().id);
    const findings: Finding[] = [{ ok: true, text: say.linked({ number, whose: isSpare ? "spare" : "own" }) }];
    if (!isSpare && !host.knows(number))
      findings.push({ ok: false, text: say.notOwner({ number }), fix: say.notOwnerFix() });
    return findings;
  }

  const setTyping = async (state: "composing" | "paused", chat: string): Promise<void> =>
    isSpare ? online?.sendPresenceUpdate(state, jidOf(chat)) : undefined;

  return {
    listen,
    render: renderMarkers,
    check: () => check().catch((error) => failedCheck(error, networkFix("whatsappweb"))),
    gapMs: () => 2000,

    send({ chat }, { chunk, asPlain, key }, signal) {
      const text = (isSpare ? "" : SIGNATURE) + (asPlain ? chunk.plain : chunk.markup);
      // A preview would fetch a URL that the model wrote.
      return post(chat, key, { text, linkPreview: null }, signal);
    },

    sendFile: async ({ chat }, file, signal) => post(chat, file.key, await sendableOf(file), signal, file.data.length),
    download: ({ ref }, signal) => download(settings.api_url, ref, signal),
    showTyping: ({ chat }) => setTyping("composing", chat),
    hideTyping: ({ chat }) => setTyping("paused", chat),
  };
}

const refusal = (status: number, reason?: string): ChannelError =>
  new ChannelError(isPassingStatus(status) ? "transient" : "permanent", refusedBy("WhatsApp", reason, status));
