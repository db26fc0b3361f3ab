// Puts keys into requests, and takes them out of answers.

import type { IncomingHttpHeaders } from "node:http";
import { Transform, type TransformCallback } from "node:stream";
import { type Credential, placeholderOf } from "./keeper.ts";

/** Only these: from any other header, an address or a body, a host might publish the key. */
const AUTHENTICATES = /^(authorization|(.+-)?(api-?key|(auth|access|subscription)-key|token|auth))$/;

const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

/** `beforeUse` may throw to keep a key back. */
export function withKeys(
  headers: IncomingHttpHeaders,
  credentials: Credential[],
  beforeUse: (credential: Credential) => void,
): IncomingHttpHeaders {
  const swap = (text: string): string =>
    credentials.reduce(
      (rest, credential) =>
        rest.replaceAll(placeholderOf(credential.name), () => {
          beforeUse(credential);
          return bytesOf(credential.value);
        }),
      text,
    );
  function swapIn(value: string): string {
    const encoded = /^Basic +(\S+)$/i.exec(value)?.[1];
    const login = Buffer.from(encoded ?? "", "base64").toString("latin1");
    return swap(login) === login ? swap(value) : `Basic ${btoa(swap(login))}`;
  }
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      AUTHENTICATES.test(name) && typeof value === "string" ? swapIn(value) : value,
    ]),
  );
}

/** The characters that depend on the key alone, at each of the three places where it can begin in longer base64. */
const inBase64 = (key: Buffer): string[] =>
  [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), key])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + key.length) * 4) / 3)),
  );

/** The ways in which a server echoes a value without meaning harm. */
function spellingsOf({ value }: Credential): string[] {
  const key = Buffer.from(value);
  const [json, hex] = [JSON.stringify(value).slice(1, -1), key.toString("hex")];
  const texts = [value, json, json.replaceAll("/", "\\/"), encodeURIComponent(value), hex, hex.toUpperCase()];
  return [...texts.map(bytesOf), ...inBase64(key)];
}

/** Overwrites keys with stars, byte for byte, so that lengths and frames stay right. */
export class Scrubber extends Transform {
  private readonly spellings: string[];
  /** An ending that may be the start of a key. */
  private held = "";

  constructor(credentials: Credential[]) {
    super();
    this.spellings = [...new Set(credentials.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  }

  /** Each character stands for a byte. */
  clean(text: string): string {
    return this.spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "*".repeat(spelling.length)), text);
  }

  cleanHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
    return Object.fromEntries(
      Object.entries(headers).map(([name, value = ""]) => [
        this.clean(name),
        [value].flat().map((each) => this.clean(each)),
      ]),
    );
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    const text = this.clean(this.held + chunk.toString("latin1"));
    let cut = Math.max(0, text.length - (this.spellings[0]?.length ?? 0));
    while (cut < text.length && !this.spellings.some((spelling) => spelling.startsWith(text.slice(cut)))) cut++;
    this.held = text.slice(cut);
    done(null, Buffer.from(text.slice(0, cut), "latin1"));
  }

  override _flush(done: TransformCallback): void {
    done(null, Buffer.from(this.held, "latin1"));
  }
}
