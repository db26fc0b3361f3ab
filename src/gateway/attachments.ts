import type { Attachment, Channel } from "../../channels/contract.ts";
import { may } from "../access/policy.ts";
import { outsideText } from "../agent/outside.ts";
import { clip } from "../agent/room.ts";
import type { Run } from "../agent/tool.ts";
import { unlessAborted } from "../base/abort.ts";
import { messageOf, UserError } from "../base/errors.ts";
import { literal } from "../base/text.ts";
import { documentText, imageType } from "../documents/documents.ts";
import { DESCRIBE_IMAGE } from "../models/models.ts";
import type { InboxItem } from "../store/inbox.ts";
import type { Image } from "../store/transcript.ts";
import type { Core } from "./core.ts";

/** A file system takes 255, and ids and the suffix of a temporary file are added. */
const NAME_BYTES = 190;
const INLINE_TOKENS = 3000;

/** Something for the model that goes with a message. */
export interface Piece {
  note?: string;
  said?: string;
  image?: Image;
  outside?: boolean;
}

/** Keeps the words of any script, emoji and the extension, and nothing that a path or a shell would read. */
export function safeName(name: string): string {
  const safe = name
    .normalize()
    .replace(/[^\p{L}\p{M}\p{N}\p{So}\p{Emoji_Modifier}\p{Join_Control}._・-]+/gu, "_")
    .replace(/\.{2,}/g, ".")
    .replace(/^[._-]+/, "");
  const extension = /\.\w{1,10}$/.exec(safe)?.[0] ?? "";
  const stem = safe.slice(0, safe.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(NAME_BYTES - extension.length));
  return (stem.slice(0, read) || "file") + extension;
}

/** Fetches what came with a message, and makes it something that the model can read. */
export class Attachments {
  constructor(private readonly parts: Core) {}

  /** One that cannot be had is refused in the chat, and the model is told. `quoted` are those of other messages. */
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
      const isOwn = !item.message.forwarded && !quoted.includes(attachment);
      try {
        const data = await unlessAborted(this.download(attachment, channel, run.signal), run.signal);
        if (attachment.kind === "voice") pieces.push(await this.transcribe(data, name, isOwn, run));
        else
          pieces.push(await this.present(data, `inbox/${item.id}${index > 0 ? `.${index}` : ""}-${name}`, run, model));
      } catch (error) {
        run.signal.throwIfAborted();
        const problem = `Could not take ${name}: ${messageOf(error)}`;
        // With nothing else to answer, the refusal is the answer.
        if (!item.message.text.trim() && item.message.attachments?.length === 1 && !item.message.moreMayFollow)
          throw new UserError(problem);
        run.announce(literal(problem));
        pieces.push({ note: `[${problem} The user has been told.]` });
      }
    }
    return pieces;
  }

  private async download(attachment: Attachment, channel: Channel | undefined, signal: AbortSignal): Promise<Buffer> {
    const limitMb = this.parts.settings.config.limits.attachment_mb;
    const refuseIfOver = (bytes: number): void => {
      if (bytes > limitMb * 1024 * 1024)
        throw new UserError(`it is too large. The limit is ${limitMb} MB (limits.attachment_mb).`);
    };
    refuseIfOver(attachment.bytes ?? 0);
    if (!channel?.download) throw new UserError("this channel cannot carry files.");
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of await channel.download(attachment, signal)) {
      bytes += chunk.length;
      refuseIfOver(bytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  private async transcribe(data: Buffer, name: string, isOwn: boolean, run: Run): Promise<Piece> {
    const { agent, models } = this.parts;
    const words = await agent.budget.meter(run, "transcription", () => models.transcribe({ data, name }, run.signal));
    if (!isOwn) return { said: outsideText("forwarded or quoted voice note", words), outside: true };
    return { note: "[A voice note, transcribed:]", said: words };
  }

  private async present(data: Buffer, path: string, run: Run, model: string | undefined): Promise<Piece> {
    const { models, store, agent, settings, extensions } = this.parts;
    // A guest has no file tools, and no place among the owner's files.
    const isSaved = may.useFiles(run.origin);
    if (isSaved) await extensions.saveFile(path, data, run);
    const label = `[Attached: ${path}, ${data.length} bytes${isSaved ? ", saved in your working folder" : ""}]`;
    const mime = imageType(data);
    if (!mime) {
      const text = await documentText(data, path).catch(
        (error: unknown) => `(Its text cannot be read: ${messageOf(error)})`,
      );
      const start = clip(settings.secrets.mask(text), INLINE_TOKENS);
      return { note: text ? `${label}\n${outsideText(path, start)}` : label, outside: true };
    }
    const image = store.media.save(data, mime);
    const { seesImages } = await models.describe({ model }, run.signal);
    if (seesImages || !models.hasOwn("vision")) return { note: label, image, outside: true };
    const description = await agent.ask(DESCRIBE_IMAGE, {
      origin: run.origin,
      signal: run.signal,
      parent: run,
      choice: { task: "vision" },
      images: [image],
    });
    return { note: `${label}\n${outsideText(`description of ${path}`, description)}`, outside: true };
  }
}
