import { UserError } from "../base/errors.ts";
import { say } from "./messages.ts";

/** Never guesses, since a wrong guess misreads in silence. */
export function decodeText(data: Buffer, name: string, encoding = "UTF-8"): string {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, which has no euro sign or curly quotes.
    const text = decoder.decode(data, { stream: true }) + decoder.decode();
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch (error) {
    if (error instanceof RangeError) throw new UserError(say.unknownEncoding({ encoding }));
  }
  throw new UserError(say.notText({ name, encoding, bytes: data.length }));
}
