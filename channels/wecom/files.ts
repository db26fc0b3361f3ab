import { createDecipheriv, createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { readdir, readFile, rename, rm, stat, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS } from "../../src/base/duration.ts";
import { ExplainedError } from "../../src/base/errors.ts";
import { type Attachment, ChannelError, type Host, type OutgoingFile } from "../contract.ts";
import { requestFile } from "../http.ts";
import type { Link } from "./link.ts";
import { say } from "./messages.ts";
import type { Media } from "./parse.ts";

const MB = 2 ** 20;
const MAX_DOWNLOAD_BYTES = 101 * MB;
const UPLOAD_BYTES = { least: 5, image: 10 * MB, file: 20 * MB, piece: MB / 2 };
const NAME_DEADLINE_MS = 5000;
const KEEP_MS = 3 * DAY_MS;

function nameIn(disposition: string | null): string | undefined {
  const name = /filename\*=UTF-8''([^;\s]+)/i.exec(disposition ?? "") ?? /filename="?([^";]+)/i.exec(disposition ?? "");
  return name?.[1] && unescapeUrl(name[1]);
}

/** A file's address lasts five minutes, and its turn may wait longer, so files are fetched as they arrive. */
export class ReceivedFiles {
  readonly #saving = new Map<string, Promise<unknown>>();

  constructor(private readonly host: Host) {}

  /** Waits only for the file's name, which is in the answer's headers, and not long for that. */
  async keep(media: Media, signal: AbortSignal): Promise<Attachment> {
    const ref = randomUUID();
    const opening = this.#note(media, ref).then(() => requestFile("WeCom", media.url, signal));
    const saving = opening
      .then(({ body }) => this.#save(body, media, ref))
      .catch((error) => this.host.log.warn(`wecom: could not keep a file: ${error.message}`))
      .finally(() => this.#saving.delete(ref));
    this.#saving.set(ref, saving);
    const named = opening.then(({ headers }) => nameIn(headers.get("content-disposition"))).catch(() => undefined);
    const name = await Promise.race([named, sleep(NAME_DEADLINE_MS, undefined, { ref: false })]);
    return { kind: media.kind, ref, name: name ?? media.name };
  }

  async read({ ref }: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    await this.#saving.get(ref);
    const path = join(this.host.folder(), ref);
    try {
      if (!existsSync(path)) {
        const media: Media = JSON.parse(await readFile(`${path}.json`, "utf8"));
        await this.#save((await requestFile("WeCom", media.url, signal)).body, media, ref);
      }
    } catch {
      throw new ChannelError("permanent", say.fileGone());
    }
    return createReadStream(path);
  }

  /** Notes the address, for a second try after a failure or a restart, and clears out old files. */
  async #note(media: Media, ref: string): Promise<void> {
    const folder = this.host.folder();
    for (const name of await readdir(folder)) {
      const old = await stat(join(folder, name)).catch(() => undefined);
      if (old && Date.now() - old.mtimeMs > KEEP_MS) await rm(join(folder, name), { force: true });
    }
    await writeFile(join(folder, `${ref}.json`), JSON.stringify(media));
  }

  async #save(encrypted: AsyncIterable<Uint8Array>, { aeskey }: Media, ref: string): Promise<void> {
    const [folder, key] = [this.host.folder(), Buffer.from(aeskey, "base64")];
    // WeCom pads to 32 bytes, which the cipher's own unpadding refuses.
    const decipher = createDecipheriv("aes-256-cbc", key, key.subarray(0, 16)).setAutoPadding(false);
    const partial = join(folder, `${randomUUID()}.part`);
    let [bytes, padding] = [0, 0];
    async function* measure(pieces: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
      for await (const piece of pieces) {
        [bytes, padding] = [bytes + piece.length, piece.at(-1) ?? padding];
        if (bytes > MAX_DOWNLOAD_BYTES) throw new ExplainedError(say.fileTooLarge());
        yield piece;
      }
    }
    await pipeline(encrypted, decipher, measure, createWriteStream(partial));
    if (padding < 1 || padding > 32) throw new ExplainedError(say.wrongKey());
    await truncate(partial, bytes - padding);
    await rename(partial, join(folder, ref));
  }
}

/** Resolves to the content of a message that shows the file. */
export async function upload(link: Link, { name, kind, data }: OutgoingFile, signal: AbortSignal): Promise<object> {
  const { least, image, file, piece } = UPLOAD_BYTES;
  if (data.length < least || data.length > file)
    throw new ChannelError("permanent", say.fileSize({ name, bytes: data.length, least, megabytes: file / MB }));
  const type = kind === "image" && /\.(png|jpe?g|gif)$/i.test(name) && data.length <= image ? "image" : "file";
  const pieces = Math.ceil(data.length / piece);
  const md5 = createHash("md5").update(data).digest("hex");
  const plan = { type, filename: name, total_size: data.length, total_chunks: pieces, md5 };
  const { upload_id } = await link.request<{ upload_id: string }>("aibot_upload_media_init", plan, signal);
  // The SDK's types count pieces from 1, and its code from 0.
  for (let index = 0; index < pieces; index++) {
    const base64_data = data.subarray(index * piece, (index + 1) * piece).toString("base64");
    await link.request("aibot_upload_media_chunk", { upload_id, chunk_index: index, base64_data }, signal);
  }
  const { media_id } = await link.request<{ media_id: string }>("aibot_upload_media_finish", { upload_id }, signal);
  return { msgtype: type, [type]: { media_id } };
}
