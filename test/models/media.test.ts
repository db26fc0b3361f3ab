import { readFileSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import { imageSize } from "image-size";
import { expect, test } from "vitest";
import { PNG, picturesIn } from "../support/model.ts";
import { client, never, server, user } from "./harness.ts";

const image = (file) => ({ file, mime: "image/png" });
const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url));
/** Each file is a picture with its name at the end. */
const named = { loadImage: ({ file }) => Buffer.concat([PNG, Buffer.from(file)]) };
const namesIn = (body) => picturesIn(body).map((data) => data.subarray(PNG.length).toString());

function blackPng(width, height) {
  const word = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const part = (type, data) => {
    const content = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), content, word(crc32(content))]);
  };
  const header = part("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 0, 0, 0, 0])]));
  const rows = part("IDAT", deflateSync(Buffer.alloc((width + 1) * height)));
  return Buffer.concat([PNG.subarray(0, 8), header, rows, part("IEND", Buffer.alloc(0))]);
}

test.each([
  ["a tall screenshot", blackPng(90, 9000), { type: "jpg", width: 20, height: 2000 }],
  ["a wide WebP", sample("2400x60.webp"), { type: "jpg", width: 2000, height: 50 }],
  ["a photo on its side", sample("64x32-turned.jpg"), { type: "jpg", width: 32, height: 64 }],
  ["a small picture", blackPng(30, 20), { type: "png", width: 30, height: 20 }],
])("%s is sent upright and small enough", async (name, data, expected) => {
  const model = await server();
  await client({ model: model.settings }).ask([user("look", [image(name)])], { loadImage: () => data });
  expect(model.requests.flatMap(picturesIn).map((each) => imageSize(each))).toEqual([expected]);
});

test("only the picture that is refused is left out, and it is not sent again", async () => {
  const model = await server();
  model.respondWith((body) =>
    namesIn(body).includes("bad") ? { status: 400, error: "Could not process image" } : "ok",
  );
  const { ask } = client({ model: model.settings });
  const album = user("look", ["first", "bad", "last"].map(image));
  await ask([album], named);
  model.requests.length = 0;
  await ask([album, user("and this", [image("new")])], named);
  expect(model.requests.map(namesIn)).toEqual([["first", "last", "new"]]);
});

test("where there are too many pictures, the oldest go", async () => {
  const model = await server();
  model.respondWith((body) => (namesIn(body).length > 3 ? { status: 400, error: "Too many images provided" } : "ok"));
  await client({ model: model.settings }).ask([user("look", ["a", "b", "c", "d"].map(image))], named);
  expect(namesIn(model.requests.at(-1))).toEqual(["c", "d"]);
});

const CALL = { role: "assistant", text: "", calls: [{ id: "1", name: "terminal", arguments: "{}" }] };
const RESULT = { role: "tool", callId: "1", name: "terminal", text: "A screenshot", images: [image("shot")] };

test("Anthropic is shown the picture of a failed call", async () => {
  const model = await server([], { api: "anthropic" });
  await client({ model: model.settings }).ask([user("go"), CALL, { ...RESULT, failed: true }], named);
  expect(model.requests.map(namesIn)).toEqual([["shot"]]);
});

test("a model that turns out to be blind is told what the vision model sees, which is asked once", async () => {
  const [main, eyes] = [await server([], { vision: false }), await server(["A red door"], { model: "eyes" })];
  const { ask, usages } = client({ model: main.settings, auxiliary: { vision: eyes.entry } });
  for (const _ of [1, 2]) await ask([user("go"), CALL, RESULT], named);
  expect(main.requests.map((body) => JSON.stringify(body).includes("A red door"))).toEqual([false, true, true]);
  expect(usages.map(({ model }) => model)).toEqual(["custom:eyes", "custom:test-model", "custom:test-model"]);
});

test.each(["note.aac", "note.m4a"])("raw AAC named %s is transcribed", async (name) => {
  const model = await server();
  const { models } = client({ model: model.settings });
  expect(await models.transcribe({ data: sample("tone.aac"), name }, never)).toBe("hello from a voice note");
  // FFmpeg decodes both samples to the same sound.
  expect(Buffer.from(await model.others[0].body.file.arrayBuffer())).toEqual(sample("tone.m4a"));
});

test.each(["Voice_message", "Voice_message.oga", "Voice_message.ogg"])("Ogg named %s is sent as .ogg", async (name) => {
  const model = await server();
  await client({ model: model.settings }).models.transcribe({ data: Buffer.from("OggS\0 and sound"), name }, never);
  expect(model.others[0].body.file.name).toBe("Voice_message.ogg");
});
