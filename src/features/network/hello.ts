// The start of a tunnel. One address may serve many sites, and TLS says in its first message which one is meant.

import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { UserError } from "../../base/errors.ts";
import { hostOf } from "../../base/proxy-address.ts";

const HANDSHAKE_RECORD = 22;
const LONGEST_HELLO_BYTES = 65_536;

export const isHello = (first: Buffer): boolean => first[0] === HANDSHAKE_RECORD;

/** The first bytes, which stay to be read. There are none if the client ends without any. */
export async function peek(socket: Socket): Promise<Buffer> {
  if (socket.readableLength === 0 && !socket.readableEnded) await once(socket, "readable");
  const first: Buffer = socket.read() ?? Buffer.alloc(0);
  if (first.length > 0) socket.unshift(first);
  return first;
}

/** Takes the client's hello from `near`, and throws unless it names the host of `url`. Node's own TLS reads it. */
export async function readHello(near: Socket, url: URL): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const wire = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  const name = await new Promise<string>((resolve) => {
    const finish = (name = ""): void => {
      near.pause().off("data", take);
      resolve(name);
    };
    let bytes = 0;
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > LONGEST_HELLO_BYTES) finish();
      else wire.push(chunk);
    };
    // With no name in the hello, it fails for want of a certificate.
    new TLSSocket(wire as Socket, { isServer: true, SNICallback: finish }).on("error", () => finish());
    near
      .on("data", take)
      .once("end", finish)
      .once("close", () => resolve(""));
    near.resume();
  });
  wire.destroy();
  const host = hostOf(url).replace(/\.$/, "");
  if (name.toLowerCase().replace(/\.$/, "") === host || isIP(host)) return Buffer.concat(chunks);
  throw new UserError("The TLS handshake does not name this host.");
}
