import { once } from "node:events";
import { createServer } from "node:net";

export async function listenOnLoopback(server, host = "127.0.0.1") {
  await once(server.listen(0, host), "listening");
  return server.address().port;
}

/** For a server that cannot be asked which port it took. */
export async function freePort() {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}
