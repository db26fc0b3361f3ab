// Files lie on a CDN, each under an AES key of its own that travels in the message.

import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { untimedFetch } from "../../src/base/proxy.ts";
import { ChannelError, type OutgoingFile } from "../contract.ts";
import { requestFile, unreachable } from "../http.ts";
import { type Api, httpFailure } from "./api.ts";
import { say } from "./messages.ts";
import { ITEM, type Item, type Media } from "./parse.ts";

const CIPHER = "aes-128-ecb";
/** Uploads number their types otherwise than items do. */
const UPLOAD = { image: 1, file: 3 };

export async function download(cdn: string, ref: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const { full_url, encrypt_query_param = "", aes_key } = JSON.parse(ref) as Media;
  const url = full_url || `${cdn}/download?encrypted_query_param=${encodeURIComponent(encrypt_query_param)}`;
  const { body } = await requestFile("WeChat", url, signal);
  return aes_key ? decrypted(body, Buffer.from(aes_key, "base64")) : body;
}

/** The key is 16 bytes, or those in hex. */
async function* decrypted(body: AsyncIterable<Uint8Array>, key: Buffer): AsyncIterable<Uint8Array> {
  try {
    const decipher = createDecipheriv(CIPHER, key.length === 32 ? Buffer.from(key.toString(), "hex") : key, null);
    for await (const piece of body) yield decipher.update(piece);
    yield decipher.final();
  } catch (error) {
    throw /^ERR_(OSSL|CRYPTO)/.test(Object(error).code) ? new ChannelError("permanent", say.badKey()) : error;
  }
}

/** Resolves to the item that carries the file. */
export async function upload(
  api: Api,
  cdn: string,
  to: string,
  file: OutgoingFile,
  signal: AbortSignal,
): Promise<Item> {
  const { name, data, kind } = file;
  const [key, filekey] = [randomBytes(16), randomBytes(16).toString("hex")];
  const cipher = createCipheriv(CIPHER, key, null);
  const body = Buffer.concat([cipher.update(data), cipher.final()]);
  const request = {
    filekey,
    media_type: kind === "image" ? UPLOAD.image : UPLOAD.file,
    to_user_id: to,
    rawsize: data.length,
    rawfilemd5: createHash("md5").update(data).digest("hex"),
    filesize: body.length,
    no_need_thumb: true,
    aeskey: key.toString("hex"),
  };
  const slot = await api.call<{ upload_full_url: string; upload_param: string }>("getuploadurl", request, signal);
  const query = new URLSearchParams({ encrypted_query_param: slot.upload_param ?? "", filekey });
  const response = await untimedFetch(slot.upload_full_url?.trim() || `${cdn}/upload?${query}`, {
    method: "POST",
    headers: { "content-type": "application/octet-stream" },
    body,
    signal,
  }).catch((error) => {
    throw unreachable("WeChat", error);
  });
  await response.body?.cancel();
  const { ok, status, headers } = response;
  const encrypt_query_param = headers.get("x-encrypted-param");
  if (!ok || !encrypt_query_param) throw httpFailure(status, headers, headers.get("x-error-message") ?? undefined);
  const media = { encrypt_query_param, aes_key: btoa(request.aeskey), encrypt_type: 1 };
  return kind === "image"
    ? { type: ITEM.image, image_item: { media, mid_size: body.length } }
    : { type: ITEM.file, file_item: { media, file_name: name, len: String(data.length) } };
}
