// Signal on Android records raw AAC (ADTS), which transcription services refuse. The same frames pass in an MP4 file.

const SAMPLE_RATES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];
const FRAME_SAMPLES = 1024;
const HEADER_BYTES = 7;
/** The matrix that leaves a picture as it is, which a file of sound must hold too. */
const IDENTITY = [0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000];

/** Bytes, text, or a list of 32-bit numbers. */
type Field = Buffer | string | number[];

function bytesOf(field: Field): Buffer {
  if (!Array.isArray(field)) return Buffer.from(field);
  const bytes = Buffer.alloc(field.length * 4);
  for (const [index, number] of field.entries()) bytes.writeUInt32BE(number, index * 4);
  return bytes;
}

function box(type: string, ...fields: Field[]): Buffer {
  const content = Buffer.concat(fields.map(bytesOf));
  return Buffer.concat([bytesOf([content.length + 8]), bytesOf(type), content]);
}

const descriptor = (tag: number, ...bytes: number[]): number[] => [tag, bytes.length, ...bytes];

/** Without their headers. A recording that was cut short gives the frames that are whole. */
function framesOf(data: Buffer): Buffer[] {
  const frames: Buffer[] = [];
  for (let at = 0; at + HEADER_BYTES <= data.length && (data.readUInt16BE(at) & 0xfff6) === 0xfff0; ) {
    const checksumBytes = data.readUInt8(at + 1) & 1 ? 0 : 2;
    const end = at + ((data.readUInt32BE(at + 2) >>> 5) & 0x1fff);
    if (end <= at + HEADER_BYTES || end > data.length) break;
    frames.push(data.subarray(at + HEADER_BYTES + checksumBytes, end));
    at = end;
  }
  return frames;
}

/** Undefined unless `data` is raw AAC. */
export function aacToM4a(data: Buffer): Buffer | undefined {
  const frames = framesOf(data);
  if (frames.length === 0) return undefined;
  const format = data.readUInt16BE(2);
  const [objectType, rateIndex, channels] = [(format >> 14) + 1, (format >> 10) & 15, (format >> 6) & 7];
  const rate = SAMPLE_RATES[rateIndex];
  if (!rate) return undefined;

  const config = descriptor(5, (objectType << 3) | (rateIndex >> 1), ((rateIndex & 1) << 7) | (channels << 3));
  // MPEG-4 audio, with its buffer size and bit rates left unknown.
  const decoder = descriptor(4, 0x40, 0x15, ...Buffer.alloc(11), ...config);
  const stream = box("esds", [0], Buffer.from(descriptor(3, 0, 1, 0, ...decoder, ...descriptor(6, 2))));
  const start = box("ftyp", "M4A ", [0], "M4A isom");
  const samples = box(
    "stbl",
    box("stsd", [0, 1], box("mp4a", [0, 1, 0, 0, (channels << 16) | 16, 0, (rate << 16) >>> 0], stream)),
    box("stts", [0, 1, frames.length, FRAME_SAMPLES]),
    box("stsc", [0, 1, 1, frames.length, 1]),
    box("stsz", [0, 0, frames.length, ...frames.map(({ length }) => length)]),
    box("stco", [0, 1, start.length + 8]),
  );
  const duration = frames.length * FRAME_SAMPLES;
  const media = box(
    "mdia",
    // The language is "und".
    box("mdhd", [0, 0, 0, rate, duration, 0x55c40000]),
    box("hdlr", [0, 0], "soun", [0, 0, 0], "\0"),
    box("minf", box("smhd", [0, 0]), box("dinf", box("dref", [0, 1], box("url ", [1]))), samples),
  );
  const movie = box(
    "moov",
    box("mvhd", [0, 0, 0, rate, duration, 0x10000, 0x1000000, 0, 0, ...IDENTITY, 0, 0, 0, 0, 0, 0, 2]),
    box("trak", box("tkhd", [3, 0, 0, 1, 0, duration, 0, 0, 0, 0x1000000, ...IDENTITY, 0, 0]), media),
  );
  return Buffer.concat([start, box("mdat", Buffer.concat(frames)), movie]);
}
