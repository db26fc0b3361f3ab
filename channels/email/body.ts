const QUOTED = /^>/;
const FORWARD = /^(-+ ?Forwarded message ?-+|Begin forwarded message:)$/i;
const ORIGINAL =
  /^-{2,} ?(Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original|原始邮件) ?-{2,}$/i;
// Outlook quotes nothing. It repeats the headers, in the writer's language.
const COPIED_FROM = /^\*?(From|Von|De|Da|Van|发件人|差出人) ?[:：]/;
const COPIED_DATE = /^\*?(Sent|Date|Gesendet|Envoyé|Enviado(?: el)?|Inviato|Verzonden|发送时间|送信日時) ?[:：]/;
const SIGNATURE = /^(-- ?|Sent from my [\w ]{1,24}|Get Outlook for .*)$/;
const RULE = /^(_{10,}|-{10,})$/;
// A longer quote that the writer answers below is history, not the point that is being answered.
const INLINE_QUOTE_LINES = 3;

/** "On Monday at 10:02, Ann <ann@example.com> wrote:", in any language, and perhaps wrapped. */
function attributionLength(lines: string[]): number {
  const end = lines.findLastIndex((line) => line.trim()) + 1;
  if (!/[:：]\s*$/.test(lines[end - 1] ?? "")) return 0;
  const start = [end - 1, end - 2].find((at) => /\d[:.]\d\d|\d{4}/.test(lines[at] ?? ""));
  if (start !== undefined) return lines.length - start;
  return /@|wrote:/.test(lines[end - 1] ?? "") ? lines.length - end + 1 : 0;
}

/** Where a copy of an earlier mail starts, without quote marks, and runs to the end. */
function startOfCopy(lines: string[]): number {
  const start = lines.findIndex(
    (line, at) =>
      FORWARD.test(line.trim()) ||
      ORIGINAL.test(line.trim()) ||
      (COPIED_FROM.test(line) && lines.slice(at + 1, at + 4).some((next) => COPIED_DATE.test(next))),
  );
  return start < 0 ? lines.length : start;
}

/**
 * Parts a body into what its writer wrote, less the signature, and what they quoted or forwarded.
 * `quotes` says what becomes of lines that start with ">": all stay, short ones that are answered stay, or none do.
 */
export function splitBody(body: string, quotes: "all" | "answered" | "none"): { own: string; history: string } {
  const lines = body.split(/\r?\n/);
  const copy = lines.splice(startOfCopy(lines));
  const [own, history]: [string[], string[]] = [[], []];
  let quote: string[] = [];
  let isSigned = false;
  for (const line of lines) {
    isSigned ||= SIGNATURE.test(line);
    if (quotes !== "all" && QUOTED.test(line)) {
      if (quote.length === 0 && !isSigned) history.push(...own.splice(own.length - attributionLength(own)));
      quote.push(line);
      history.push(line);
    } else if (!isSigned && (line.trim() || quote.length === 0)) {
      if (quotes === "answered" && quote.length <= INLINE_QUOTE_LINES) own.push(...quote);
      own.push(line);
      quote = [];
    }
  }
  const last = own.findLastIndex((line) => line.trim() && !RULE.test(line));
  return {
    own: own
      .slice(0, last + 1)
      .join("\n")
      .trim(),
    history: [...history, ...copy].join("\n").trim(),
  };
}
