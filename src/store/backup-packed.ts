// Looks for secrets inside compressed files, where a search of their bytes finds none.
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { unzipSync as inflate } from "node:zlib";
import { unzipSync } from "fflate";
import { Parser } from "tar";

/** For one file, with all that is packed in it. */
const MOST_UNPACKED_BYTES = 256 << 20;
const DEEPEST = 8;
const HEAD_BYTES = 264;

export interface Finding {
  found: string[];
  /** Some part of it did not open. */
  isUnknown: boolean;
}

/** Throws if the data is damaged, encrypted, or more than `room` once unpacked. */
type Unpack = (data: Buffer, room: number) => Uint8Array[];

const deflated: Unpack = (data, room) => [inflate(data, { maxOutputLength: room })];

const zip: Unpack = (data, room) => {
  let bytes = 0;
  const parts = unzipSync(data, {
    filter({ size, originalSize }) {
      bytes += Math.max(size, originalSize);
      if (bytes > room) throw new RangeError("Too large");
      return true;
    },
  });
  // fflate hands over an encrypted part as it is. The first part's flags tell of that.
  if (data.readUInt8(6) & 1) throw new Error("Encrypted");
  return Object.values(parts);
};

const tar: Unpack = (data) => {
  const parts: Buffer[][] = [];
  const parser = new Parser({
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      parts.push(chunks);
      entry.on("data", (chunk) => chunks.push(chunk));
    },
  });
  parser.end(data);
  return parts.map((chunks) => Buffer.concat(chunks));
};

/** By their first bytes in hex, since a name says little: a .docx is a ZIP, and git's loose objects are zlib. */
const FORMATS: { start: RegExp; unpack?: Unpack }[] = [
  { start: /^(1f8b08|78(01|5e|9c|da))/, unpack: deflated },
  { start: /^504b0304/, unpack: zip },
  { start: /^.{514}7573746172(00|2020)/, unpack: tar },
  // xz, bzip2, zstd, LZ4, 7z, RAR and git's packs.
  { start: /^(fd377a585a00|425a683.314159|28b52ffd|04224d18|377abcaf271c|526172211a07|5041434b0000)/ },
];

function formatOf(data: Buffer) {
  const head = data.toString("hex", 0, HEAD_BYTES);
  return FORMATS.find(({ start }) => start.test(head));
}

/** What is not compressed counts as clean. */
export function lookInside(packed: Buffer, texts: string[]): Finding {
  let room = MOST_UNPACKED_BYTES;
  let isUnknown = false;

  function partsOf(data: Buffer, depth: number): Buffer[] {
    const format = formatOf(data);
    if (!format) return [];
    try {
      const parts = depth < DEEPEST && room > 0 ? format.unpack?.(data, room) : undefined;
      // A tar's parts were counted with it.
      if (format.unpack !== tar) for (const { length } of parts ?? []) room -= length;
      if (parts) return parts.map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length));
    } catch {
      // One file that cannot be opened must not stop a backup.
    }
    isUnknown = true;
    return [];
  }

  const search = (data: Buffer, depth: number): string[] =>
    partsOf(data, depth).flatMap((part) => [
      ...texts.filter((text) => part.includes(text)),
      ...search(part, depth + 1),
    ]);
  const found = search(packed, 0);
  return { found, isUnknown };
}

export function lookInsideFile(path: string, texts: string[]): Finding {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, "r");
  try {
    if (!formatOf(head.subarray(0, readSync(file, head)))) return { found: [], isUnknown: false };
  } finally {
    closeSync(file);
  }
  if (statSync(path).size > MOST_UNPACKED_BYTES) return { found: [], isUnknown: true };
  return lookInside(readFileSync(path), texts);
}
