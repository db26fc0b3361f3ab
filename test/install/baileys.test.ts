// Baileys is no dependency, and WhatsApp has no server for tests. This installs the pinned package and feeds it
// stanzas behind its encrypted transport, to show that Limpet and baileys.mjs read it rightly.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { whatsappweb } from "../../channels/whatsappweb/manifest.ts";
import { packageRoot } from "../../src/base/files.ts";
import { useProxies } from "../../src/base/proxy.ts";
import { importExtra, installExtra } from "../../src/config/extras.ts";
import { failureOf, recordingHost } from "../channels/contract.ts";
import { serve } from "../support/http.ts";
import { startProxy } from "../support/proxies.ts";
import { scratch } from "../support/system.ts";

const ME = { id: "15550100:7@s.whatsapp.net", lid: "991:7@lid" };

test.runIf(import.meta.env.MODE === "baileys")(
  "the real Baileys does what Limpet takes it to do",
  { timeout: 600_000 },
  async () => {
    const root = scratch();
    await installExtra({ root }, "whatsappweb");
    const real = await importExtra({ root }, "whatsappweb");

    const types = join(root, "extras/whatsappweb/fits.mts");
    const ours = join(packageRoot, "channels/whatsappweb/baileys.ts");
    writeFileSync(
      types,
      `import type * as Real from "baileys"; import type * as Ours from "${ours}";
     export const library = (real: typeof Real): Ours.Baileys<Real.AuthenticationState> => real;
     export const message = (real: Real.WAMessage): Ours.Message => real;
     export const content = (ours: Ours.Sendable): Real.AnyMessageContent => ours;`,
    );
    const flags =
      "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --types node";
    execFileSync(join(packageRoot, "node_modules/.bin/tsc"), [...flags.split(" "), types], { stdio: "inherit" });

    let media;
    const far = await serve(({ response }) => response.end(media));
    new WebSocketServer({ server: far.server });
    const proxy = await startProxy("socks5");
    useProxies({ plain: proxy.url, secure: proxy.url });
    onTestFinished(far.close);

    const host = recordingHost(["15550100"]);
    let socket, config;
    host.importExtra = async () => ({
      ...real,
      makeWASocket: (given) => {
        config = given;
        socket = real.makeWASocket(given);
        return socket;
      },
    });
    const { state, saveCreds } = await real.useMultiFileAuthState(join(host.folder(), "session-a"));
    state.creds.me = ME;
    await saveCreds();
    const printed = vi.spyOn(console, "info");
    const channel = await whatsappweb.open(
      { session: "a", api_url: far.url.replace("127.0.0.1", "wa.far.test") },
      host,
    );
    const { signal } = new AbortController();
    const [closed] = [failureOf(channel.listen(signal)), await once(far.server, "upgrade")];
    await socket.waitForSocketOpen();
    socket.ws.emit("CB:ib,,offline", { tag: "ib", attrs: {} });

    // What Baileys itself makes of a file, sent back as if from the phone: to a friend, then to oneself.
    const data = Buffer.from("a file".repeat(30_000));
    async function upload(path) {
      media = readFileSync(path);
      return { directPath: "/v/1" };
    }
    const file = await real.generateWAMessageContent(
      { document: data, mimetype: "text/plain", fileName: "a.txt" },
      { upload },
    );
    for (const [id, recipient] of [
      ["A", "992@lid"],
      ["B", "991@lid"],
    ]) {
      const attrs = { id, from: "991@lid", recipient, sender_pn: "15550100@s.whatsapp.net", t: "1800000000" };
      const content = [{ tag: "plaintext", attrs: {}, content: real.proto.Message.encode(file).finish() }];
      socket.ws.emit("CB:message", { tag: "message", attrs, content });
    }
    await expect.poll(() => host.received).toMatchObject([{ id: "B", chat: "15550100", sentAtMs: 18e11 }]);
    const [attachment] = host.received[0].attachments;
    expect(attachment).toMatchObject({ name: "a.txt", bytes: data.length });
    expect((await buffer(await channel.download(attachment, signal))).equals(data)).toBe(true);

    // The far end has no TLS, so this only shows which way an upload goes.
    const url = far.url.replace("http://127.0.0.1", "https://upload.far.test");
    await failureOf(real.uploadWithNodeHttp({ url, filePath: types, headers: {}, agent: config.fetchAgent }));
    expect(proxy.asked).toEqual(["wa.far.test", "wa.far.test", "upload.far.test"]);

    const { default: SessionRecord } = await import(
      join(root, "extras/whatsappweb/node_modules/libsignal/src/session_record.js")
    );
    new SessionRecord().closeSession({ indexInfo: { closed: -1 }, privKey: "private" });
    expect(printed).not.toHaveBeenCalled();

    socket.ev.emit("creds.update", { accountSyncCounter: 5 });
    socket.ev.flush();
    const saved = (await real.useMultiFileAuthState(join(host.folder(), "session-a"))).state.creds;
    expect(saved).toMatchObject({ accountSyncCounter: 5, noiseKey: state.creds.noiseKey });

    socket.ws.emit("CB:failure", { tag: "failure", attrs: { reason: "401" } });
    expect(await closed).toMatchObject({ failure: "fatal", message: expect.stringContaining("unlinked") });
  },
);
