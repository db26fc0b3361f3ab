import { stripVTControlCharacters } from "node:util";
import type { Secrets } from "../../config/secrets.ts";
import type { Sessions, Source } from "../../store/sessions.ts";
import { sessionsThatSaved } from "./saved-files.ts";

/** How much of each end of a command's output is kept. */
export const KEPT_BYTES = 256 * 1024;

/** The start and the end of a command's output, in bounded memory. */
export class Output {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private tailBytes = 0;
  private totalBytes = 0;

  constructor(private readonly secrets: Secrets) {}

  readonly add = (chunk: Buffer): void => {
    const room = Math.max(0, KEPT_BYTES - this.totalBytes);
    this.totalBytes += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= KEPT_BYTES) this.tailBytes -= this.tail.shift()?.length ?? 0;
  };

  /** With secrets masked, also one that a cut would halve. */
  text(): string {
    const leftOut = this.totalBytes - 2 * KEPT_BYTES;
    if (leftOut <= 0) return this.secrets.mask(readable(Buffer.concat([...this.head, ...this.tail])));
    const head = this.secrets.maskPartial(readable(Buffer.concat(this.head)));
    const tail = this.secrets.mask(readable(Buffer.concat(this.tail).subarray(-KEPT_BYTES))).replace(/^\S{0,4096}/, "");
    return `${head}\n[about ${leftOut} bytes left out]\n${tail}`;
  }
}

/** NUL separates the names that `find -print0` prints. Together with bytes that are no UTF-8, it means binary data. */
function readable(data: Buffer): string {
  const text = data.toString();
  if (text.includes("\0") && text.slice(3, -3).includes("\ufffd"))
    return `[${data.length} bytes of binary output; send it to a file instead]`;
  return stripVTControlCharacters(text).replaceAll("\0", "\n");
}

/**
 * What a command's output counts as. An attachment or a saved text counts as read if the command or its output names it:
 * a sender chooses the name too, and `watchAttachments` sees no read on another machine or under `noatime`.
 */
export function sourcesOf(sessions: Pick<Sessions, "sources">, command: string, output: string): Source[] {
  const hasAttachment = namesInbox(command) || /\binbox\/\S/.test(output);
  const savers = new Set(sessionsThatSaved(`${command}\n${output}`));
  return [hasAttachment ? "outside" : "command", ...[...savers].flatMap((id) => sessions.sources(id))];
}

export const namesInbox = (command: string): boolean => /\binbox\b/.test(command);
