// Folders are opened for reading only, so nothing is ever marked as read.

import type { FetchMessageObject, ImapFlow, ListResponse, MessageStructureObject } from "imapflow";
import type { ParsedMail } from "mailparser";
import { bodyOf, parseMail } from "../../../channels/email/parse.ts";
import { DAY_MS } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { counted, oneLine, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { readTime, zoneNamed } from "../../base/zones.ts";
import type { Input } from "./input.ts";

const LARGEST_MB = 50;
const MOST_SORTED = 2000;
const FIELD_CHARS = 200;

/** Finds a folder by its name, or by its use, as "Sent" finds "[Gmail]/Gesendet". */
export function folderIn(folders: ListResponse[], wanted: string): string | undefined {
  const is = (name = ""): boolean => name.toLowerCase() === wanted.toLowerCase();
  return (folders.find(({ specialUse }) => is(specialUse?.slice(1))) ?? folders.find(({ path }) => is(path)))?.path;
}

const attachmentsIn = ({ childNodes = [], dispositionParameters, parameters }: MessageStructureObject): string[] => {
  const name = dispositionParameters?.filename ?? parameters?.name;
  return name ? [name] : childNodes.flatMap(attachmentsIn);
};

const arrivalOf = ({ internalDate }: FetchMessageObject): number => new Date(internalDate ?? 0).getTime();

function lineOf(mail: FetchMessageObject, id: string, timezone: string): string {
  const { envelope, flags, bodyStructure } = mail;
  const people = (list: { name?: string; address?: string }[] = []): string =>
    list.map(({ name, address }) => (name ? `${name} <${address}>` : address)).join(", ");
  const files = bodyStructure ? attachmentsIn(bodyStructure) : [];
  const fields = [
    formatTime(arrivalOf(mail), timezone),
    flags?.has("\\Seen") ? "" : "unread",
    `from ${people(envelope?.from)}`,
    `to ${people(envelope?.to)}`,
    envelope?.subject || "(no subject)",
    files.length > 0 ? `attached: ${files.join(", ")}` : "",
  ];
  return [`id ${id}`, ...fields.filter(Boolean).map((field) => shorten(field, FIELD_CHARS))].join(" | ");
}

export async function search(client: ImapFlow, input: Input, timezone: string): Promise<string> {
  const folder = input.folder || "INBOX";
  const { unread, from, to, subject, text, limit = 20 } = input;
  const [sinceMs, beforeMs] = [input.since, input.before].map((time) =>
    time ? readTime(time, zoneNamed(timezone)).atMs : undefined,
  );
  const folders = (await client.list()).filter(({ flags }) => !flags.has("\\Noselect"));
  const names = `Folders: ${folders.map(({ path }) => path).join(", ")}`;
  const path = folderIn(folders, folder);
  if (!path) throw new UserError(`There is no folder "${folder}". ${names}`);
  const { uidValidity } = await client.mailboxOpen(path, { readOnly: true });

  const recipients = (to ?? []).filter(Boolean).map((address) => ({ to: address }));
  // A server may compare whole days, in a zone of its own.
  const query = {
    ...(unread && { seen: false }),
    ...(sinceMs && { since: new Date(sinceMs - DAY_MS) }),
    ...(beforeMs && { before: new Date(beforeMs + DAY_MS) }),
    ...(recipients.length > 0 && { or: recipients }),
    ...Object.fromEntries(Object.entries({ from, subject, text }).filter(([, words]) => words)),
  };
  const uids = await client.search({ all: true, ...query }, { uid: true });
  if (!uids) throw new UserError("The IMAP server refused this search.");
  const fetch = async (some: number[], fields: object) =>
    (some.length > 0 ? await client.fetchAll(some, { internalDate: true, ...fields }, { uid: true }) : []).sort(
      (a, b) => arrivalOf(b) - arrivalOf(a) || b.uid - a.uid,
    );
  const found = (await fetch(uids.sort((a, b) => a - b).slice(-MOST_SORTED), {}))
    .filter((mail) => arrivalOf(mail) >= (sinceMs ?? 0) && arrivalOf(mail) < (beforeMs ?? Number.POSITIVE_INFINITY))
    .map(({ uid }) => uid);
  const shown = await fetch(found.slice(0, limit), { envelope: true, flags: true, bodyStructure: true });
  const count = `${uids.length > MOST_SORTED ? "At least " : ""}${counted(found.length, "mail")} in ${path}`;
  return [
    shown.length < found.length ? `${count}. These are the newest ${shown.length}; "before" gives older ones.` : count,
    ...shown.map((mail) => lineOf(mail, `${path}/${uidValidity}/${mail.uid}`, timezone)),
    names,
  ].join("\n");
}

export async function fetchMail(client: ImapFlow, id: string, part: "source" | "headers"): Promise<ParsedMail> {
  const [, path, validity, uid = ""] = /^(.+)\/(\d+)\/([1-9]\d*)$/.exec(id) ?? [];
  if (!path) throw new UserError(`"${id}" is not the id of a mail. Take one from a search.`);
  const { uidValidity } = await client.mailboxOpen(path, { readOnly: true });
  const head = String(uidValidity) === validity && (await client.fetchOne(uid, { size: true }, { uid: true }));
  if (head && part === "source" && (head.size ?? 0) > LARGEST_MB * 2 ** 20)
    throw new UserError(`This mail is larger than ${LARGEST_MB} MB.`);
  const found = head && (await client.fetchOne(uid, { [part]: true }, { uid: true }));
  const data = found ? found[part] : undefined;
  if (!data) throw new UserError(`That mail is no longer in ${path}. Search again.`);
  return parseMail(data);
}

export function textOfMail(mail: ParsedMail, timezone: string): string {
  const { from, replyTo, to, cc, date, subject, attachments } = mail;
  const people = Object.entries({ From: from, "Reply-To": replyTo, To: to, Cc: cc }).flatMap(([label, lists = []]) =>
    [lists].flat().map(({ text }) => `${label}: ${text}`),
  );
  const files = attachments.map(
    ({ filename = "(no name)", contentType, size }, at) =>
      `Attachment ${at + 1}: ${filename}, ${contentType}, ${size} bytes`,
  );
  const sent = date ? [`Date: ${formatTime(date.getTime(), timezone)}`] : [];
  return `${[...people, ...sent, `Subject: ${subject ?? ""}`, ...files].map(oneLine).join("\n")}\n\n${bodyOf(mail)}`;
}
