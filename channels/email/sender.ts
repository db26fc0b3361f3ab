import type { EmailAddress, ParsedMail } from "mailparser";
import type { Message } from "../../src/base/messages.ts";
import { oneLine } from "../../src/base/text.ts";
import { say } from "./messages.ts";

const MACHINE_HEADERS = /^(list-(id|post|unsubscribe)|x-autoreply|x-autorespond)$/;
const MACHINE_SENDERS = /^(mailer-daemon|postmaster|no-?reply|do-?not-?reply)@/;
const MAX_VERDICT_CHARS = 8000;
/** Checks that Fastmail and iCloud report in headers of their own, above the one that has DMARC. */
const SIDE_CHECK = /^(x-[\w-]+|bimi|arc) ?=/;
// Senders can put words of their own into comments and quoted strings.
const QUOTED_OR_COMMENT = /"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.)*\)/g;

/** The values of a header as written, topmost first. */
const valuesOf = ({ headerLines }: ParsedMail, name: string): string[] =>
  headerLines
    .filter(({ key }) => key === name)
    .map(({ line }) => oneLine(line.slice(line.indexOf(":") + 1)).toLowerCase());

const has = (mail: ParsedMail, name: string, pattern: RegExp): boolean =>
  valuesOf(mail, name).some((value) => pattern.test(value));

/** Nothing where there are several, since the server may have checked another than the one that is read here. */
export function authorOf(mail: ParsedMail): string | undefined {
  const [author, ...others] = mail.from?.value ?? [];
  return others.length === 0 && valuesOf(mail, "from").length === 1 ? author?.address?.toLowerCase() : undefined;
}

export const recipientsOf = ({ to = [], cc = [] }: ParsedMail): EmailAddress[] =>
  [to, cc].flat().flatMap(({ value }) => value);

export const isBounce = (mail: ParsedMail): boolean =>
  has(mail, "content-type", /report-type="?delivery-status/) || /^mailer-daemon@/.test(authorOf(mail) ?? "");

/** Auto-replies, bounces and lists. An answer to one could start a loop, or go to a crowd. */
export const isAutomatic = (mail: ParsedMail): boolean =>
  has(mail, "auto-submitted", /^(?!no\b)/) ||
  has(mail, "precedence", /^(bulk|list|junk|auto_reply)/) ||
  has(mail, "return-path", /^<>/) ||
  has(mail, "content-type", /^multipart\/report/) ||
  mail.headerLines.some(({ key }) => MACHINE_HEADERS.test(key)) ||
  MACHINE_SENDERS.test(authorOf(mail) ?? "");

interface Verdict {
  server: string;
  results: string[];
}

/** One Authentication-Results (RFC 8601). */
function parseVerdict(header: string): Verdict {
  let value = header.length > MAX_VERDICT_CHARS ? "" : header;
  for (let depth = 0; depth < 5; depth++) value = value.replace(QUOTED_OR_COMMENT, " ");
  const [first = "", ...results] = /["()]/.test(value) ? [] : value.split(";").map((part) => part.trim());
  return { server: /^[\w.-]+(?= |$)/.exec(first)?.[0] ?? "", results: results.filter(Boolean) };
}

/** The topmost verdict, past any in which `authServer` has only side checks. Those below it may have come with the mail. */
export function verdictOf(mail: ParsedMail, authServer: string): Verdict {
  const verdicts = valuesOf(mail, "authentication-results").map(parseVerdict);
  const isAside = ({ server, results }: Verdict): boolean =>
    isWithin(server, authServer) && results.length > 0 && results.every((result) => SIDE_CHECK.test(result));
  return verdicts.find((verdict) => !isAside(verdict)) ?? verdicts[0] ?? { server: "", results: [] };
}

export const isDmarc = (result: string): boolean => /^dmarc ?=/.test(result);

export const isWithin = (server: string, domain: string): boolean => `.${server}`.endsWith(`.${domain.toLowerCase()}`);

/** Why this mail cannot be taken as its author's word to the assistant, if it cannot. */
export function doubtAbout(
  mail: ParsedMail,
  author: string,
  own: { address: string; auth_server: string },
): Message | undefined {
  const { server, results } = verdictOf(mail, own.auth_server);
  if (!isWithin(server, own.auth_server)) return say.wrongAuthServer({ server: own.auth_server });
  const [dmarc = "", ...others] = results.filter(isDmarc);
  const domain = author.slice(author.lastIndexOf("@") + 1);
  if (others.length > 0 || !/^dmarc ?= ?pass /.test(dmarc) || / header\.from=(\S+)/.exec(dmarc)?.[1] !== domain)
    return say.failedDmarc({ domain });
  const mailboxOf = (address = ""): string => address.toLowerCase().replace(/\+[^@]*/, "");
  // A signed mail still passes when whoever got it sends it on unchanged.
  if (recipientsOf(mail).some(({ address }) => mailboxOf(address) === mailboxOf(own.address))) return undefined;
  return say.notAddressed({ address: own.address });
}
