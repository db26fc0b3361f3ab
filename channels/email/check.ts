import type { Finding } from "../contract.ts";
import { failedCheck } from "../findings.ts";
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
  const login = { ok: true, text: `The inbox of ${settings.address} can be read.` };
  const sendOne = `Send ${settings.address} a mail from another provider, and run this again.`;
  if (count === 0)
    return [login, { ok: true, text: "The inbox is empty, so it is unknown who checks senders.", fix: sendOne }];
  const own = verdicts.filter(({ server }) => isWithin(server, settings.auth_server));
  if (own.some(({ results }) => results.some(isDmarc)))
    return [login, { ok: true, text: `Senders are checked by ${settings.auth_server}.` }];
  if (own.length > 0) {
    const text = `${settings.auth_server} reported DMARC for no recent mail, so none would be answered.`;
    return [login, { ok: false, text, fix: `${sendOne} If that fails too, use a provider that checks DMARC.` }];
  }
  const other = verdicts.findLast(({ server }) => server)?.server;
  const fix = other
    ? `If ${other} is your provider's, run \`limpet config set EMAIL_AUTH_SERVER ${other}\`.`
    : `${sendOne} If that fails too, use a provider that names itself in Authentication-Results, which Microsoft does not.`;
  return [
    login,
    { ok: false, text: `No recent mail was checked by ${settings.auth_server}, so none would be answered.`, fix },
  ];
}

export async function check(settings: EmailSettings, signal: AbortSignal): Promise<Finding[]> {
  const failed = (protocol: "imap" | "smtp") => (error: unknown) =>
    failedCheck(failureOf(protocol, error), `Check EMAIL_${protocol.toUpperCase()}, its port, and the network.`);
  const sending = withSmtp(settings, signal, (transport) => transport.verify());
  const findings = await Promise.all([
    checkInbox(settings, signal).catch(failed("imap")),
    sending.then(() => [{ ok: true, text: "The SMTP server accepts the login." }], failed("smtp")),
  ]);
  return findings.flat();
}
