import { PassThrough } from "node:stream";
import { UserError } from "../../base/errors.ts";

/** What a pipe holds unread, however it was written. A watcher that had to wait for room would miss the order to stop. */
const MOST_BYTES = 32_000;
const CTRL_D = "\x04";
const ESCAPE = "\x1b";

/** As `printf %b` reads it. */
const inOctal = (bytes: Buffer): string => [...bytes].map((byte) => `\\0${byte.toString(8)}`).join("");

/** What is typed to a command while it runs. */
export class Keyboard {
  /** For the command's watcher, in `script.ts`. */
  readonly lines = new PassThrough();
  private bytes = 0;
  private hasEnded = false;

  constructor(readonly hasTerminal: boolean) {}

  /** By default Enter follows text, but not a line break or another key, such as Ctrl-C or an arrow. */
  type(text: string, enter = !/\p{Cc}$/u.test(text) && !text.includes(ESCAPE)): void {
    if (this.hasEnded) throw new UserError("Its input has been ended.");
    // A terminal does that by itself.
    const ends = !this.hasTerminal && text.endsWith(CTRL_D);
    const typed = ends ? text.slice(0, -1) : text + (enter && !text.endsWith("\n") ? "\n" : "");
    const bytes = Buffer.from(this.hasTerminal ? typed.replace(/\r?\n/g, "\r") : typed);
    if (this.bytes + bytes.length > MOST_BYTES)
      throw new UserError(`A process takes ${MOST_BYTES} bytes of input in all. Have it read more from a file.`);
    this.bytes += bytes.length;
    this.hasEnded = ends;
    if (bytes.length > 0) this.lines.write(`${inOctal(bytes)}\n`);
    if (ends) this.lines.write("\n");
  }
}
