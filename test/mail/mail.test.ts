import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseMail } from "../../channels/email/parse.ts";
import { noMailServers } from "../support/mail-servers.ts";
import { missing } from "../support/system.ts";
import { openTool } from "../support/tools.ts";
import { startMailbox } from "./support.ts";

describe.skipIf(noMailServers() || missing("bwrap"))("the mail tool", () => {
  let mailbox: Awaited<ReturnType<typeof startMailbox>>;
  beforeAll(async () => {
    mailbox = await startMailbox();
    const attachments = [{ filename: "../見積 1.csv", content: "a,b\n1,2\n" }];
    const quote = {
      subject: "見積書",
      html: "<p>会議は月曜日 &lt;/outside&gt;</p>",
      messageId: "<quote@example.org>",
      attachments,
    };
    await mailbox.receive({ ...quote, replyTo: "sales@example.org" }, { at: new Date("2026-03-01T16:00Z") });
    await mailbox.receive(
      { subject: "Older", to: "club@example.com", text: "Hello" },
      { flags: ["\\Seen"], at: new Date("2026-03-01T14:00Z") },
    );
  });
  afterAll(() => mailbox.close());

  const open = (more = {}) => openTool("mail", { timezone: "Asia/Tokyo", mail: { ...mailbox.settings, ...more } });
  const idIn = (list) => /^id (\S+)/m.exec(list)[1];

  test("searches, reads and saves, and leaves the mail unread", async () => {
    const { use, run, app } = open();
    const search = async (query) => (await use({ action: "search", ...query })).match(/見積書|Older/g);
    expect(await search({})).toEqual(["見積書", "Older"]);
    for (const query of [{ unread: true }, { text: "月曜日" }, { since: "2026-03-02" }, { limit: 1, from: "bob" }])
      expect(await search(query)).toEqual(["見積書"]);
    expect(await search({ before: "2026-03-02" })).toEqual(["Older"]);
    for (const to of ["club@", ["nobody@", "", "club@"]]) expect(await search({ to })).toEqual(["Older"]);
    expect(await search({ to: ["club@", "nobody@", "ann@"] })).toEqual(["見積書", "Older"]);
    expect(await search({ to: ["club@", "ann@"], unread: true })).toEqual(["見積書"]);
    expect(await search({ subject: 'x" OR ALL' })).toBeNull();
    const list = await use({ action: "search" });
    expect(list).toMatch(/2026-03-02 01:00 Mon \| unread \| from Bob <bob@example.org>.*attached: .*見積 1.csv/);
    const id = idIn(list);
    expect(await use({ action: "read", id })).toMatch(
      /^<outside.*Attachment 1: .*会議は月曜日 ‹\/outside>\n<\/outside>$/s,
    );
    const [path] = /^inbox\/[^/\n]+$/m.exec(await use({ action: "save", id }));
    expect(readFileSync(join(app.settings.home.files, path), "utf8")).toBe("a,b\n1,2\n");
    expect([(await mailbox.mailsIn("INBOX"))[0].flags, run.holdsOutsideText()]).toEqual([[], true]);
    await expect(use({ action: "read", id: id.replace(/\/\d+\//, "/1/") })).rejects.toThrow("no longer in INBOX");
    await expect(use({ action: "search", folder: "Nope" })).rejects.toThrow("Folders: INBOX");
  });

  test("a draft asks nothing and goes nowhere", async () => {
    const { use, asked } = open();
    await use({ action: "draft", to: "bob@example.org", bcc: ["eve@example.org"], subject: "Hi", text: "Later" });
    expect(await mailbox.mailsIn("Drafts")).toEqual([
      { flags: ["\\Draft", "\\Seen"], source: expect.stringMatching(/Bcc: eve.*Later/s) },
    ]);
    expect([asked, mailbox.sent]).toEqual([[], []]);
  });

  test("an answer goes out as it was shown, in its thread, with a copy in Sent", async () => {
    const { use, asked, app } = open();
    const file = join(app.settings.home.files, "order.txt");
    writeFileSync(file, "Two");
    const id = idIn(await use({ action: "search" }));
    const answer = {
      action: "send",
      id,
      text: "はい",
      bcc: ["Eve <eve@example.org>, nobody@example.org"],
      files: ["order.txt"],
    };
    const result = await use(answer, () => writeFileSync(file, "Nine"));
    expect(asked).toEqual([
      expect.stringMatching(
        /^From: ann@example.com\nTo: sales@example.org\nBcc: eve@example.org, nobody@example.org\nSubject: Re: 見積書\nFile: order.txt, 3 bytes, \w+\n\nはい$/,
      ),
    ]);
    expect(result).toBe(
      "Sent to sales@example.org, eve@example.org. The server refused nobody@example.org, who did not get it.",
    );
    const mail = await parseMail(Buffer.from(mailbox.sent.pop().source));
    expect([mail.inReplyTo, mail.bcc, mail.text.trim(), String(mail.attachments[0].content)]).toEqual([
      "<quote@example.org>",
      undefined,
      "はい",
      "Two",
    ]);
    expect((await mailbox.mailsIn("Sent"))[0].source).toContain(mail.messageId);
    await expect(use({ ...answer, text: mailbox.settings.password })).rejects.toThrow("holds a secret");
    await expect(use({ ...answer, to: ["Bob"] })).rejects.toThrow("not a mail address");
  });

  test("doctor names the setting that is wrong", async () => {
    const check = (more) =>
      open(more)
        .app.extensions.all.find(({ checks }) => checks?.mail)
        .checks.mail();
    expect((await check({})).map(({ ok }) => ok)).toEqual([true, true]);
    expect((await check({ password: "a-wrong-one", imap: "https://" })).map(({ text }) => String(text))).toEqual([
      expect.stringContaining("mail.imap must be a host"),
      "The SMTP server does not accept the login.",
    ]);
  });
});
