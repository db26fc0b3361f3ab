import { readFileSync, writeFileSync } from "node:fs";
import { utils, write } from "@e965/xlsx";
import { describe, expect, onTestFinished, test } from "vitest";
import { calendarOf, startRadicale } from "../calendar/support.ts";
import { openTerminal } from "../cli/terminal.ts";
import { serve } from "../support/http.ts";
import { call, lastText, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { noMailServers } from "../support/mail-servers.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeCertificate, startProxy, startTlsFront } from "../support/proxies.ts";
import { missing } from "../support/system.ts";
import { startMailbox } from "./support.ts";

async function startAccounts() {
  const [mailbox, radicale] = await Promise.all([startMailbox(), startRadicale()]);
  onTestFinished(() => Promise.all([mailbox.close(), radicale.close()]));
  await radicale.makeCalendar("home");
  return { mailbox, radicale };
}

describe.skipIf(noMailServers() || missing("radicale", "bwrap", "tmux"))("mail and calendar together", () => {
  test("a scheduled briefing, through a proxy, has a mail's spreadsheet and a weekly event across a clock change", async () => {
    const { mailbox, radicale } = await startAccounts();
    const book = utils.book_new(
      utils.aoa_to_sheet([
        ["Item", "Euros"],
        ["Roof", 18450],
      ]),
      "Costs",
    );
    const attachments = [{ filename: "Costs 2037.xlsx", content: write(book, { type: "buffer" }) }];
    await mailbox.receive({ subject: "Old news", text: "Seen" }, { flags: ["\\Seen"] });
    await mailbox.receive({ subject: "The builder's costs", text: "See the sheet.", attachments });
    // New York's clocks change on 8 March 2037, and Berlin's on 29 March.
    const weekly = [
      "DTSTART;TZID=America/New_York:20370105T090000",
      "DURATION:PT30M",
      "RRULE:FREQ=WEEKLY",
      "SUMMARY:Standup",
    ];
    await radicale.put("home/standup.ics", weekly);

    const [certificate, proxy, telegram] = [makeCertificate(), await startProxy("socks5"), await startTelegram()];
    writeFileSync(certificate.file, readFileSync(mailbox.servers.certificateFile), { flag: "a" });
    const use = (name, args) => call("tool_call", { name, arguments: args });
    const found = (request, pattern) => pattern.exec(lastText(request))?.[0];
    const results = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const bot = await startLimpet({
      platforms: [telegram],
      start: false,
      config: {
        timezone: "Europe/Berlin",
        proxy: proxy.url,
        skills: { learn: false },
        mail: { ...mailbox.settings, imap: `imap.far.test:${mailbox.servers.imapPort}` },
        calendar: {
          ...radicale.settings,
          url: `https://dav.far.test:${await startTlsFront(radicale.port, certificate)}`,
        },
      },
    });
    const chat = [
      use("cronjob", { action: "create", name: "briefing", schedule: "in 3s", prompt: "Brief me" }),
      "Scheduled.",
    ];
    const job = [
      () => call("skill_view", { name: "morning-briefing" }),
      () => use("calendar", { action: "list", start: "2037-03-23", end: "2037-03-30" }),
      () => use("mail", { action: "search", unread: true }),
      (request) => use("mail", { action: "save", id: found(request, /(?<=^id )\S+/m) }),
      (request) => call("read_file", { path: found(request, /^inbox\/.*/m) }),
      () => use("mail", { action: "send", to: ["bob@example.org"], text: "Agreed" }),
      (request) =>
        `Briefing\n\`\`\`\n${results(request)
          .join("\n")
          .replace(/^\[For further calls.*/gm, "")}\n\`\`\``,
    ];
    bot.model.respondWith((request) => {
      const step = results(request).length;
      return JSON.stringify(request).includes("This is a scheduled job") ? job[step](request) : chat[step];
    });
    await bot.start({ env: { NODE_EXTRA_CA_CERTS: certificate.file, TZ: "Asia/Tokyo" } });
    await telegram.say({ text: "Brief me soon" });
    const { text } = await waitForMessage(telegram, /Briefing.*Denied/s);

    expect(text).toMatch(/Mon 2037-03-23 14:00-14:30 \| Standup.*Mon 2037-03-30 15:00-15:30 \| Standup/s);
    expect(text).toMatch(/1 mail in INBOX.*The builder's costs.*Roof \| 18450/s);
    expect(text).toContain("# Morning briefing");
    expect([(await mailbox.mailsIn("INBOX"))[1].flags, mailbox.sent]).toEqual([[], []]);
    expect(new Set(proxy.asked)).toEqual(new Set(["dav.far.test", "imap.far.test"]));
  });

  test("setup connects both and a link, and keeps their secrets out of config.yaml", async () => {
    const { mailbox, radicale } = await startAccounts();
    const site = await serve(({ response }) => response.end(calendarOf()));
    onTestFinished(site.close);
    const { home } = await startLimpet();
    const { address, password, imap, smtp } = mailbox.settings;
    const terminal = openTerminal(home, ["setup"]);
    await terminal.keepLocale();
    await terminal.answer("Keep the model");
    await terminal.pick("Where do you want", "Only in this terminal");
    await terminal.pick("Connect an account", "Your mail");
    const answers = { "mail address": address, "app password": "a-wrong-one", IMAP: imap, SMTP: smtp, Login: "" };
    for (const [question, answer] of Object.entries(answers)) await terminal.answer(question, answer);
    await terminal.pick("What now", "Type it again");
    for (const question of Object.keys(answers))
      await terminal.answer(question, question === "app password" ? password : "");
    await terminal.pick("Connect an account", "Your calendar");
    await terminal.pick("Where is", "Another CalDAV");
    await terminal.answer("server's address", radicale.settings.url);
    await terminal.answer("Login", radicale.settings.user);
    await terminal.answer("app password", radicale.settings.password);
    await terminal.pick("Connect an account", "Your calendar (set up)");
    await terminal.pick("Where is", "Google");
    await terminal.answer("A name", "work");
    await terminal.answer("The link", `${site.url}/hush.ics`);
    await terminal.pick("Connect an account", "No");
    await terminal.sees("[exit 0]");

    const { stdout } = await limpet(home, ["doctor"]);
    expect(stdout.match(/^ok +(mail|calendar) /gm), stdout).toHaveLength(4);
    for (const secret of [password, radicale.settings.password, "hush"])
      expect(terminal.raw() + readFileSync(home.config, "utf8") + stdout).not.toContain(secret);
  });
});
