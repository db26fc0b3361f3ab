import type { Finding } from "../contract.ts";
import { failedCheck } from "../findings.ts";
import { say } from "./messages.ts";
import { parseMail } from "./parse.ts";
import { isDmarc, isWithin, verdictOf } from "./sender.ts";
import { failureOf, openInbox, withSmtp } from "./servers.ts";
import type { EmailSettings } from "./settings.ts";

const SAMPLE_MAILS = 10;

/** Looks at the newest mails to see who checks senders. */
async function checkInbox(settings: EmailSettings, signal: AbortSignal): Promise<Finding[]> {
  const { client } = await openInbox(settings, signal);
  const count = client.mailbox ? client.mailbox.exists : 0;
  const range = `${Math.max(1, count - SAMPLE_MAILS + 1)}:*`;
  const newest = await (count ? client.fetchAll(range, { headers: true }) : Promise.resolve([])).finally(() =>
    client.close(),
  );
  const mails = await Promise.all(newest.map(({ headers }) => parseMail(headers ?? Buffer.alloc(0))));
  const verdicts = mails.map((mail) => verdictOf(mail, settings.auth_server));
  const login = { ok: true, text: say.inboxReadable({ address: settings.address }) };
  const sendOne = say.sendOne({ address: settings.address });
  if (count === 0) return [login, { ok: true, text: say.inboxEmpty(), fix: sendOne }];
  const own = verdicts.filter(({ server }) => isWithin(server, settings.auth_server));
  if (own.some(({ results }) => results.some(isDmarc)))
    return [login, { ok: true, text: say.sendersChecked({ server: settings.auth_server }) }];
  if (own.length > 0) {
    const text = say.noDmarc({ server: settings.auth_server });
    return [login, { ok: false, text, fix: say.noDmarcFix({ sendOne }) }];
  }
  const other = verdicts.findLast(({ server }) => server)?.server;
  const fix = other ? say.otherServerFix({ other }) : say.unnamedServerFix({ sendOne });
  return [login, { ok: false, text: say.notChecked({ server: settings.auth_server }), fix }];
}

export async function check(settings: EmailSettings, signal: AbortSignal): Promise<Finding[]> {
  const failed = (protocol: "imap" | "smtp") => (error: unknown) =>
    failedCheck(failureOf(protocol, error), say.networkFix({ protocol: protocol.toUpperCase() }));
  const sending = withSmtp(settings, signal, (transport) => transport.verify());
  const findings = await Promise.all([
    checkInbox(settings, signal).catch(failed("imap")),
    sending.then(() => [{ ok: true, text: say.smtpAccepted() }], failed("smtp")),
  ]);
  return findings.flat();
}
