// One request that the door can read, and its answer.

import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import type { Socket } from "node:net";
import { pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { mayReach } from "../../access/addresses.ts";
import { UserError } from "../../base/errors.ts";
import { proxyFor } from "../../base/proxy.ts";
import { Scrubber, withKeys } from "./credentials.ts";
import { dialWeb } from "./dial.ts";
import type { Credential, Keeper } from "./keeper.ts";

/** They speak of one connection. `Expect` has been answered already. */
const OF_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;
const DECODERS: Record<string, () => Transform> = {
  gzip: createUnzip,
  deflate: createUnzip,
  br: createBrotliDecompress,
};

const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_HOP.test(name)));

/** Node gives names in lower case, and some small servers know only their usual spelling. */
function spelledAs({ rawHeaders }: IncomingMessage, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const spellings = new Map(rawHeaders.flatMap((name, index) => (index % 2 ? [] : [[name.toLowerCase(), name]])));
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [spellings.get(name) ?? name, value]));
}

const isOnPrivateNetwork = (url: URL, { remoteAddress }: Socket): boolean =>
  !proxyFor(url) && remoteAddress !== undefined && !mayReach(url, remoteAddress, []);

/** Resolves once the answer has begun. */
export async function forward(
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
  keeper: Keeper,
  isUpgrade: boolean,
): Promise<void> {
  const { socket, forwarder } = await dialWeb(url, keeper.privateHosts(), request.socket, isUpgrade);
  response.on("close", () => socket.destroy());
  const credentials = keeper.credentialsFor?.(url) ?? [];
  const refuseUnsafe = ({ name, isHostTrusted }: Credential): void => {
    if (url.protocol === "https:" || (isHostTrusted && isOnPrivateNetwork(url, socket))) return;
    throw new UserError(`${name} goes over plain HTTP only to a private host in web.trusted_hosts. Use https://.`);
  };
  const headers = withKeys({ ...endToEnd(request.headers), host: url.host }, credentials, refuseUnsafe);
  const scrubber = credentials.length > 0 ? new Scrubber(credentials) : undefined;
  if (isUpgrade) Object.assign(headers, { connection: "Upgrade", upgrade: request.headers.upgrade });
  if (scrubber) {
    // What is compressed cannot be searched for an echo.
    headers["accept-encoding"] = "identity";
    delete headers["sec-websocket-extensions"];
  }
  if (forwarder) Object.assign(headers, (await import("../../base/tunnel.ts")).loginHeader(forwarder));

  // As the client wrote it, since a signature may cover it.
  const path = (request.url ?? "").replace(/^https?:\/\/[^/?#]*\/?/i, "/");
  const onward = send({
    method: request.method,
    path: forwarder ? url.origin + path : path,
    headers: spelledAs(request, headers),
    createConnection: () => socket,
  });
  socket.on("data", () => keeper.onReceived(url));
  onward.on("upgrade", (answer, _, head) => {
    socket.unshift(head);
    onward.emit("response", answer);
  });
  if (isUpgrade) onward.end();
  else request.pipe(onward);
  socket.resume();
  const [answer] = (await once(onward, "response")) as [IncomingMessage];
  // A server that answers early may stop reading.
  onward.on("error", () => request.unpipe(onward).resume());
  if (answer.statusCode === 101 && isUpgrade) return switchProtocols(answer, request.socket, scrubber);
  relay(answer, response, request.method === "HEAD", scrubber);
}

function relay(answer: IncomingMessage, response: ServerResponse, isHead: boolean, scrubber?: Scrubber): void {
  const { "transfer-encoding": _, ...headers } = endToEnd(answer.headers);
  const status = answer.statusCode ?? 502;
  const steps: Transform[] = [];
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (scrubber && encoding !== "identity" && !isHead && status !== 204 && status !== 304) {
    if (!Object.hasOwn(DECODERS, encoding)) throw new UserError("The answer is compressed in an unknown way.");
    steps.push((DECODERS[encoding] as () => Transform)());
    delete headers["content-encoding"];
    delete headers["content-length"];
  }
  if (scrubber) steps.push(scrubber);
  const shown = spelledAs(answer, headers);
  response.writeHead(status, scrubber?.cleanHeaders(shown) ?? shown).flushHeaders();
  pipeline([answer, ...steps, response], () => {});
}

function switchProtocols({ socket: far, rawHeaders }: IncomingMessage, near: Socket, scrubber?: Scrubber): void {
  const lines = rawHeaders.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `)).join("");
  near.write(`HTTP/1.1 101 Switching Protocols\r\n${scrubber?.clean(lines) ?? lines}\r\n`, "latin1");
  pipeline(scrubber ? [far, scrubber, near] : [far, near], () => {});
  pipeline(near, far, () => {});
}
