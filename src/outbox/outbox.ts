import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Address } from "../../channels/address.ts";
import { LOCAL_CHANNELS, type People } from "../access/people.ts";
import { may } from "../access/policy.ts";
import { type Message, masked, type Text, toMarkdown, toPlain } from "../base/messages.ts";
import { literal, unescaped } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import { type InboxItem, replyTargetOf } from "../store/inbox.ts";
import type { Post } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";
import { Choice } from "./choice.ts";
import { say } from "./messages.ts";

/** They speak to Limpet, not to the reader. Within a sentence they are part of what was said, and stay. */
const CONTROL_WORDS = /(?<=^|[.!?。！？] ?)(\*\*)?(HEARTBEAT_OK|\[SILENT\])\1\.?(?= *$| [A-Z])/;
/** A fenced block is shown exactly: it may be the action that an owner is asked to approve. */
const CODE_BLOCK = /^(?<fence>`{3,})[^`\n]*\n[\s\S]*?(?:^\k<fence>|(?![\s\S]))/;
const WORDS_OR_CODE = new RegExp(`${CONTROL_WORDS.source}|(?<code>${CODE_BLOCK.source})`, "gm");
/** Enough that a control word cannot show in halves. */
const HELD_BACK_CHARS = 14;

const TERMINAL: Address = { channel: "terminal", chat: "local" };

/** A string is Markdown. */
type Words = string | Message;
type NewPost = Omit<Post, "markdown" | "buttons"> & { markdown: Words; buttons?: { label: Text; command: string }[] };
type DraftKind = "reply" | "progress";

/**
 * The one way out. It stores what chats should show, from any process and inside the caller's transaction;
 * a running gateway's `Sender` does the rest.
 */
export class Outbox extends EventEmitter<{ due: [Address]; posted: [Post] }> {
  constructor(
    private readonly settings: Settings,
    readonly store: Store,
    readonly people: People,
    readonly log: Logger,
  ) {
    super();
  }

  /** Returns the id of the outbox row, which tells how the delivery went. */
  readonly post = ({ buttons: given, ...post }: NewPost): number => {
    const choices = post.markdown instanceof Choice ? post.markdown.buttonsOn(post.to.channel) : given;
    const buttons = choices?.map(({ label, command }) => ({
      label: toPlain(label, this.people.readers.at(post.to)),
      command,
    }));
    const markdown =
      this.clean(post.markdown, post.to) || (post.files?.length ? "" : this.clean(say.nothingToReport(), post.to));
    const id = this.store.outbox.add({ ...post, markdown, buttons, isPrivate: this.people.isPrivateAt(post.to) });
    this.emit("due", post.to);
    this.emit("posted", { ...post, markdown, buttons });
    return id;
  };

  /** Tells the first owner, on a channel other than `except`, or else in the terminal. */
  readonly notifyOwner = (line: Words, except?: string): void => {
    const to = this.people.ownerAddresses().find(({ channel }) => channel !== except);
    this.post({ to: to ?? TERMINAL, kind: "alert", markdown: line });
  };

  /**
   * Takes what could not be delivered to the owner's first channel, or to the one `after` that where it has failed.
   * The terminal is the last, and from there it goes with the next reply to an owner.
   */
  passOn(markdown: Words, { after, avoid }: { after?: string; avoid?: string }): void {
    const ways = [...this.people.ownerAddresses().filter(({ channel }) => channel !== avoid), TERMINAL];
    const to = ways[ways.findIndex(({ channel }) => channel === after) + 1];
    if (to) this.post({ to, kind: "alert", markdown, passedOn: true });
  }

  /** Shows text that is still changing, in one message that is edited. */
  draft(item: InboxItem, kind: DraftKind, text: Words): void {
    const { secrets } = this.settings;
    const markdown =
      kind === "reply"
        ? this.clean(secrets.maskPartial(String(text)), item.origin)
            .slice(0, -HELD_BACK_CHARS)
            .replace(/[\ud800-\udbff]$/, "")
        : this.clean(text, item.origin);
    const row = this.store.outbox.draft(item.id, kind);
    if (!markdown.trim() || markdown === row?.markdown) return;
    const post = { to: item.origin, kind, markdown, replyTo: replyTargetOf(item) };
    this.store.db.withoutSync(() => {
      if (row) this.store.outbox.rewrite(row.id, markdown, item.id);
      else this.store.outbox.add({ ...post, isPrivate: may.seePrivate(item.origin.audience) }, item.id);
    });
    this.emit("due", item.origin);
  }

  /** Gives a draft its last text, or takes it down if that is empty. Returns whether there was one. */
  finishDraft(item: InboxItem, kind: DraftKind, text: Words): boolean {
    const row = this.store.outbox.draft(item.id, kind);
    if (row) this.rewrite(row.id, text, item.origin.sender);
    return row !== undefined;
  }

  /** Commits the answer together with the end of the messages that it answers, in place of their preview. */
  answer(items: InboxItem[], kind: "reply" | "notice", markdown: Words | undefined, sessionId?: string): void {
    const [first] = items;
    if (!first) return;
    this.store.db.transaction(() => {
      for (const { id } of items) this.store.inbox.markAnswered(id);
      if (markdown === undefined) return;
      const post = { to: first.origin, kind, markdown, replyTo: replyTargetOf(first), sessionId };
      if (this.finishDraft(first, "reply", markdown) && this.clean(markdown, post.to))
        this.emit("posted", { ...post, markdown: this.clean(markdown, post.to) });
      else this.post(post);
      this.finishDraft(first, "progress", "");
      const { origin, message } = first;
      const isFromChatApp = origin.direct && !message.wake && !LOCAL_CHANNELS.includes(origin.channel);
      if (isFromChatApp && may.hearOfTrouble(origin) && this.people.isPrivateAt(origin))
        this.store.outbox.bringPassedOn(origin, message.id);
    });
  }

  /** Changes a message that may already have been sent, and drops its buttons. `sender` is whom it answers. */
  rewrite(id: number, markdown: Words, sender?: string): void {
    const row = this.store.outbox.get(id);
    if (!row) return;
    const to = { channel: row.channel, chat: row.chat };
    // A run that has lost its rights has ended, so what replaces its preview or closes its question is harmless.
    if (row.isPrivate && !this.people.isPrivateAt(to)) this.store.outbox.markHarmless(id);
    this.store.outbox.rewrite(id, this.clean(markdown, { ...to, sender }));
    this.emit("due", to);
  }

  /** Takes the buttons off the messages that offer this command, once their choice is made. */
  withdraw(command: string): void {
    for (const { id, markdown } of this.store.outbox.offering(command)) this.rewrite(id, markdown);
  }

  private clean(words: Words, to: Address & { sender?: string }): string {
    const { secrets } = this.settings;
    const markdown =
      typeof words === "string" ? words : toMarkdown(masked(words, secrets.mask), this.people.readers.at(to));
    let text = secrets.mask(markdown.replace(WORDS_OR_CODE, "$<code>"));
    // Markdown that came escaped hides a secret from the mask, but not from the reader.
    const read = unescaped(text, { inCode: true });
    if (read !== text && secrets.mask(read) !== read) text = literal(secrets.mask(read));
    return text.trim() ? text.replace(/^\n+/, "").trimEnd() : "";
  }
}
