import { formatAddress } from "../../channels/address.ts";
import type { Attachment, Channel, Quote } from "../../channels/contract.ts";
import { tooSlow } from "../../channels/http.ts";
import { outsideText, withoutOutsideText } from "../access/reach.ts";
import { clip } from "../agent/room.ts";
import type { Input, RunSpec } from "../agent/run.ts";
import type { Run } from "../agent/tool.ts";
import { withDeadline } from "../base/abort.ts";
import { DAY_MS } from "../base/duration.ts";
import { UserError } from "../base/errors.ts";
import { joined } from "../base/messages.ts";
import { formatTime } from "../base/time.ts";
import { asQuote, type InboxItem } from "../store/inbox.ts";
import type { Origin } from "../store/origin.ts";
import type { OutboxRow } from "../store/outbox.ts";
import { Attachments, type Piece } from "./attachments.ts";
import { parseCommand, sameName } from "./commands/command.ts";
import { type Core, shortcutsOf } from "./core.ts";

const REPORTS_AT_MOST = 5;
const REPORTS_SINCE_MS = 7 * DAY_MS;
const QUOTE_TOKENS = 3000;
const THREAD_START_MS = 5000;

interface Turn extends Pick<RunSpec, "recap"> {
  channel: Channel | undefined;
  model: string | undefined;
  /** The messages join a turn that is under way. */
  steers: boolean;
}

/** Turns one person's messages into a user turn, with the context that a reader of the chat would have. */
export class Composer {
  private readonly attachments: Attachments;

  constructor(private readonly core: Core) {
    this.attachments = new Attachments(core);
  }

  /** `items` is not empty. Each attachment that cannot be had is refused in the chat, and the model is told. */
  async compose(items: InboxItem[], run: Run, { channel, model, steers, recap }: Turn): Promise<Input> {
    const { store, extensions } = this.core;
    const spoken = items.filter((item) => !item.message.wake);
    const wakes = items.flatMap((item) => item.message.wake ?? []);
    const [first] = spoken;
    const woken = {
      said: "",
      notes: [(!steers && recap?.(run)) || [], wakes.map(({ note }) => note)].flat(),
      onLogged() {
        for (const { id } of items) store.inbox.markLogged(id, run.sessionId);
        for (const source of wakes.flatMap(({ sources }) => sources)) run.reach.noteRead(source);
      },
    };
    if (!first) return woken;
    const { origin, message } = first;
    const reports = this.unseenReports(first, run.sessionId);
    const talk = origin.direct
      ? []
      : store.lanes.talk(talkAddresses(first), store.lanes.get(first.lane).seenTalkId, first.receivedMs);
    const pieces: Piece[] = reports.map((report) => this.describeReport(report));
    if (talk.length > 0) {
      const lines = talk.map(({ speaker, text }) => `${speaker}: ${text}`.replaceAll("\n", "\n  "));
      pieces.push({ note: outsideText("earlier talk in this group", lines.join("\n")), outside: true });
    }
    const start = await this.threadStart(first, run, channel).catch((err: unknown) => {
      run.signal.throwIfAborted();
      this.core.log.debug({ err }, "Could not read the start of a thread");
      pieces.push({ note: "[The first message of this thread could not be read.]" });
      return undefined;
    });
    if (start) pieces.push(...this.describeQuote(start, "Under", "the first message of this thread", origin));
    for (const item of spoken) {
      const { embedded } = item.message;
      const replyTo = this.repliedTo(item, channel);
      const quotes = item === first ? [start, replyTo] : [replyTo];
      const quoted = [...quotes.flatMap(filesOf), ...(embedded?.attachments ?? [])];
      pieces.push(...this.describe(item, replyTo, run.sessionId));
      pieces.push(...(await this.attachments.read(item, quoted, run, channel, model)));
    }
    const refusals = pieces.flatMap((piece) => piece.refusal ?? []);
    // With nothing else to answer, the refusal is the answer. A turn under way has something else.
    if (!steers && wakes.length === 0 && isAllRefused(items, pieces)) throw new UserError(joined(refusals));
    for (const refusal of refusals) run.announce(refusal);
    const said = pieces.flatMap((piece) => piece.said || []).join("\n");
    const images = pieces.flatMap((piece) => piece.image ?? []);
    const files = spoken.flatMap(({ message }) => message.attachments ?? []).map(({ name }) => name);
    const name = JSON.stringify(message.sender.name.replace(/[[\]]/g, "").slice(0, 60).toWellFormed());
    const recalled = await Promise.all(extensions.all.flatMap((each) => each.turnNotes?.(said, run) ?? []));
    return {
      said,
      typed: withoutOutsideText(said),
      speaker: `${name} (${origin.role})`,
      notes: [...woken.notes, ...recalled.flat(), ...pieces.flatMap((piece) => piece.note ?? [])],
      images: images.length > 0 ? images : undefined,
      files: files.length > 0 ? files : undefined,
      quotable: channel?.quotesById ? spoken.map(({ message }) => asQuote(message)) : undefined,
      outside: pieces.some((piece) => piece.outside),
      onLogged: () => {
        woken.onLogged();
        store.lanes.markSeen(first.lane, reports.at(-1)?.id ?? 0, talk.at(-1)?.id ?? 0);
      },
    };
  }

  /** A thread's first message, for a session that begins under it. A report is told as such. */
  private async threadStart({ lane, origin, message }: InboxItem, run: Run, channel: Channel | undefined) {
    const { sessions, inbox, outbox } = this.core.store;
    const { thread, chat, parentChat = chat, replyTo } = message;
    const isKnown =
      !thread ||
      thread === replyTo?.id ||
      inbox.laneOf(origin.channel, chat, thread) === lane ||
      outbox.reportShownAs({ channel: origin.channel, chat: parentChat }, thread) ||
      sessions.hasTurns(run.sessionId);
    if (isKnown) return undefined;
    return withDeadline(run.signal, THREAD_START_MS, tooSlow, async (signal) =>
      channel?.threadStart?.(message, signal),
    );
  }

  private repliedTo({ origin, message: { replyTo } }: InboxItem, channel: Channel | undefined): Quote | undefined {
    if (!replyTo || !(replyTo.isUnseen || channel?.quotesById)) return replyTo;
    const { inbox, outbox } = this.core.store;
    return outbox.quote(origin, replyTo.id) ?? inbox.quote(origin, replyTo.id) ?? replyTo;
  }

  private describeQuote(quote: Quote, relation: string, source: string, origin: Origin): Piece[] {
    const { text, fromBot, senderId, senderName = "someone", forwarded } = quote;
    if (!text) return [];
    if (quote.isUnseen) return [{ note: `[${relation}: ${text}]` }];
    const words = clip(this.core.settings.secrets.mask(text), QUOTE_TOKENS);
    const isOwn = senderId === origin.sender && !forwarded;
    // In a group the bot's words may be an answer to someone else, made from their text.
    if (origin.direct && !forwarded && (fromBot || isOwn))
      return [{ note: `[${relation} ${isOwn ? "their own" : "your"} message: ${JSON.stringify(words)}]` }];
    const author = `${forwarded ? "passed on by" : "by"} ${fromBot ? "you" : senderName}`;
    return [{ note: outsideText(`${source}, ${author}`, words), outside: !isOwn }];
  }

  private describe({ message, origin }: InboxItem, replyTo: Quote | undefined, sessionId: string): Piece[] {
    const { text, embedded, editOf, forwarded } = message;
    const pieces = replyTo ? this.describeQuote(replyTo, "In reply to", "the message replied to", origin) : [];
    if (embedded?.text) {
      const words = this.core.settings.secrets.mask(embedded.text);
      pieces.push({ note: outsideText("shown with their message", words), outside: true });
    }
    if (editOf) pieces.push({ note: "[This is an edit of an earlier message, and replaces it.]" });
    const command = forwarded ? undefined : parseCommand(text);
    const shortcut = command && shortcutsOf(this.core, origin).find(({ name }) => sameName(name, command.name));
    if (shortcut) pieces.push({ note: shortcut.note(sessionId) });
    else if (command)
      pieces.push({
        note: `[/${command.name} did not run as a command. If it was meant as one, say that nothing changed, and point to /help.]`,
      });
    return [...pieces, forwarded ? { said: outsideText("forwarded message", text), outside: true } : { said: text }];
  }

  /** Reports delivered here since the last turn, and the one that this message or its thread hangs under. */
  private unseenReports({ lane, origin, message }: InboxItem, sessionId: string): OutboxRow[] {
    const { outbox, lanes, sessions } = this.core.store;
    const { seenReportId } = lanes.get(lane);
    const chat = { channel: origin.channel, chat: message.parentChat ?? origin.chat };
    const under = origin.thread && seenReportId === 0 ? outbox.reportShownAs(chat, origin.thread) : undefined;
    const repliedTo = message.replyTo && outbox.reportShownAs(origin, message.replyTo.id);
    const recent = under ? [] : outbox.reports(origin, seenReportId, Date.now() - REPORTS_SINCE_MS, REPORTS_AT_MOST);
    // What an earlier conversation here sent went with it, as its replies did.
    const news = recent.filter(({ sessionId }) => {
      const from = sessions.get(sessionId);
      return !(from?.kind === "chat" && from.endedMs !== null && formatAddress(from.origin) === formatAddress(origin));
    });
    const byId = new Map([under, repliedTo, ...news].flatMap((row) => (row ? [[row.id, row] as const] : [])));
    return [...byId.values()].filter((row) => row.markdown && row.sessionId !== sessionId).sort((a, b) => a.id - b.id);
  }

  private describeReport({ channel, chat, markdown, outside, createdMs }: OutboxRow): Piece {
    const time = formatTime(createdMs, this.core.people.readers.zoneAt({ channel, chat }));
    const text = outside ? outsideText("your report, made from outside sources", markdown) : markdown;
    return { note: `[You sent this to the chat at ${time}:\n${text}]`, outside: outside === 1 };
  }
}

function isAllRefused(items: InboxItem[], pieces: Piece[]): boolean {
  const sent = items.flatMap(({ message }) => message.attachments ?? []).length;
  const hasWords = items.some(({ message }) => message.text.trim());
  return !hasWords && sent > 0 && pieces.filter(({ refusal, isOwn }) => refusal && isOwn).length === sent;
}

/** Of what the bot sent, only a picture is fetched again: the model knows the words of the rest. */
const filesOf = (quote: Quote | undefined): Attachment[] =>
  quote?.attachments?.filter(({ kind }) => !quote.fromBot || kind === "image") ?? [];

/** A thread that is opened by addressing the bot comes out of the talk in its chat. */
function talkAddresses({ origin, message }: InboxItem): string[] {
  const chat = formatAddress({ channel: origin.channel, chat: origin.chat });
  return origin.thread === message.id ? [formatAddress(origin), chat] : [formatAddress(origin)];
}
