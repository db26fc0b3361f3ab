import { formatAddress } from "../../channels/address.ts";
import type { Channel } from "../../channels/contract.ts";
import { isOwner } from "../access/policy.ts";
import { outsideText } from "../agent/outside.ts";
import type { Input } from "../agent/run.ts";
import type { Run } from "../agent/tool.ts";
import { DAY_MS } from "../base/duration.ts";
import { formatTime } from "../base/time.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { OutboxRow } from "../store/outbox.ts";
import { Attachments, type Piece } from "./attachments.ts";
import { parseCommand, sameName } from "./commands/command.ts";
import type { Core } from "./core.ts";
import { shortcutsOf } from "./core.ts";

const REPORTS_AT_MOST = 5;
const REPORTS_SINCE_MS = 7 * DAY_MS;
const QUOTE_CHARS = 2000;

/** Turns one person's messages into a user turn, with the context that a reader of the chat would have. */
export class Composer {
  private readonly attachments: Attachments;

  constructor(private readonly parts: Core) {
    this.attachments = new Attachments(parts);
  }

  /** `items` is not empty. */
  async compose(items: InboxItem[], run: Run, channel: Channel | undefined, model: string | undefined): Promise<Input> {
    const { store, extensions } = this.parts;
    const first = items[0] as InboxItem;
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
    for (const item of items)
      pieces.push(...this.describe(item, run.sessionId), ...(await this.attachments.read(item, run, channel, model)));
    const said = pieces.flatMap((piece) => piece.said || []).join("\n");
    const images = pieces.flatMap((piece) => piece.image ?? []);
    const name = JSON.stringify(message.sender.name.replace(/[[\]]/g, "").slice(0, 60).toWellFormed());
    const recalled = await Promise.all(extensions.all.flatMap((each) => each.turnNotes?.(said, run) ?? []));
    return {
      said,
      speaker: `${name} (${origin.role})`,
      notes: [...recalled.flatMap(({ notes }) => notes), ...pieces.flatMap((piece) => piece.note ?? [])],
      images: images.length > 0 ? images : undefined,
      outside: !isOwner(origin) || [...recalled, ...pieces].some((piece) => piece.outside),
      onLogged: () => {
        for (const { id } of items) store.inbox.markLogged(id, run.sessionId);
        store.lanes.markSeen(first.lane, reports.at(-1)?.id ?? 0, talk.at(-1)?.id ?? 0);
      },
    };
  }

  private describe({ message, origin }: InboxItem, sessionId: string): Piece[] {
    const { text, replyTo, editOf, forwarded } = message;
    const pieces: Piece[] = [];
    if (replyTo?.text) {
      const quote = this.parts.settings.secrets.mask(replyTo.text).slice(0, QUOTE_CHARS).toWellFormed();
      const isOwn = replyTo.senderId === origin.sender;
      // In a group the bot's words may be an answer to someone else, made from their text.
      if (origin.direct && (replyTo.fromBot || isOwn))
        pieces.push({ note: `[In reply to ${isOwn ? "their own" : "your"} message: ${JSON.stringify(quote)}]` });
      else
        pieces.push({
          note: outsideText(
            `the message replied to, by ${replyTo.fromBot ? "you" : (replyTo.senderName ?? "someone")}`,
            quote,
          ),
          outside: !isOwn,
        });
    }
    if (editOf) pieces.push({ note: "[This is an edit of an earlier message, and replaces it.]" });
    const command = forwarded ? undefined : parseCommand(text);
    const shortcut = command && shortcutsOf(this.parts, origin).find(({ name }) => sameName(name, command.name));
    if (shortcut) pieces.push({ note: shortcut.note(sessionId) });
    return [...pieces, forwarded ? { said: outsideText("forwarded message", text), outside: true } : { said: text }];
  }

  /** Reports delivered here since the last turn, and the one that this message or its thread hangs under. */
  private unseenReports({ lane, origin, message }: InboxItem, sessionId: string): OutboxRow[] {
    const { outbox, lanes } = this.parts.store;
    const { seenReportId } = lanes.get(lane);
    const chat = { channel: origin.channel, chat: message.parentChat ?? origin.chat };
    const under = origin.thread && seenReportId === 0 ? outbox.reportShownAs(chat, origin.thread) : undefined;
    const repliedTo = message.replyTo && outbox.reportShownAs(origin, message.replyTo.id);
    const recent = under ? [] : outbox.reports(origin, seenReportId, Date.now() - REPORTS_SINCE_MS, REPORTS_AT_MOST);
    const byId = new Map([under, repliedTo, ...recent].flatMap((row) => (row ? [[row.id, row] as const] : [])));
    return [...byId.values()].filter((row) => row.sessionId !== sessionId).sort((a, b) => a.id - b.id);
  }

  private describeReport({ markdown, outside, createdMs }: OutboxRow): Piece {
    const time = formatTime(createdMs, this.parts.settings.config.timezone);
    const text = outside ? outsideText("your report, made from outside sources", markdown) : markdown;
    return { note: `[You sent this to the chat at ${time}:\n${text}]`, outside: outside === 1 };
  }
}

/** A thread that is opened by addressing the bot comes out of the talk in its chat. */
function talkAddresses({ origin, message }: InboxItem): string[] {
  const opensThread = origin.thread === message.id;
  return [
    formatAddress(origin),
    ...(opensThread ? [formatAddress({ channel: origin.channel, chat: origin.chat })] : []),
  ];
}
