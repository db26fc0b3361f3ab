import { ImapFlow } from "imapflow";
import { createTransport } from "nodemailer";
import { startMailServers } from "../support/mail-servers.ts";

/** The owner's mailbox, and their own mail app on it. `sent` has what left by SMTP. */
export async function startMailbox() {
  const [address, password, sent] = ["ann@example.com", "an-app-password", []];
  const judge = (recipient) => recipient.startsWith("nobody@") && "550 5.1.1 No such user";
  const servers = await startMailServers({
    user: address,
    password,
    judge,
    take: (to, source) => sent.push({ to, source }),
  });
  const [host, port] = ["127.0.0.1", servers.imapPort];
  const client = new ImapFlow({
    host,
    port,
    secure: false,
    doSTARTTLS: false,
    auth: { user: address, pass: password },
    logger: false,
  });
  await client.connect();
  return {
    servers,
    sent,
    settings: { address, password, imap: `${host}:${port}`, smtp: `${host}:${servers.submissionPort}` },
    async receive(mail, { flags = [], at = undefined } = {}) {
      const { message } = await createTransport({ streamTransport: true, buffer: true }).sendMail({
        from: "Bob <bob@example.org>",
        to: address,
        ...mail,
      });
      await client.append("INBOX", message, flags, at);
    },
    async mailsIn(folder) {
      await client.mailboxOpen(folder, { readOnly: true });
      const mails = await client.fetchAll("1:*", { flags: true, source: true });
      await client.mailboxClose();
      return mails.map(({ flags, source }) => ({
        flags: [...flags].filter((flag) => flag !== "\\Recent").sort(),
        source: String(source),
      }));
    },
    async close() {
      client.close();
      await servers.close();
    },
  };
}
