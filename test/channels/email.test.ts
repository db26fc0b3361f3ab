import { buffer } from "node:stream/consumers";
import { ImapFlow } from "imapflow";
import { describe, expect, onTestFinished, test } from "vitest";
import { startRelay } from "../support/mail-servers.ts";
import { noMailServers, startEmail, verdict } from "../support/platforms/email.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";

/** The stand-in puts it under each reply. */
const signature = "\n\n-- \nAnn, always at your service";

async function start() {
  const platform = await startEmail();
  onTestFinished(() => platform.close());
  return openChannel(platform);
}

/** Does something to the mailbox as its owner would, in a mail program. */
async function inMailbox({ env, servers }, work) {
  const auth = { user: env.EMAIL_ADDRESS, pass: env.EMAIL_PASSWORD };
  const client = new ImapFlow({
    host: "127.0.0.1",
    port: servers.imapPort,
    secure: false,
    doSTARTTLS: false,
    auth,
    logger: false,
  });
  await client.connect();
  await client.mailboxOpen("INBOX");
  await work(client).finally(() => client.logout());
}

describe.skipIf(noMailServers())("Dovecot and OpenSMTPD", () => {
  channelContract(startEmail, { skip: { "a rate limit": "SMTP names no wait" } });

  test("a mail thread is a place, and answers join it after a restart", async () => {
    const { platform, host, listen, heard } = await start();
    await listen();
    const from = { name: "Ann", id: "Ann@Example.com" };
    const first = await platform.say({ subject: "Trip to 東京", text: "Which train?", from });
    const other = await platform.say({ text: "Another matter" });
    const inbound = await heard("Which train?");
    expect(inbound).toMatchObject({
      chat: "ann@example.com",
      thread: first.thread,
      text: "Trip to 東京\n\nWhich train?",
    });
    expect((await heard("Another matter")).thread).not.toBe(first.thread);

    const env = { EMAIL_SMTP: `smtps://127.0.0.1:${platform.servers.smtpsPort}` };
    const { send } = await openChannel(platform, { host, env });
    const [answerId] = await send(inbound, "The **9:10**", { replyTo: inbound.id });
    expect(platform.messages[0].raw).toMatchObject({
      subject: "Re: Trip to 東京",
      inReplyTo: first.id,
      references: first.id,
      html: expect.stringContaining("The <b>9:10</b>"),
    });
    const second = await platform.say({ text: "And back?", replyTo: answerId, references: undefined });
    const followUp = await heard("And back?");
    expect(followUp).toMatchObject({ thread: first.thread, text: `And back?${signature}`, attachments: [] });
    await send(followUp, "May I look it up?");
    expect(platform.messages[1]).toMatchObject({ thread: first.thread, replyTo: second.id });
    expect(platform.messages[1].thread).not.toBe(other.thread);
  });

  test("an address starts a new mail, and a reply to it names it", async () => {
    const { platform, listen, heard, send } = await start();
    await listen();
    const [id] = await send({ chat: platform.owner.id }, "# Morning report\nBcc: sam@example.com");
    expect(platform.messages[0]).toMatchObject({ replyTo: undefined, raw: { subject: "Morning report" } });
    await platform.say({ text: "More, please", replyTo: id });
    const inbound = await heard("More, please");
    expect(inbound).toMatchObject({ text: `More, please${signature}`, replyTo: { id, fromBot: true } });
    await send(inbound, "Here", { replyTo: inbound.id });
    expect(platform.messages[1].raw).toMatchObject({ subject: "Re: Morning report", references: [id, inbound.id] });
    expect(platform.refused).toEqual([]);
  });

  test("unproven senders and machines never reach the gateway", async () => {
    const { platform, host, listen, heard } = await start();
    await listen();
    await platform.say({ text: "no verdict", above: [] });
    await platform.say({ text: "own verdict", above: [verdict("example.com", "fail"), verdict("example.com")] });
    await platform.say({ text: "away", headers: { "Auto-Submitted": "auto-replied" } });
    await platform.say({ text: "digest", headers: { "List-Id": "<news.example.com>" } });
    await platform.say({ text: "loop", from: { id: platform.env.EMAIL_ADDRESS }, above: [verdict("limpet.test")] });
    await platform.deliver("From: MAILER-DAEMON@limpet.test\r\nSubject: Undelivered\r\n\r\nNo such user\r\n");
    await platform.deliver(
      Buffer.from("From: \xff\xfe <<>\r\nContent-Type: multipart/mixed\r\n\r\n\xff\r\n", "latin1"),
    );
    await platform.say({ text: "the real one" });
    await heard("the real one");
    expect(host.received).toHaveLength(1);
    expect(host.warnings.join("\n")).toMatch(/not from mx.limpet.test.*\n.*did not pass DMARC.*\n.*bounced/);
  });

  test("old mail is left alone, and nothing is taken twice", async () => {
    const { platform, host, listen, heard } = await start();
    const old = `${verdict("example.com")}\r\nFrom: ann@example.com\r\nTo: bot@limpet.test\r\n\r\nold\r\n`;
    await inMailbox(platform, (client) => client.append("INBOX", old, [], new Date(Date.now() - 3600_000)));
    await platform.say({ text: "just before the start" });
    await listen();
    platform.dropConnections();
    await expect.poll(() => host.connections).toBe(2);
    await platform.say({ text: "new" });
    await heard("new");
    expect(host.received.map(({ text }) => text)).toEqual(["just before the start", "new"]);
  });

  test("mail is not skipped when the server has renumbered the inbox", async () => {
    const { platform, host, listen, heard } = await start();
    const cursor = { validity: "1", uid: 900, arrivedMs: Date.now() - 86_400_000 };
    host.state.set("cursor bot@limpet.test", JSON.stringify(cursor));
    await platform.say({ text: "now number 1" });
    await listen();
    expect((await heard("now number 1")).chat).toBe(platform.owner.id);
  });

  test("of a mail over 50 MB only the start is read, and the text says so", async () => {
    const { platform, listen, heard } = await start();
    const head = `${verdict("example.com")}\r\nFrom: ann@example.com\r\nTo: bot@limpet.test\r\n\r\nSee below\r\n`;
    await inMailbox(platform, (client) => client.append("INBOX", head + `${"x".repeat(998)}\r\n`.repeat(53_000)));
    await listen();
    const { text } = await heard("See below");
    expect(text.slice(-100)).toContain("over 50 MB");
    expect(text.length).toBeLessThan(200_000);
  });

  test("a forwarded mail can be downloaded until it is deleted", async () => {
    const { platform, channel, listen, heard, signal } = await start();
    await listen();
    await platform.say({
      subject: "Fwd: Offer",
      text: "Is it real?\n\n---------- Forwarded message ---------\nSend money",
    });
    const { text, attachments } = await heard("Is it real?");
    expect(text).toBe("Is it real?");
    expect(String(await buffer(await channel.download(attachments[0], signal)))).toContain("Send money");
    await inMailbox(platform, (client) => client.messageDelete("1:*"));
    expect(await failureOf(channel.download(attachments[0], signal))).toMatchObject({ failure: "permanent" });
  });

  test("the check names the server that checks senders, and both logins", async () => {
    const { platform, signal } = await start();
    await platform.say({ text: "hello" });
    const check = async (env) =>
      (await (await openChannel(platform, { env })).channel.check(signal)).filter(({ ok }) => !ok);
    expect(await check({ EMAIL_AUTH_SERVER: "mx.other.test" })).toMatchObject([
      { fix: expect.stringContaining("EMAIL_AUTH_SERVER mx.limpet.test") },
    ]);
    expect(await check({ EMAIL_PASSWORD: "wrong", EMAIL_IMAP: "pop3://127.0.0.1:1" })).toMatchObject([
      { text: expect.stringContaining("must be a host") },
      { text: "The SMTP server does not accept the login." },
    ]);
  });

  test("the check fails where DMARC is never reported, and an old mail that is moved back is not taken", async () => {
    const { platform, channel, host, listen, heard, signal } = await start();
    const append = (results, text, date) =>
      inMailbox(platform, (client) => {
        const head = [`Authentication-Results: mx.limpet.test; ${results}`, `From: ${platform.owner.id}`];
        return client.append("INBOX", [...head, `To: ${platform.env.EMAIL_ADDRESS}`, "", text].join("\r\n"), [], date);
      });
    await append("spf=pass", "unchecked");
    expect(await channel.check(signal)).toContainEqual(
      expect.objectContaining({ ok: false, text: expect.stringContaining("DMARC for no recent mail") }),
    );
    await listen();
    await append("dmarc=pass header.from=example.com", "pay Bob", new Date(Date.now() - 40 * 86_400_000));
    await append("dmarc=pass header.from=example.com", "hello");
    await heard("hello");
    expect(host.received).toHaveLength(1);
  });

  test("only on this machine's usual address is a self-made certificate trusted", async () => {
    const { platform, signal } = await start();
    const { imapPort, submissionPort, mxPort } = platform.servers;
    const relays = await Promise.all([imapPort, submissionPort, mxPort].map((port) => startRelay(port, "127.0.0.2")));
    for (const relay of relays) onTestFinished(relay.close);
    const [EMAIL_IMAP, EMAIL_SMTP, withoutTls] = relays.map(({ port }) => `127.0.0.2:${port}`);
    const check = async (env) => (await openChannel(platform, { env })).channel.check(signal);
    const untrusted = { ok: false, text: expect.stringContaining("self-signed") };
    expect(await check({ EMAIL_IMAP, EMAIL_SMTP })).toMatchObject([untrusted, untrusted]);
    expect((await check({ EMAIL_SMTP: withoutTls })).at(-1)).toMatchObject({
      ok: false,
      text: expect.stringContaining("STARTTLS"),
    });
  });
});
