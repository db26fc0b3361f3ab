import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import type { Attachment, Channel } from "../../channels/contract.ts";
import { may } from "../access/policy.ts";
import { outsideText } from "../access/reach.ts";
import { clip } from "../agent/room.ts";
import type { Run } from "../agent/tool.ts";
import { unlessAborted } from "../base/abort.ts";
import { messageOf, textOf, UserError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import { documentText, imageType, scannedPages } from "../documents/documents.ts";
import { DESCRIBE_IMAGE } from "../models/models.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Image } from "../store/transcript.ts";
import type { Core } from "./core.ts";
import { say } from "./messages.ts";
import { Slots } from "./slots.ts";

/** A file system takes 255, and ids and the suffix of a temporary file are added. */
const NAME_BYTES = 190;
const INLINE_TOKENS = 3000;
/** A file is in memory several times over while it is read, so larger ones take turns. */
const SMALL_BYTES = 2 ** 21;
const LARGE_AT_ONCE = 2;

/** Something for the model that goes with a message. */
export interface Piece {
  note?: string;
  said?: string;
  image?: Image;
  outside?: boolean;
  /** Why an attachment was left out. */
  refusal?: Message;
  /** That attachment came with this very message, and is not quoted. */
  isOwn?: boolean;
}

/** Keeps the words of any script, emoji and the extension, and nothing that a path or a shell would read. */
export function safeName(name: string): string {
  return fitName(
    name
      .normalize()
      .replace(/[^\p{L}\p{M}\p{N}\p{So}\p{Emoji_Modifier}\p{Join_Control}._・-]+/gu, "_")
      .replace(/\.{2,}/g, ".")
      .replace(/^[._-]+/, ""),
  );
}

/** Cuts a name to what a file system takes, and keeps its extension. */
export function fitName(name: string): string {
  const extension = /(?<=.)\.\w{1,10}$/.exec(name)?.[0] ?? "";
  const stem = name.slice(0, name.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(NAME_BYTES - extension.length));
  return (stem.slice(0, read) || "file") + extension;
}

/** Fetches what came with a message, and makes it something that the model can read. */
export class Attachments {
  private readonly large = new Slots(() => LARGE_AT_ONCE);

  constructor(private readonly core: Core) {}

  /** One that cannot be had becomes a refusal. `quoted` are those of other messages. */
  async read(
    item: InboxItem,
    quoted: Attachment[],
    run: Run,
    channel: Channel | undefined,
    model: string | undefined,
  ): Promise<Piece[]> {
    const pieces: Piece[] = [];
    for (const [index, attachment] of [...(item.message.attachments ?? []), ...quoted].entries()) {
      const name = safeName(attachment.name);
      const isOwn = !quoted.includes(attachment);
      const isSenders = isOwn && !item.message.forwarded;
      try {
        const take = async (): Promise<Piece[]> => {
          run.signal.throwIfAborted();
          const data = await unlessAborted(this.download(attachment, channel, run.signal), run.signal);
          if (attachment.kind === "voice") return [await this.transcribe(data, name, isSenders, run)];
          return this.present(data, `inbox/${item.id}${index > 0 ? `.${index}` : ""}-${name}`, run, model);
        };
        const isSmall = (attachment.bytes ?? Infinity) <= SMALL_BYTES;
        pieces.push(...(await (isSmall ? take() : this.large.with(run.sessionId, run.signal, take))));
      } catch (error) {
        run.signal.throwIfAborted();
        const refusal = say.attachmentRefused({ name, problem: textOf(error) });
        pieces.push({ note: `[${refusal} The user has been told.]`, refusal, isOwn });
      }
    }
    return pieces;
  }

  private async download(attachment: Attachment, channel: Channel | undefined, signal: AbortSignal): Promise<Buffer> {
    const limitMb = this.core.settings.config.limits.attachment_mb;
    const maxBuffer = limitMb * 1024 * 1024;
    const tooLarge = new UserError(say.attachmentTooLarge({ megabytes: limitMb }));
    if ((attachment.bytes ?? 0) > maxBuffer) throw tooLarge;
    if (!channel?.download) throw new UserError(say.noAttachments());
    return getStreamAsBuffer(await channel.download(attachment, signal), { maxBuffer }).catch((error: unknown) => {
      throw error instanceof MaxBufferError ? tooLarge : error;
    });
  }

  private async transcribe(data: Buffer, name: string, isSenders: boolean, run: Run): Promise<Piece> {
    const { agent, models } = this.core;
    const words = await agent.budget.meter(run, "transcription", (onUsage) =>
      models.transcribe({ data, name }, run.signal, onUsage),
    );
    if (!isSenders) return { said: outsideText("forwarded or quoted voice note", words), outside: true };
    return { note: "[A voice note, transcribed:]", said: words };
  }

  private async present(data: Buffer, path: string, run: Run, model: string | undefined): Promise<Piece[]> {
    const { settings, extensions } = this.core;
    // A guest has no file tools, and no place among the owner's files.
    const isSaved = may.useFiles(run.origin);
    if (isSaved) await extensions.saveFile(path, data, run);
    const label = `[Attached: ${path}, ${data.length} bytes${isSaved ? ", saved in your working folder" : ""}]`;
    const mime = imageType(data);
    if (mime) return [await this.show({ data, mime }, label, path, run, model)];
    const text = await documentText(data, path, run.signal).catch((error: unknown) => {
      run.signal.throwIfAborted();
      return `(Its text cannot be read: ${messageOf(error)})`;
    });
    const start = clip(settings.secrets.mask(text), INLINE_TOKENS);
    const pieces: Piece[] = [{ note: text ? `${label}\n${outsideText(path, start)}` : label, outside: true }];
    for (const [at, scan] of (await scannedPages(data, path, start, run.signal)).entries())
      pieces.push(await this.show(scan, `[Scan ${at + 1} of those marked in ${path}]`, path, run, model));
    return pieces;
  }

  private async show(
    { data, mime }: { data: Buffer; mime: string },
    label: string,
    path: string,
    run: Run,
    model: string | undefined,
  ): Promise<Piece> {
    const { models, store, agent } = this.core;
    const image = store.media.save(data, mime);
    const { seesImages } = await models.describe({ model }, run.signal);
    if (seesImages || !models.hasOwn("vision")) return { note: label, image, outside: true };
    const description = await agent.askWithin(run, DESCRIBE_IMAGE, { task: "vision" }, [image]);
    return { note: `${label}\n${outsideText(`description of ${path}`, description)}`, outside: true };
  }
}
