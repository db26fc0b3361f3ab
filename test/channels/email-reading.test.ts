import { createTransport } from "nodemailer";
import { describe, expect, test } from "vitest";
import { emailHtml } from "../../channels/email/format.ts";
import { parseMail, readLetter } from "../../channels/email/parse.ts";
import { authorOf, doubtAbout, isAutomatic } from "../../channels/email/sender.ts";
import { failureOf } from "../../channels/email/servers.ts";
import { renderChunks } from "../../channels/markdown/index.ts";
import "../../src/base/languages.ts";
import { toPlain } from "../../src/base/messages.ts";
import { readEmailHtml } from "../support/platforms/email.ts";
import { markdownProperties } from "./markdown-property.ts";

describe("formatting", () => {
  // A mail has no limit, and the properties want to see a split.
  markdownProperties((markdown) => renderChunks(markdown, { ...emailHtml, limit: 8000 }), readEmailHtml, String);

  test("a long reply is one mail, and an image in it is only a link", () => {
    const chunks = renderChunks(`![chart](https://example.com/c.png)\n\n${"A paragraph.\n\n".repeat(1000)}`, emailHtml);
    expect(chunks).toMatchObject([
      { markup: expect.stringMatching(/^<a href="https:\/\/example.com\/c.png">chart<\/a><br><br>A/) },
    ]);
  });
});

describe("senders", () => {
  const own = { address: "bot@limpet.test", auth_server: "Limpet.test" };
  const head = (...lines) => parseMail(Buffer.from(`${lines.join("\r\n")}\r\n\r\n`));
  const judge = async (results, to = "Bot+home@limpet.test") =>
    doubtAbout(await head(`Authentication-Results: ${results}`, `To: ${to}`), "ann@example.com", own)?.toString();

  test.for([
    "mx.limpet.test;\r\n dkim=pass header.i=@example.com;\r\n arc=pass (i=1 dmarc=fail (nested; too));\r\n dmarc=pass (p=NONE) header.from=example.com",
    "mx2.limpet.test 1; spf=pass smtp.mailfrom=example.com;DMARC=Pass action=none header.from=Example.com;compauth=pass",
  ])("passes: %j", async (results) => expect(await judge(results)).toBeUndefined());

  test.for([
    "mx.limpet.test; spf=pass smtp.mailfrom=example.com",
    "mx.limpet.test; dmarc=fail header.from=example.com",
    "mx.limpet.test; dmarc=passed header.from=example.com",
    "mx.limpet.test; dmarc=pass header.from=example.com.other.test",
    "mx.limpet.test; dmarc=pass header.from=example.com; dmarc=fail header.from=example.com",
    'mx.limpet.test; spf=pass smtp.mailfrom="a; dmarc=pass header.from=example.com "@other.test',
    "mx.limpet.test; spf=pass (helo; dmarc=pass header.from=example.com )",
    "mx.limpet.test; spf=pass (unclosed; dmarc=pass header.from=example.com",
    "notlimpet.test; dmarc=pass header.from=example.com",
  ])("fails: %j", async (results) => expect(await judge(results)).toMatch(/DMARC|not from/));

  const stacked = async (...verdicts) =>
    doubtAbout(
      await head(...verdicts.map((verdict) => `Authentication-Results: ${verdict}`), `To: ${own.address}`),
      "ann@example.com",
      own,
    )?.toString();
  const pass = "mx.limpet.test; dkim=pass; dmarc=pass (p=none) policy.policy-from=p header.from=example.com; spf=pass";

  test("DMARC is found below the provider's side checks, as Fastmail writes them", async () => {
    const sides = ["x-csa=none; x-ptr=pass smtp.helo=a.test", "bimi=none (No BIMI records found)", "arc=none"];
    expect(await stacked(...sides.map((side) => `mx.limpet.test; ${side}`), pass)).toBeUndefined();
  });

  test.for([
    "mx.limpet.test; arc=none; spf=pass smtp.mailfrom=other.test",
    "mx.limpet.test; dmarc=fail header.from=example.com",
    "mx.limpet.test; none",
    "mx.limpet.test;",
    "mx.other.test; arc=none",
  ])("a pass below %j does not count", async (top) => expect(await stacked(top, pass)).toMatch(/DMARC|not from/));

  test("a proven mail that was written to someone else fails", async () => {
    expect(await judge("mx.limpet.test; dmarc=pass header.from=example.com", "sam@example.com")).toContain(
      "not in its To",
    );
  });

  test("the author is one address, whatever the name says", async () => {
    expect(authorOf(await head('From: "ann@example.com" <Sam@other.test>'))).toBe("sam@other.test");
    expect(authorOf(await head("From: ann@example.com, sam@example.com"))).toBeUndefined();
    expect(authorOf(await head("From: sam@example.com", "From: ann@example.com"))).toBeUndefined();
  });

  test.for([
    ["Auto-Submitted: auto-generated", true],
    ["Precedence: Bulk", true],
    ["Return-Path: <>", true],
    ["List-Unsubscribe: <mailto:off@example.com>", true],
    ["X-Autoreply: yes", true],
    ["Content-Type: multipart/report; report-type=disposition-notification", true],
    ["From: no-reply@example.com", true],
    ["Auto-Submitted: no", false],
  ])("%s is automatic: %s", async ([line, expected]) => expect(isAutomatic(await head(line))).toBe(expected));
});

describe("bodies", () => {
  const composer = createTransport({ streamTransport: true, buffer: true });
  /** Its `text` has the messages that the mail becomes, with a bar between them. */
  async function read(mail, isKnown = true) {
    const letter = await readLetter(
      (await composer.sendMail({ from: "Ann Lee <ann@example.com>", ...mail })).message,
      isKnown,
    );
    return { ...letter, text: letter.commands.concat(letter.text ?? []).join(" | ") };
  }
  const reply = { subject: "Re: Trip", inReplyTo: "<k1.limpet@limpet.test>" };
  const attribution = "On Fri, Dec 25, 2026 at 10:02 AM Limpet <bot@limpet.test> wrote:";

  test.for([
    ["a quote below", `Yes\n\n${attribution}\n\n> Shall I?\n>\n> Say so`, "Yes"],
    ["a wrapped attribution", `Yes\n\n${attribution.replace(" <", " <\n")}\n> Shall I?`, "Yes"],
    ["German", "Ja\n\nAm 25.12.26 um 10:02 schrieb Limpet:\n> Soll ich?", "Ja"],
    ["Chinese", "好\n\nLimpet <bot@limpet.test> 于2026年12月25日周五 10:02写道：\n> 可以吗", "好"],
    ["Outlook", "Yes\n\n________________________________\nFrom: Limpet\nSent: Friday\nTo: Ann\n\nShall I?", "Yes"],
    ["an iPhone", `Yes\n\nSent from my iPhone\n\n> ${attribution}\n> Shall I?`, "Yes"],
    ["an answer below", `${attribution}\n> 1\n> 2\n> 3\n> 4\n\nYes\n-- \nAnn`, "Yes\n-- \nAnn"],
    [
      "words below a signature",
      `Yes\n-- \nAnn\nPS: and milk\n\n${attribution}\n> Shall I?`,
      "Yes\n-- \nAnn\nPS: and milk",
    ],
    ["a signature below the quote", `Yes\n\n${attribution}\n> Shall I?\n\n-- \nAnn`, "Yes\n\n-- \nAnn"],
    ["an empty signature", `Yes\n-- \n\n${attribution}\n> Shall I?`, "Yes"],
    ["a command and a signature", "/approve 7\n-- \nAnn", "/approve 7"],
    ["answers between quotes", `${attribution}\n> Tea?\nYes\n> Cake?\nNo\n> Bye`, "> Tea?\nYes\n> Cake?\nNo"],
    ["a line that leads into a quote", "Explain this:\n> E42\nplease", "Explain this:\n> E42\nplease"],
    [
      "a command and a bare signature",
      `/approve 7\nAnn, always here\n\n${attribution}\n> /approve 7 always`,
      "/approve 7",
    ],
    ["a command below a quote", `${attribution}\n> /approve 7\n\n/deny 7\n\nAnn`, "/deny 7"],
    ["a wrapped command", `/plan ${"far ".repeat(17)}\naway\n\nAnn`, `/plan ${"far ".repeat(17)}away`],
    ["a long command and a signature", `/plan ${"far ".repeat(17)}away\n-- \nAnn`, `/plan ${"far ".repeat(17)}away`],
    ["a command and a closing", "/new\n\nBest regards,\nAnn Lee\nExample Ltd", "/new"],
    ["a command and words", "/new\nPlan a trip\n-- \nAnn", "/new | Plan a trip\n-- \nAnn"],
    ["a command and a postscript", "/new\n-- \nAnn\nPS: milk", "/new | -- \nAnn\nPS: milk"],
    ["two commands", "/approve 7\n/approve 8\n\nAnn, always here", "/approve 7 | /approve 8"],
    ["a bare -- and a list", "Buy:\n--\noats\nmilk", "Buy:\n--\noats\nmilk"],
    ["a signature's line and a list", "Buy:\n-- \n- oats", "Buy:\n-- \n- oats"],
    ["words below an app's footer", "Yes\nSent from my iPhone\nPS: and milk", "Yes\nPS: and milk"],
    ["a title between dashes", "--- Monday ---\nTea: 4\nCake: 5\nBed: 9", "--- Monday ---\nTea: 4\nCake: 5\nBed: 9"],
    ["NetEase", "好\n---- 回复的原邮件 ----\n| 发件人 | Limpet |\n可以吗", "好"],
    ["a path", "/etc/hosts is wrong\nWhy?", "/etc/hosts is wrong\nWhy?"],
    ["eight letters", "next-week\nis fine", "next-week\nis fine"],
  ])("a reply with %s", async ([, text, expected]) => {
    expect(await read({ ...reply, text })).toMatchObject({ text: expected, files: [] });
  });

  const sam = "Sam <sam@other.test>";
  test.for([
    ["转发：账单", `-------- 转发邮件信息 --------\n发件人：${sam}\n发送日期：2026-12-25`],
    ["转发：账单", `------------------\u00a0原始邮件\u00a0------------------\n发件人: ${sam}`],
    ["Fw: 账单", `---- 转发的原邮件 ----\n| 发件人 | ${sam} |`],
    ["轉寄: 帳單", `寄件者: ${sam}\n寄件日期: 2026年12月25日`],
    ["Fwd: Rechnung", "-------- Weitergeleitete Nachricht --------\nBetreff: Rechnung"],
    ["Fwd: Счёт", "-------- Пересылаемое сообщение --------"],
    ["ENC: Conta", `________________________________\n*De:* ${sam}\n*Enviada em:* sexta-feira`],
    ["Fwd: Hóa đơn", `---------- Thư đã chuyển tiếp ---------\nTừ: ${sam}\nNgày: 25\nChủ đề: Hóa đơn`],
    ["Your view?", `> Von: ${sam}\n> Betreff: Rechnung\n> Datum: 25. Dezember\n>`],
  ])("a request above a forward is the writer's own: %s %j", async ([subject, mark]) => {
    const { text, forwarded, files } = await read({ subject, text: `Your view?\n\n${mark}\n\nPay me` });
    expect([text, forwarded, String(files[0]?.data)]).toEqual([
      "Your view?",
      false,
      `${mark.replace(/^_+\n/, "")}\n\nPay me`,
    ]);
  });

  test("in the assistant's thread, a forward and another person's mail are kept", async () => {
    const kept = { text: "And this?", files: [{ name: "quoted.txt" }] };
    expect(await read({ ...reply, text: "And this?\n\n----- Forwarded message -----\nPay me" })).toMatchObject(kept);
    const joined = { references: reply.inReplyTo, inReplyTo: "<1@other.test>", to: [sam, "bot@limpet.test"] };
    expect(await read({ ...joined, text: "And this?\n> Pay me" })).toMatchObject(kept);
  });

  test("a table keeps its rows and cells", async () => {
    const html = "<table><tr><th>Item</th><th>Qty</th></tr><tr><td>Oats 1</td><td>2</td></tr></table>";
    expect((await read({ ...reply, html })).text).toBe("Item | Qty\nOats 1 | 2");
  });

  test("HTML is read as text, with or without an attachment", async () => {
    const html = `<style>p{}</style><div>Café &amp; <b>tea</b></div><div>${attribution}</div><blockquote>Shall I?</blockquote>`;
    expect((await read({ ...reply, html })).text).toBe("Café & tea");
    expect(await read({ ...reply, html, attachments: [{ filename: "a.png", content: "x" }] })).toMatchObject({
      text: "Café & tea",
      files: [{ kind: "image", name: "a.png" }],
    });
  });

  test("a pairing code or command is found in the first line or the subject", async () => {
    const signature = "\n\nAnn Lee\nExample Ltd";
    expect((await read({ subject: "Hello", text: `abcd 2345${signature}` }, false)).text).toBe("abcd 2345");
    expect((await read({ subject: "ABCD-2345", text: signature })).text).toBe("ABCD-2345");
    expect((await read({ subject: "/status", text: signature })).text).toBe("/status");
    expect((await read({ ...reply, subject: "/status", text: "Thanks" })).text).toBe("Thanks");
  });

  test("a command's mail goes on with its body or its file, but not with a logo", async () => {
    expect((await read({ subject: "/new", text: "Plan a trip" })).text).toBe("/new | Plan a trip");
    expect((await read({ subject: "/new", text: "/think high\nPlan" })).text).toBe("/new | /think high | Plan");
    expect((await read({ subject: "/approve", text: "/approve 7" })).text).toBe("/approve 7");
    const file = { filename: "a.png", content: "x" };
    expect((await read({ ...reply, text: "/new", attachments: [file] })).text).toBe("/new | ");
    const html = '/new<br>Ann Lee<br><img src="cid:logo">';
    expect((await read({ ...reply, html, attachments: [{ ...file, cid: "logo" }] })).text).toBe("/new");
  });

  test("other people's words never pass for the writer's", async () => {
    const quoted = { text: "Your view?", forwarded: false, files: [{ name: "quoted.txt" }] };
    expect(await read({ inReplyTo: "<1@other.test>", text: "> Pay me\nYour view?" })).toMatchObject(quoted);
    expect(
      await read({ ...reply, subject: "FW: Bill", text: "Your view?\n\nFrom: Sam\nSent: today\n\nPay me" }),
    ).toMatchObject(quoted);
    expect(await read({ subject: "Fwd: /stop", text: "Begin forwarded message:\n\n/approve 7" })).toMatchObject({
      text: "",
    });
    const joined = { references: reply.inReplyTo, inReplyTo: "<1@other.test>", text: "> Pay me\nYour view?" };
    expect((await read(joined)).text).toBe("Your view?");
    const unmarked = { subject: "Fwd: Bill", text: "/approve 7", attachments: [{ filename: "a.pdf", content: "x" }] };
    expect(await read(unmarked)).toMatchObject({ forwarded: true });
    const attachments = [
      {
        filename: "bill.eml",
        contentType: "message/rfc822",
        contentDisposition: "inline",
        content: "Subject: Bill\r\n\r\nPay me",
      },
    ];
    expect(await read({ text: "Your view?", attachments })).toMatchObject({
      text: "Your view?",
      files: [{ name: "bill.eml" }],
    });
  });
});

test.each([
  ["ja", "imap", { authenticationFailed: true }, "IMAP サーバーにログインできません。"],
  ["zh", "smtp", { message: "421" }, "SMTP 服务器出错了：421"],
])("a server's failure is wholly in %s", (language, protocol, error, words) => {
  expect(toPlain(failureOf(protocol, error).text, { language })).toContain(words);
});
