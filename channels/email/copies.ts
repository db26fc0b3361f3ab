import { oneLine } from "../../src/base/text.ts";

// Mail programs mark a copy of an earlier mail in the writer's language.
const FORWARD_WORDS =
  /forwarded|weitergeleitet|transféré|transmis|réexpédié|reenviado|encaminhada|inoltrato|doorgestuurd|videresendt|vidarebefordrat|välitetty|przekaz|přepos|továbbított|[İi]letil|пересыла|пересла|переадресован|перенаправ|转发|轉寄|轉發|転送|전달/i;
const ORIGINAL_WORDS =
  /original message|ursprüngliche nachricht|message d'origine|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht|исходное сообщение|原始[邮郵]件|原邮件|元のメッセージ|원본 메[일시]/i;
const APPLE_FORWARD = /^Begin forwarded message:$/i;
const BETWEEN_DASHES = /^-{2,}[^-].{0,60}[^-]-{2,}$/;
const FROM =
  /^(From|Von|De|De la|Da|Van|Fra|Från|Od|Lähettäjä|Feladó|Kimden|Mittente|Nadawca|От|Від|Отправитель|发件人|寄件者|寄件人|差出人|送信元|보낸 ?사람)$/i;
const DATE =
  /^(Sent|Date|Datum|Dato|Data|Dátum|Gesendet|Envoyé|Enviad[oa]( el| em)?|Fecha|Inviato|Verzonden|Sendt|Skickat|Lähetetty|Wysłano|Odesláno|Tarih|Отправлено|Дата|(发送|寄件|傳送)?(时间|時間|日期)|(送信)?日時|日付|(보낸 ?)?날짜)$/i;
/** Bold in Outlook's plain text, and a table row in NetEase's. */
const HEADER = /^(?:\| )?\*?([\p{L}\p{M}][\p{L}\p{M} -]{0,20}?) ?(?:[:：]| \|)/u;
const HEADER_LINES = 5;

export const FORWARD_SUBJECT = /^(fwd?|wg|tr|rv|enc|i|pd|vb|vl|doorst|İlt|转发|轉寄|轉發|転送|전달) ?[:：]/i;

const labelOf = (line = ""): string => HEADER.exec(line)?.[1] ?? "";

const areHeaders = (lines: string[]): boolean =>
  lines.filter(labelOf).length >= 3 && lines.some((line) => /<[^\s<>@]+@[^\s<>]+>/.test(line));

/** Where a copy of an earlier mail starts, which runs to the end, and whether it may be a forward. */
export function findCopy(lines: string[]): { start: number; isForward: boolean } {
  const filled = lines.map((line, at) => ({ at, text: oneLine(line) })).filter(({ text }) => text);
  const texts = filled.map(({ text }) => text);
  const first = texts.findIndex((text, index) => {
    const below = texts.slice(index + 1, index + 1 + HEADER_LINES);
    if (APPLE_FORWARD.test(text)) return true;
    if (FROM.test(labelOf(text))) return below.some((line) => DATE.test(labelOf(line)));
    if (!BETWEEN_DASHES.test(text)) return false;
    // In any other language, it is known by the headers that follow it.
    return FORWARD_WORDS.test(text) || ORIGINAL_WORDS.test(text) || areHeaders(below);
  });
  // Apple Mail's line in other languages stays above the headers.
  const marks = first < 0 ? [] : texts.slice(Math.max(0, first - 1), first + 1);
  const isForward = (text: string): boolean =>
    BETWEEN_DASHES.test(text) ? !ORIGINAL_WORDS.test(text) : FORWARD_WORDS.test(text);
  return { start: filled[first]?.at ?? lines.length, isForward: marks.some(isForward) };
}
