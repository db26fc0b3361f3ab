import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { simpleParser } from "mailparser";
import { createTransport } from "nodemailer";
import { expect } from "vitest";
import { threadOf } from "../../../channels/email/threads.ts";
import { startMailServers, startRelay } from "../mail-servers.ts";

export { noMailServers } from "../mail-servers.ts";

const BOT = "bot@limpet.test";
const PASSWORD = "local-app-password";
const AUTH_SERVER = "mx.limpet.test";
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " " };

/** What a reader sees of the HTML part. Throws at anything but plain, balanced formatting. */
export function readEmailHtml(html) {
  const open = [];
  const tags =
    /<(\/?)(b|i|s|a|br|code|pre|blockquote|div)(?: (?:style|dir)="[^"]*"| href="(?:https?|mailto):[^"<>]*")?>|&\w+;|[<>&]/g;
  const text = html.replace(tags, (match, closing, tag) => {
    if (tag === "br") return "\n";
    if (tag ? closing && open.pop() !== tag : !ENTITIES[match]) throw new Error(`unexpected ${match}`);
    if (tag && !closing) open.push(tag);
    return ENTITIES[match] ?? "";
  });
  if (open.length > 0) throw new Error(`unclosed ${open}`);
  return text;
}

/** The line that a provider writes above a mail whose sender it has checked. OpenSMTPD does not check DMARC itself. */
export const verdict = (domain, dmarc = "pass", server = AUTH_SERVER) =>
  `Authentication-Results: ${server};\r\n spf=pass (sender is permitted) smtp.mailfrom=${domain};\r\n dmarc=${dmarc} (p=REJECT) header.from=${domain}`;

/**
 * Real Dovecot and OpenSMTPD. Besides the shared interface, `say` takes `subject`, `html`, `headers`, `to` and `above`
 * (the lines at the top of the mail), and `deliver(source)` hands over a mail as it is.
 * `say` starts a thread unless it is given `thread` or `replyTo`, and then it signs and quotes as a mail client does.
 */
export async function startEmail() {
  const [messages, refused, faults] = [[], [], []];
  /** Every mail in either direction. */
  const mails = [];

  function judge(recipient) {
    const fault = faults.find(({ left, chat }) => left > 0 && (!chat || chat === recipient));
    if (!fault) return undefined;
    fault.left--;
    return fault.status === 403 ? "550 5.1.1 No such mailbox" : "451 4.3.0 Try again later";
  }

  async function take(recipients, source) {
    const raw = await simpleParser(source, { skipHtmlToText: true });
    try {
      expect(recipients).toEqual(raw.to.value.map(({ address }) => address));
      expect([recipients.length, raw.from.value[0].address]).toEqual([1, BOT]);
      expect(raw.headers.get("auto-submitted")).toMatch(/^auto-/);
      if (raw.html) readEmailHtml(raw.html);
    } catch (error) {
      refused.push(error.message);
    }
    const chain = [raw.references ?? [], raw.messageId].flat();
    const [attached] = raw.attachments;
    const file = attached && { name: attached.filename, data: attached.content };
    const [id, chat, thread, text] = [raw.messageId, recipients[0], threadOf(chain), raw.text.trimEnd()];
    mails.push({ id, chain, thread, text, subject: raw.subject, author: BOT });
    messages.push({ id, chat, thread, text, raw, replyTo: raw.inReplyTo, edits: 0, file });
  }

  const servers = await startMailServers({ user: BOT, password: PASSWORD, judge, take });
  const imap = await startRelay(servers.imapPort);
  const mx = createTransport({ host: "127.0.0.1", port: servers.mxPort });
  const composer = createTransport({ streamTransport: true, buffer: true });
  const filesIn = (part) => (existsSync(join(servers.maildir, part)) ? readdirSync(join(servers.maildir, part)) : []);
  const stored = () => [...filesIn("new"), ...filesIn("cur")].map((name) => name.split(":")[0]);

  /** Resolves once the mail is in the inbox, so that mails arrive in order. */
  async function deliver(raw, from = "sender@example.com") {
    const before = new Set(stored());
    await mx.sendMail({ raw, envelope: { from, to: BOT } });
    await expect.poll(() => stored().some((name) => !before.has(name))).toBe(true);
    await servers.numberNewMail();
  }

  const addPerson = (name) => ({ id: `${name.toLowerCase()}@example.com`, name });
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);

  async function say({
    text = "",
    from = owner,
    thread,
    replyTo,
    files = [],
    above = [verdict("example.com")],
    ...rest
  }) {
    const parent = mails.findLast((mail) => (replyTo ? mail.id === replyTo : mail.thread === thread));
    const id = `<${randomUUID()}@example.com>`;
    const chain = [...(parent?.chain ?? []), id];
    const quote =
      parent && `On Fri, 25 Dec 2026 at 10:02, <${parent.author}> wrote:\n${parent.text.replace(/^/gm, "> ")}`;
    const mail = {
      from: { name: from.name, address: from.id },
      to: BOT,
      messageId: id,
      subject: parent ? `Re: ${parent.subject}` : text.split("\n")[0].slice(0, 30),
      text: parent ? `${text}\n\n-- \n${from.name}, always at your service\n\n${quote}` : text,
      inReplyTo: parent?.id,
      references: parent?.chain,
      attachments: files.map(({ name, mime, data }) => ({ filename: name, contentType: mime, content: data })),
      ...rest,
    };
    const { message } = await composer.sendMail(mail);
    const source = Buffer.concat([Buffer.from(above.map((line) => `${line}\r\n`).join("")), message]);
    mails.push({ id, chain, thread: threadOf(chain), text, subject: mail.subject, author: from.id, source });
    await deliver(source, from.id);
    return { id, chat: from.id.toLowerCase(), thread: threadOf(chain) };
  }

  return {
    name: "email",
    settings: { owners: [owner.id], guests: [guest.id] },
    env: {
      EMAIL_ADDRESS: BOT,
      EMAIL_PASSWORD: PASSWORD,
      EMAIL_IMAP: `127.0.0.1:${imap.port}`,
      EMAIL_SMTP: `127.0.0.1:${servers.submissionPort}`,
      EMAIL_AUTH_SERVER: AUTH_SERVER,
    },
    ...{ owner, guest, stranger, addPerson, messages, refused, say, deliver, servers },
    directChat: (person) => person.id,
    isConnected: () => imap.sockets.size > 0,
    failSends: (count, fault) => void faults.push({ ...fault, left: count }),
    dropConnections: imap.drop,
    redeliver: (id) => deliver(mails.find((mail) => mail.id === id).source),
    close() {
      imap.close();
      return servers.close();
    },
  };
}
