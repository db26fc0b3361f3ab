import { createHmac } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { renderMarkers } from "../../channels/whatsapp/format.ts";
import { readWhatsAppText, startWhatsApp } from "../support/platforms/whatsapp.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { tellingOfGaps } from "./shared-cases.ts";

channelContract(startWhatsApp);
tellingOfGaps(startWhatsApp, 7 * 24 * 60);

describe("formatting", () => {
  markdownProperties(renderMarkers, readWhatsAppText);

  test("Markdown becomes WhatsApp's markers, and literal ones are not taken for them", () => {
    const [{ markup }] = renderMarkers("# Plan\n**a** *b* ~~c~~ `d` [e](https://example.com/_f_)");
    expect(markup).toBe("*Plan*\n\n*a* _b_ ~c~ `d` e (https://example.com/_f_)");
    expect(readWhatsAppText(renderMarkers("\\*not bold\\*")[0].markup)).toBe("*not bold*");
  });
});

async function start(settings = {}) {
  const platform = await startWhatsApp();
  Object.assign(platform.settings, settings);
  onTestFinished(() => platform.close());
  const opened = await openChannel(platform);
  await opened.listen();
  return opened;
}

describe("the webhook", () => {
  test("echoes the challenge only for the verify token", async () => {
    const { platform } = await start();
    const shake = (token) =>
      fetch(`${platform.webhookUrl}?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=<b>`);
    const good = await shake(platform.env.WHATSAPP_VERIFY_TOKEN);
    expect([await good.text(), good.headers.get("content-type")]).toEqual([
      "<b>",
      expect.stringMatching(/^text\/plain/),
    ]);
    for (const token of ["", "wrong"]) expect((await shake(token)).status).toBe(403);
  });

  test("takes only signed calls of at most 3 MB for its own number", async () => {
    const { platform, host } = await start();
    const messages = [{ id: "wamid.1", from: platform.owner.id, timestamp: "1", type: "text", text: { body: "hi" } }];
    const payload = (phone_number_id) =>
      JSON.stringify({
        entry: [{ changes: [{ field: "messages", value: { metadata: { phone_number_id }, messages } }] }],
      });
    const post = async (body, secret, chunked = false) => {
      const headers = secret && {
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      };
      return fetch(platform.webhookUrl, {
        method: "POST",
        body: chunked ? new Blob([body]).stream() : body,
        duplex: "half",
        headers,
      }).then(
        ({ status }) => status,
        () => "cut",
      );
    };
    const { WHATSAPP_APP_SECRET: secret, WHATSAPP_PHONE_NUMBER_ID: id } = platform.env;
    expect([await post(payload(id)), await post(payload(id), "wrong"), await post(payload("7"), secret)]).toEqual([
      401, 401, 200,
    ]);
    for (const chunked of [false, true])
      expect([413, "cut"]).toContain(await post(payload(id).padEnd(3 * 2 ** 20 + 1), secret, chunked));
    expect(host.received).toEqual([]);
    expect(host.warnings).toEqual([expect.stringContaining("WHATSAPP_APP_SECRET")]);
    expect(await post(payload(id), secret, true)).toBe(200);
    expect(host.received).toMatchObject([{ text: "hi" }]);
  });

  test("names the setting when its port is taken", async () => {
    const { platform, signal } = await start();
    const error = await failureOf((await openChannel(platform)).channel.listen(signal));
    expect(error).toMatchObject({
      failure: "transient",
      message: expect.stringMatching(/EADDRINUSE.*channels.whatsapp.port/),
    });
  });
});

test("someone who hides their number keeps it as their id, or else goes by their user id", async () => {
  const { platform, heard, send } = await start();
  platform.say({ text: "with number" });
  platform.say({ text: "hidden", fields: { from: undefined } });
  platform.say({ text: "new here", from: platform.stranger, fields: { from: undefined } });
  expect((await heard("hidden")).sender).toEqual({ id: platform.owner.id, name: "Ann" });
  await send(await heard("new here"), "welcome");
  expect(platform.messages[0].raw.recipient).toBe(platform.stranger.userId);
});

test("each kind of message is read, and reactions are not", async () => {
  const { platform, host, heard } = await start();
  const data = Buffer.from("x");
  platform.say({ fields: { type: "reaction", text: undefined } });
  platform.say({ files: [{ mime: "audio/ogg; codecs=opus", data }] });
  platform.say({ text: "look", files: [{ mime: "image/jpeg", data }], fields: { context: { forwarded: true } } });
  platform.say({ fields: { type: "location", text: undefined, location: { latitude: 0, longitude: 9.5 } } });
  platform.say({ text: "why?", replyTo: "wamid.out1" });
  await heard("why?");
  expect(host.received).toMatchObject([
    { text: "", attachments: [{ kind: "voice", name: "audio.ogg" }] },
    { text: "look", forwarded: true, attachments: [{ kind: "image", name: "image.jpeg" }] },
    { text: "[Location: 0, 9.5]" },
    { replyTo: { id: "wamid.out1", fromBot: true } },
  ]);
});

test("the check names a wrong phone number ID", async () => {
  const { platform, signal } = await start();
  const { channel } = await openChannel(platform, { env: { WHATSAPP_PHONE_NUMBER_ID: "15550100" } });
  expect(await channel.check(signal)).toMatchObject([
    { ok: false, fix: expect.stringContaining("WHATSAPP_PHONE_NUMBER_ID") },
  ]);
});

test("an app that is not subscribed to its business account fails the check, and is subscribed at the start", async () => {
  const { platform, channel, host, heard, stop, signal } = await start();
  platform.say({ text: "first" });
  await heard("first");
  platform.unsubscribe();
  expect((await channel.check(signal)).filter(({ ok }) => !ok)).toMatchObject([
    { text: expect.stringContaining("not subscribed") },
  ]);
  await stop();
  platform.say({ text: "hello" });
  await (await openChannel(platform, { host })).listen();
  await heard("hello");
});

test("a contact brings all its details", async () => {
  const { platform, heard } = await start();
  const contacts = [
    { name: { formatted_name: "Bo" }, phones: [{ phone: "1" }, { phone: "2" }], emails: [{ email: "b@o.test" }] },
  ];
  platform.say({ fields: { type: "contacts", text: undefined, contacts } });
  expect((await heard("Contact")).text).toBe("[Contact: Bo, 1, 2, b@o.test]");
});
