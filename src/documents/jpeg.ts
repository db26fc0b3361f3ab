import jpegEncoder from "@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm";
import encodeJpeg, { init } from "@jsquash/jpeg/encode.js";

/** Four bytes for each: red, green, blue and opacity. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

/** The codecs would print their warnings into a reply in the terminal. */
export const quietly = (wasmBinary: Uint8Array) => ({ wasmBinary, printErr() {} });

/** In base64. For workers only. */
export async function toJpeg(pixels: Pixels): Promise<string> {
  await init(quietly(jpegEncoder));
  return Buffer.from(await encodeJpeg(pixels, { quality: 80, progressive: false })).toString("base64");
}
