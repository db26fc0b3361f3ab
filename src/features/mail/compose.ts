import { randomUUID } from "node:crypto";
import type { ImapFlow } from "imapflow";
import type { ParsedMail } from "mailparser";
import { createTransport, type SendMailOptions } from "nodemailer";
import addressparser from "nodemailer/lib/addressparser";
import type { Account } from "../../../channels/email/servers.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { joined, type Message } from "../../base/messages.ts";
import { oneLine } from "../../base/text.ts";
import type { FileToSend } from "../../store/outbox.ts";
import type { Input } from "./input.ts";
import { folderIn } from "./mailbox.ts";
import { say } from "./messages.ts";
import { withMailbox, withTransport } from "./servers.ts";

export interface Letter {
  options: SendMailOptions;
  /** All that it holds, for the owner to agree to. */
  shown: Message;
}

const ADDRESS = /^[^\s@,;<>()"]+@[^\s@,;<>()"]+$/;

/** Without their names, behind which an address could hide. */
const addressesIn = (written: string[] = []): string[] =>
  written.flatMap((each) =>
    addressparser(each, { flatten: true }).map(({ address = "" }) => {
      if (ADDRESS.test(address)) return address;
      throw new UserError(`"${each}" is not a mail address.`);
    }),
  );

export function compose({ address: from }: Account, input: Input, files: FileToSend[], parent?: ParsedMail): Letter {
  const isOwn = parent?.from?.value[0]?.address?.toLowerCase() === from.toLowerCase();
  const answered = [(isOwn ? parent?.to : (parent?.replyTo ?? parent?.from)) ?? []].flat().map(({ text }) => text);
  const [to = [], cc = [], bcc = []] = [input.to?.length ? input.to : answered, input.cc, input.bcc].map(addressesIn);
  if (input.action === "send" && to.length === 0) throw new UserError('Give "to", or the "id" of a mail to answer.');
  const subject = oneLine(input.subject || (parent ? `Re: ${(parent.subject ?? "").replace(/^(re: *)+/i, "")}` : ""));
  const text = input.text ?? "";
  if (!text.trim() && files.length === 0) throw new UserError('Give the "text" of the mail.');
  const head = Object.entries({
    From: from,
    To: to.join(", "),
    Cc: cc.join(", "),
    Bcc: bcc.join(", "),
    Subject: subject,
  }).map(([label, value]) => value && say.lineHeader({ label, value }));
  // The digest keeps a yes from holding for a file that has changed over a restart.
  const attached = files.map(({ name, data }) =>
    say.lineFile({ name: oneLine(name), bytes: data.length, digest: sha256(data.toString("latin1")).slice(0, 12) }),
  );
  return {
    shown: joined([joined([...head, ...attached]), text], "\n\n"),
    options: {
      ...{ from, to, cc, bcc, subject, text },
      ...(parent?.messageId && {
        inReplyTo: parent.messageId,
        references: [parent.references ?? [], parent.messageId].flat(),
      }),
      messageId: `<${randomUUID()}@${from.split("@").at(-1)}>`,
      attachments: files.map(({ name, data }) => ({ filename: name, content: data })),
    },
  };
}

/** Returns the folder's name. */
export async function keepIn(client: ImapFlow, use: "Drafts" | "Sent", { options }: Letter): Promise<string> {
  const path = folderIn(await client.list(), use) ?? (await client.mailboxCreate(use)).path;
  const { message } = await createTransport({ streamTransport: true, buffer: true, newline: "windows" }).sendMail(
    options,
  );
  // ImapFlow drops the flags that the open folder does not allow, and one opened for reading allows none.
  await client.mailboxClose();
  if (await client.append(path, message as Buffer, use === "Drafts" ? ["\\Seen", "\\Draft"] : ["\\Seen"])) return path;
  throw new UserError(`The IMAP server did not take the mail into ${path}.`);
}

export async function send(account: Account, letter: Letter, signal: AbortSignal): Promise<string> {
  const { accepted, rejected } = await withTransport(account, signal, (smtp) => smtp.sendMail(letter.options));
  const copy = await withMailbox(account, signal, async (client) => {
    // Gmail files its own copy.
    if (!client.capabilities.has("X-GM-EXT-1")) await keepIn(client, "Sent", letter);
    return "";
  }).catch((error: unknown) => ` Do not send it again, though no copy could be kept: ${messageOf(error)}`);
  const refused = rejected?.length ? ` The server refused ${rejected.join(", ")}, who did not get it.` : "";
  return `Sent to ${accepted?.join(", ")}.${refused}${copy}`;
}
