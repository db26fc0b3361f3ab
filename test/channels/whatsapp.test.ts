import { createHmac } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { renderMarkers } from "../../channels/whatsapp/format.ts";
import { readWhatsAppText, startWhatsApp } from "../support/platforms/whatsapp.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";

channelContract(startWhatsApp);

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
  const texts = () => platform.messages.map(({ text }) => text);
  return { ...opened, texts, place: { chat: platform.owner.id }, stored: () => opened.host.state.get("undelivered") };
}

describe("the webhook", () => {
  test("echoes the challenge only for the verify token", async () => {
    const { platform } = await start();
    const shake = (token) =>
      fetch(`${platform.webhookUrl}?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=<b>`);
    const good = await shake(platform.env.WHATSAPP_VERIFY_TOKEN);
    expect([await good.text(), good.headers.get("content-type")]).toEqual(["<b>", "text/plain"]);
    for (const token of ["", "wrong"]) expect((await shake(token)).status).toBe(403);
  });

  test("takes only signed calls of at most 3 MB for its own number", async () => {
    const { platform, host } = await start();
    const messages = [{ id: "wamid.1", from: platform.owner.id, timestamp: "1", type: "text", text: { body: "hi" } }];
    const payload = (phone_number_id) =>
      JSON.stringify({
        entry: [{ changes: [{ field: "messages", value: { metadata: { phone_number_id }, messages } }] }],
      });
    const post = async (body, secret) => {
      const headers = secret && {
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      };
      return fetch(platform.webhookUrl, { method: "POST", body, headers }).then(
        ({ status }) => status,
        () => "cut",
      );
    };
    const { WHATSAPP_APP_SECRET: secret, WHATSAPP_PHONE_NUMBER_ID: id } = platform.env;
    expect([await post(payload(id)), await post(payload(id), "wrong"), await post(payload("7"), secret)]).toEqual([
      401, 401, 200,
    ]);
    expect([413, "cut"]).toContain(await post(payload(id).padEnd(3 * 2 ** 20 + 1), secret));
    expect(host.received).toEqual([]);
    expect(host.warnings).toEqual([expect.stringContaining("WHATSAPP_APP_SECRET")]);
    expect(await post(payload(id), secret)).toBe(200);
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

describe("outside the 24-hour window", () => {
  test.for(["webhook", "early", "answer"])(
    "reports refused by %s are held across a restart, then sent once",
    async (how) => {
      const { platform, host, channel, signal, send, stop, texts, place, stored } = await start();
      platform.closeWindow(platform.owner, how);
      await send(place, "report 1");
      await send(place, "report 2");
      await channel.sendFile(place, { name: "data.csv", kind: "file", data: Buffer.from("a,b"), key: "f" }, signal);
      await send({ chat: platform.guest.id }, "for Gus");
      await platform.settled();
      expect(texts()).toEqual(["for Gus"]);
      expect(host.warnings[0]).toContain("waits until they write");
      expect(await channel.check(signal)).toContainEqual(
        expect.objectContaining({ ok: false, text: "Messages held for 15550200: 3." }),
      );
      await stop();

      await (await openChannel(platform, { host })).listen();
      platform.redeliver(platform.say({ text: "I am back" }).id);
      await expect.poll(stored).toBe("[]");
      expect(texts()).toEqual(["for Gus", "report 1", "report 2", ""]);
      expect(platform.messages[3].file).toEqual({ name: "data.csv", data: Buffer.from("a,b") });
    },
  );

  test("a failure that is reported while stopped, and after the person wrote, still ends in delivery", async () => {
    const { platform, host, send, stop, texts, place } = await start();
    await stop();
    platform.say({ text: "anything new?" });
    platform.closeWindow(platform.owner);
    const next = await openChannel(platform, { host });
    await next.send({ chat: `+${place.chat}` }, "report");
    platform.closeWindow(platform.owner, false);
    await failureOf(send(place, "from the stopped one"));
    await next.listen();
    await expect.poll(texts).toEqual(["report"]);
  });

  test("a held report that is rate-limited is tried again, and delays no reply", async () => {
    const { platform, send, heard, texts, place } = await start();
    platform.closeWindow(platform.owner, "answer");
    await send(place, "report");
    const fault = { status: 400, code: 131056, chat: place.chat };
    platform.failSends(1, fault);
    platform.say({ text: "hello" });
    await heard("hello");
    await expect.poll(() => platform.faults[0].left).toBe(0);
    await send(place, "reply");
    await expect.poll(() => texts().sort()).toEqual(["reply", "report"]);
  });

  test("a template carries a short report whole, and the start of the first long one", async () => {
    const { platform, send, texts, place, stored } = await start({ template: "report" });
    const long = "word ".repeat(300).trim();
    platform.closeWindow(platform.owner);
    for (const text of ["**Bins** go\n\nout", `A ${long}`, `B ${long}`, "Call Gus"]) await send(place, text);
    await expect
      .poll(texts)
      .toEqual([
        "From your assistant: Bins go out",
        expect.stringMatching(/^From your assistant: A word.*reply to get the rest/),
        "From your assistant: Call Gus",
      ]);
    platform.say({ text: "go on" });
    await expect.poll(stored).toBe("[]");
    expect(texts().slice(3)).toEqual([`A ${long}`, `B ${long}`]);
  });

  test.for([
    ["missing", /template missing failed/],
    ["report", /ecosystem/],
  ])("when the template %s fails, the report stays held", async ([template, warning]) => {
    const { platform, host, send, texts, place } = await start({ template });
    platform.closeWindow(platform.owner);
    if (template === "report") platform.failLater(1, { code: 131049, title: "Not delivered, for a healthy ecosystem" });
    await send(place, "report");
    await expect.poll(() => host.warnings).toEqual([expect.stringMatching(warning)]);
    platform.say({ text: "hello" });
    await expect.poll(texts).toEqual(["report"]);
  });

  test("a message that keeps failing for another reason is given up aloud", async () => {
    const { platform, host, send, place, stored } = await start();
    platform.failLater(3, { code: 131026, title: "Message undeliverable" });
    await send(place, "report");
    for (const failures of [1, 2]) {
      await expect.poll(() => host.warnings.length).toBe(failures);
      platform.say({ text: "hello" });
    }
    await expect.poll(() => host.warnings[2]).toMatch(/^Gave up on a message to 15550200.*undeliverable/);
    expect(stored()).toBe("[]");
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
