import { Readable } from "node:stream";
import type { SendMailOptions } from "nodemailer";
import { firstChars } from "../content.ts";
import { type Channel, ChannelError, type Host, type Outgoing, type Place } from "../contract.ts";
import { renderChunks } from "../markdown/index.ts";
import { check } from "./check.ts";
import { emailHtml } from "./format.ts";
import { say } from "./messages.ts";
import { type Letter, parseMail, readLetter } from "./parse.ts";
import { authorOf, doubtAbout, isAutomatic, isBounce } from "./sender.ts";
import { openInbox, withSmtp } from "./servers.ts";
import type { EmailSettings } from "./settings.ts";
import { isOwn, ownMessageId, storedThreads, threadOf } from "./threads.ts";
import { type Arrival, fetchSource, watchInbox } from "./watch.ts";

const MAX_MAIL_BYTES = 50 * 2 ** 20;
const START_BYTES = 128 * 2 ** 10;
const TOO_LARGE = "[This mail is over 50 MB, so only its start was read, without attachments.]";
const SUBJECT_CHARS = 70;

const subjectFrom = (text: string): string => firstChars(text.trim().split("\n", 1)[0] ?? "", SUBJECT_CHARS);

export function openEmail(settings: EmailSettings, host: Host): Channel {
  const threads = storedThreads(host.state);
  const unreadable =
    ({ ref }: Arrival) =>
    (error: Error) =>
      void host.log.warn(`Skipped mail ${ref}, which cannot be read: ${error.message}`);

  /** Judges by the headers, so that the body of a mail that fails is never fetched. */
  async function take(arrival: Arrival): Promise<void> {
    const head = await parseMail(arrival.headers).catch(unreadable(arrival));
    if (head && isBounce(head)) return host.warn(say.bounced({ address: settings.address }));
    const author = head && authorOf(head);
    if (!author || author === settings.address.toLowerCase() || isAutomatic(head)) return;
    const isKnown = host.knows(author);
    const doubt = doubtAbout(head, author, settings);
    if (doubt)
      return isKnown ? host.warn(say.ignored({ author, doubt })) : host.log.info(`${say.ignored({ author, doubt })}`);

    const isWhole = isKnown && arrival.bytes <= MAX_MAIL_BYTES;
    const source = await arrival.source(isWhole ? MAX_MAIL_BYTES : START_BYTES);
    const letter = source && (await readLetter(source, isKnown).catch(unreadable(arrival)));
    if (!letter) return;
    const cut = isWhole
      ? {}
      : { files: [], text: isKnown ? `${letter.text ?? ""}\n\n${TOO_LARGE}`.trim() : letter.text };
    deliver({ ...letter, ...cut }, { id: author, name: head.from?.value[0]?.name || author }, arrival);
  }

  function deliver(
    { id, references, subject, commands, text, forwarded, files }: Letter,
    sender: { id: string; name: string },
    { ref, arrivedMs }: Arrival,
  ): void {
    const chain = [...references, id];
    const place = { chat: sender.id, thread: threadOf(chain) };
    const parent = references.at(-1);
    const attachments = files.map(({ data, ...file }, index) => ({
      ...file,
      bytes: data.length,
      ref: `${ref}/${index}`,
    }));
    const replyTo = parent ? { id: parent, text: "", fromBot: isOwn(parent) } : undefined;
    const common = { ...place, sender, forwarded, replyTo, direct: true, addressed: true, sentAtMs: arrivedMs };
    // Each command is a message, and so is the rest. A Message-ID has no space.
    const parts = text === undefined ? commands : [...commands, text];
    for (const [at, part] of parts.entries())
      host.receive({
        ...common,
        ...(at === 0 ? { id } : { id: `${id} ${at}`, followsCommand: true }),
        ...(at === parts.length - 1 ? { attachments } : { moreMayFollow: true }),
        text: part,
      });
    // Asked again, since the mail may have paired its sender.
    if (host.knows(sender.id)) threads.set(place, { subject, chain });
  }

  async function post(
    place: Place,
    { key, replyTo }: Pick<Outgoing, "key" | "replyTo">,
    content: SendMailOptions,
    signal: AbortSignal,
  ): Promise<string> {
    const { subject = "", chain = [] } = threads.get(place);
    const inReplyTo = replyTo?.split(" ")[0] ?? chain.at(-1);
    const position = chain.indexOf(inReplyTo ?? "");
    const ancestors = chain.slice(0, position < 0 ? 1 : position);
    // The same for each try, so that the receiver can drop a repeat.
    const messageId = ownMessageId(key, place.thread, settings.address);
    const mail: SendMailOptions = {
      ...content,
      ...(inReplyTo && { inReplyTo, references: [...ancestors, inReplyTo] }),
      ...(subject && { subject: `Re: ${subject.replace(/^(re: *)+/i, "")}` }),
      from: { name: "Limpet", address: settings.address },
      to: { name: "", address: place.chat },
      messageId,
      headers: {
        "Auto-Submitted": replyTo ? "auto-replied" : "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
      },
    };
    await withSmtp(settings, signal, (transport) => transport.sendMail(mail));
    return messageId;
  }

  return {
    listen: (signal) => watchInbox(settings, host, take, signal),
    render: (markdown) => renderChunks(markdown, emailHtml),
    check: (signal) => check(settings, signal),
    gapMs: () => 1000,

    send(place, message, signal) {
      const { markup, plain } = message.chunk;
      const html = message.asPlain ? undefined : `<div dir="auto">${markup}</div>`;
      return post(place, message, { subject: subjectFrom(plain), text: plain, html }, signal);
    },

    sendFile: (place, { name, data, key }, signal) =>
      post(
        place,
        { key },
        { subject: subjectFrom(name), text: name, attachments: [{ filename: name, content: data }] },
        signal,
      ),

    async download({ ref }, signal) {
      const [wanted, uid, index] = ref.split("/");
      const { client, validity } = await openInbox(settings, signal);
      const source = await fetchSource(client, Number(uid), MAX_MAIL_BYTES).finally(() => client.close());
      const file = source && validity === wanted && (await readLetter(source, true)).files[Number(index)];
      if (!file) throw new ChannelError("permanent", say.mailGone());
      return Readable.from([file.data]);
    },
  };
}
