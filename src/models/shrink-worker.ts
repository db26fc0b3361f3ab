// Makes a picture upright and small enough for every provider, as a JPEG in base64.
import { workerData } from "node:worker_threads";
import jpegDecoder from "@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm";
import decodeJpeg, { init as initJpegDecoder } from "@jsquash/jpeg/decode.js";
import pngDecoder from "@jsquash/png/codec/pkg/squoosh_png_bg.wasm";
import { decode as decodePng, init as initPngDecoder } from "@jsquash/png/decode.js";
import webpDecoder from "@jsquash/webp/codec/dec/webp_dec.wasm";
import decodeWebp, { init as initWebpDecoder } from "@jsquash/webp/decode.js";
import { answerWith } from "../base/workers.ts";
import { type Pixels, quietly, toJpeg } from "../documents/jpeg.ts";

async function decode(data: ArrayBuffer, type: string): Promise<Pixels> {
  if (type === "png") return initPngDecoder(pngDecoder).then(() => decodePng(data));
  if (type === "webp") return initWebpDecoder(quietly(webpDecoder)).then(() => decodeWebp(data));
  return initJpegDecoder(quietly(jpegDecoder)).then(() => decodeJpeg(data, { preserveOrientation: true }));
}

/** Each new pixel is the mean of those that it covers, on white, since JPEG has no transparency. */
function scaled(source: Pixels, longestSide: number): Pixels {
  const scale = Math.min(1, longestSide / Math.max(source.width, source.height));
  const width = Math.max(1, Math.round(source.width * scale));
  const height = Math.max(1, Math.round(source.height * scale));
  const sums = new Float32Array(width * height * 4);
  for (let y = 0, from = 0; y < source.height; y++) {
    const row = Math.floor((y * height) / source.height) * width;
    for (let x = 0; x < source.width; x++, from += 4) {
      const to = (row + Math.floor((x * width) / source.width)) * 4;
      const opacity = (source.data[from + 3] as number) / 255;
      for (let colour = 0; colour < 3; colour++)
        (sums[to + colour] as number) += 255 + ((source.data[from + colour] as number) - 255) * opacity;
      // The fourth place counts the pixels. JPEG ignores it.
      (sums[to + 3] as number)++;
    }
  }
  const data = new Uint8ClampedArray(sums.length);
  for (let at = 0; at < data.length; at++) data[at] = (sums[at] as number) / (sums[at | 3] as number);
  return { data, width, height };
}

async function shrink({ data, type, longestSide }: { data: ArrayBuffer; type: string; longestSide: number }) {
  return toJpeg(scaled(await decode(data, type), longestSide));
}

await answerWith(shrink(workerData));
