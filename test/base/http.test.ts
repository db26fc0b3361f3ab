import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { request } from "../../src/base/http.ts";
import { serve } from "../support/http.ts";

const { signal } = new AbortController();

async function start(handle) {
  const site = await serve(handle);
  onTestFinished(site.close);
  const sockets = [];
  site.server.on("connection", (socket) => sockets.push(socket));
  return { ...site, sockets };
}

test("text arrives whole in both directions, however its bytes are split", async () => {
  const { url } = await start(async ({ response, body }) => {
    for (const byte of Buffer.concat([Buffer.from("\ufeff"), body])) await sleep(1, response.write(Buffer.of(byte)));
    response.end();
  });
  const answer = await request(url, { method: "POST", body: '"貝🐚"', signal });
  expect(await answer.json()).toBe("貝🐚");
});

test("a redirect is not followed, whatever the body", async () => {
  const asked = [];
  const { url } = await start(({ response, url }) => {
    asked.push(url.pathname);
    response.writeHead(307, { location: "/elsewhere" }).end();
  });
  for (const body of ["text", new FormData()])
    expect(await request(url, { method: "POST", body, signal })).toMatchObject({ status: 307, ok: false });
  expect(asked).toEqual(["/", "/"]);
});

test("a reader that stops early keeps the connection of a whole answer, and cuts that of an endless one", async () => {
  const { url, sockets } = await start(({ response, url }) => response[url.search ? "write" : "end"]("first"));
  for (const query of ["", "", "?endless"]) {
    for await (const _ of (await request(url + query, { signal })).texts()) break;
    await sleep(0);
  }
  expect(sockets).toHaveLength(1);
  await expect.poll(() => sockets[0].destroyed).toBe(true);
});

test.each(["headers", "body"])(
  "an abort while waiting for the %s rejects with its reason, and hangs up",
  async (part) => {
    const [controller, reason] = [new AbortController(), new Error("stopped")];
    const { url, sockets } = await start(({ response }) =>
      part === "body" ? response.write("some") : controller.abort(reason),
    );
    const reading = request(url, { signal: controller.signal }).then(async (answer) => {
      for await (const _ of answer.texts()) controller.abort(reason);
    });
    await expect(reading).rejects.toBe(reason);
    await expect.poll(() => sockets[0].destroyed).toBe(true);
  },
);

test.each(["before it is read", "at its last chunk"])("an abort of a whole answer %s is an error", async (when) => {
  const [controller, reason] = [new AbortController(), new Error("stopped")];
  const { url } = await start(({ response }) => response.end("all"));
  const answer = await request(url, { signal: controller.signal });
  async function read() {
    if (when.startsWith("before")) await sleep(20).then(() => controller.abort(reason));
    for await (const _ of answer.texts()) controller.abort(reason);
  }
  await expect(read()).rejects.toBe(reason);
});

test("an answer that switches protocols does not outlast the signal", async () => {
  const controller = new AbortController();
  const { url, sockets } = await start(({ request: { socket } }) =>
    socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n"),
  );
  const failure = request(url, { signal: controller.signal }).catch((error) => error);
  await expect.poll(() => sockets[0]?.destroyed).toBe(true);
  controller.abort("late");
  expect(await failure).toBe("late");
});

test("a compressed answer is read, and half of one is an error", async () => {
  const packed = gzipSync("many models ".repeat(1000));
  const { url } = await start(({ response, url }) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(url.search ? packed.subarray(0, 30) : packed),
  );
  const read = (query) => request(url + query, { signal }).then((answer) => answer.text());
  expect(await read("")).toBe("many models ".repeat(1000));
  await expect(read("?half")).rejects.toMatchObject({ code: "Z_BUF_ERROR" });
});

test("a body that breaks off is an error, not a short answer", async () => {
  const { url } = await start(({ response }) => response.write("some", () => response.destroy()));
  await expect(request(url, { signal }).then((answer) => answer.text())).rejects.toMatchObject({ code: "ECONNRESET" });
});

test("a host that never finishes the handshake is given up", async () => {
  const server = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  const failure = request(`https://127.0.0.1:${server.address().port}`, { signal }).catch((error) => error);
  await once(server, "connection");
  vi.advanceTimersByTime(10_000);
  expect(await failure).toMatchObject({ code: "ETIMEDOUT" });
});
