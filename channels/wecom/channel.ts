import { sha256 } from "../../src/base/files.ts";
import { type Channel, ChannelError, type Chunk, type Finding, type Host } from "../contract.ts";
import { failedCheck, networkFix } from "../findings.ts";
import { ifRefused } from "../http.ts";
import { backslashed, commonMark } from "../markdown/commonmark.ts";
import { renderChunks } from "../markdown/index.ts";
import { RecentMap } from "../recent.ts";
import { watchGaps } from "../socket/gaps.ts";
import { ReceivedFiles, upload } from "./files.ts";
import { Inbox } from "./inbox.ts";
import { Evicted, Link, SharedLink, type WeComSettings } from "./link.ts";
import { say } from "./messages.ts";
import type { Callback } from "./parse.ts";
import { Question } from "./question.ts";

// A message may have 20,480 bytes. A bot can send only Markdown, so plain text is escaped too.
const formatted = commonMark(6000, backslashed);
const markdown = { ...formatted, escapePlain: formatted.escape };
/** Three heartbeats. */
const ALIVE_FOR_MS = 90_000;
const RIVAL_PAUSE_MS = 60_000;
const REMEMBERED_QUESTIONS = 200;

export const renderWeCom = (text: string): Chunk[] => renderChunks(text, markdown);

export function openWeCom(settings: WeComSettings, host: Host): Channel {
  const files = new ReceivedFiles(host);
  const inbox = new Inbox(host, files);
  const questions = new RecentMap<Question>(REMEMBERED_QUESTIONS);
  /** Tells other processes that these very credentials are in use. */
  const aliveKey = `alive:${sha256(`${settings.bot_id} ${settings.secret}`).slice(0, 8)}`;
  let listening: AbortSignal | undefined;
  let evictedAtMs = 0;

  function noteAlive(isAlive: boolean): void {
    try {
      host.state.set(aliveKey, isAlive ? String(Date.now()) : undefined);
    } catch (error) {
      // A full disk is no reason to give up the connection, without which messages are lost.
      host.log.debug({ err: error }, "Could not note that WeCom is connected");
    }
  }

  function message(callback: Callback, requestId: string): void {
    if (!listening) return void inbox.hold(callback);
    if (!questions.has(callback.msgid))
      questions.set(
        callback.msgid,
        new Question(shared, requestId, listening, host.wordsFor(callback.from?.userid ?? "", say.stillWorking())),
      );
    inbox.take(callback, listening);
  }

  function alive(): void {
    if (!listening) return;
    noteAlive(true);
    inbox.retry();
  }

  const shared = new SharedLink(() => new Link(settings, { message, alive }));

  async function listen(signal: AbortSignal): Promise<void> {
    listening = signal;
    try {
      await inbox.takeHeld(signal);
      await shared.use(signal, (link) => {
        alive();
        host.connected();
        watchGaps(host, link.ended);
        return link.whileOpen(new Promise(() => {}), signal).finally(() => noteAlive(false));
      });
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Evicted)) throw error;
      // Once may be a passing visitor. Twice is a rival, and the two would evict each other without end.
      const isRival = Date.now() - evictedAtMs < 2 * RIVAL_PAUSE_MS;
      evictedAtMs = Date.now();
      throw isRival ? new Evicted(RIVAL_PAUSE_MS) : error;
    } finally {
      listening = undefined;
    }
  }

  async function check(signal: AbortSignal): Promise<Finding[]> {
    // The only way to try the secret is to connect, which would evict a running gateway.
    if (Date.now() - Number(host.state.get(aliveKey)) < ALIVE_FOR_MS)
      return [{ ok: true, text: say.connected({ botId: settings.bot_id }) }];
    return shared.use(signal, async () => [{ ok: true, text: say.accepted({ botId: settings.bot_id }) }]);
  }

  const push = (link: Link, chatid: string, content: object, signal: AbortSignal): Promise<unknown> =>
    link.request("aibot_send_msg", { chatid, ...content }, signal).catch(
      ifRefused(({ text }) => {
        throw new ChannelError("permanent", say.cannotWriteFirst({ problem: text }));
      }),
    );

  return {
    listen,
    render: renderWeCom,
    check: (signal) => check(signal).catch((error) => failedCheck(error, networkFix("wecom"))),
    // A chat takes 30 messages a minute.
    gapMs: () => 2000,

    // WeCom gives a sent message no id, so its key stands in.
    send: ({ chat }, { chunk, asPlain, key, replyTo }, signal) =>
      shared.use(signal, async (link) => {
        const content = asPlain ? chunk.plain : chunk.markup;
        const unasked = () => push(link, chat, { msgtype: "markdown", markdown: { content } }, signal);
        const question = questions.get(replyTo ?? "");
        await (question ? question.answer(key, content, signal).catch(ifRefused(unasked)) : unasked());
        return key;
      }),

    sendFile: ({ chat }, file, signal) =>
      shared.use(signal, async (link) => {
        await push(link, chat, await upload(link, file, signal), signal);
        return file.key;
      }),

    download: (attachment, signal) => files.read(attachment, signal),
    showTyping: async (_place, id, signal) => questions.get(id)?.showWork(signal),
    hideTyping: async (_place, id) => questions.get(id)?.endWork(),
  };
}
