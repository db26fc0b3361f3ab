// Messages that wait for a person to write, as outside WhatsApp's 24-hour window.

import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { migrations } from "../../src/store/migrations/index.ts";
import { inEnglish } from "../channels/contract.ts";
import { shown } from "../faults/support.ts";
import { waitForMessage } from "../support/limpet.ts";
import { startWhatsApp } from "../support/platforms/whatsapp.ts";
import { file, startGateway } from "./support.ts";

async function start(settings = {}) {
  const platform = await startWhatsApp();
  Object.assign(platform.settings, settings);
  const world = await startGateway([platform]);
  const { guest } = platform;
  const place = { channel: "whatsapp", chat: guest.id };
  return {
    ...world,
    platform,
    post: (markdown, more = {}) => world.post(markdown, { to: place, ...more }),
    held: (waiting) =>
      expect.poll(() => world.store.outbox.heldChats("whatsapp")).toEqual([{ chat: guest.id, waiting }]),
    texts: () => shown(platform, guest.id),
    write: () => platform.say({ text: "hello", from: guest }),
    check: async () =>
      inEnglish(await (await world.gateway.channels.get("whatsapp")).check(AbortSignal.timeout(30_000))),
  };
}

test.for(["webhook", "early", "answer"])("reports refused by %s wait across a restart, then go once", async (how) => {
  const { platform, post, held, texts, write, check, restart, idle, store } = await start();
  platform.closeWindow(platform.guest, how);
  const id = post("report 1");
  post("report 2");
  post("", { files: [file("data.csv")] });
  await held(3);
  const { shownVersion, version, failed } = store.outbox.get(id);
  expect([shownVersion < version, failed]).toEqual([true, 0]);
  await waitForMessage(platform, "waits until they write", { chat: platform.owner.id });

  await restart();
  expect(await check()).toContainEqual(expect.objectContaining({ text: "Messages held for 15550201: 3." }));
  platform.redeliver(write().id);
  await expect.poll(texts).toEqual(["report 1", "report 2", "", "ok"]);
  await idle();
  expect(platform.messages.find((each) => each.file).file).toEqual({ name: "data.csv", data: Buffer.from("a,b") });
  await expect.poll(() => store.db.all("SELECT name FROM unsent_files")).toEqual([]);
  expect(platform.refused).toEqual([]);
});

test("a failure that is reported after the person wrote still ends in delivery", async () => {
  const { platform, post, texts, write, idle } = await start();
  post("report");
  await idle();
  const [{ id, raw }] = platform.messages.splice(0);
  write();
  const { biz_opaque_callback_data } = raw;
  platform.push({ statuses: [{ id, status: "failed", errors: [{ code: 131047 }], biz_opaque_callback_data }] });
  await expect.poll(() => texts().sort()).toEqual(["ok", "report"]);
});

test("a template carries a short report whole, and the start of the first long one", async () => {
  const { platform, post, held, texts, write } = await start({ template: "report" });
  const long = "word ".repeat(300).trim();
  platform.closeWindow(platform.guest, "answer");
  for (const text of ["**Bins** go\n\nout", `A ${long}`, `B ${long}`, "Call Gus"]) post(text);
  await expect
    .poll(texts)
    .toEqual([
      "From your assistant: Bins go out",
      expect.stringMatching(/^From your assistant: A word.*reply to get the rest/),
      "From your assistant: Call Gus",
    ]);
  await held(2);
  write();
  await expect.poll(() => texts().slice(3)).toEqual([`A ${long}`, `B ${long}`, "ok"]);
});

test.for([
  ["missing", /template missing failed/],
  ["report", /ecosystem/],
])("when the template %s fails, the report stays held", async ([template, warning]) => {
  const { platform, post, held, texts, write } = await start({ template });
  platform.closeWindow(platform.guest);
  if (template === "report") platform.failLater(1, { code: 131049, title: "Not delivered, for a healthy ecosystem" });
  post("report");
  await waitForMessage(platform, warning, { chat: platform.owner.id });
  await held(1);
  write();
  await expect.poll(texts).toEqual(["report", "ok"]);
});

test("a message that keeps failing for another reason goes to the owner with its text", async () => {
  const { platform, post, store, write, texts } = await start();
  let id;
  for (const attempts of [1, 2, 3]) {
    platform.failLater(1, { code: 131026, title: "Message undeliverable" });
    if (id) write();
    id ??= post("report");
    if (attempts === 3) break;
    await expect.poll(() => store.outbox.get(id)).toMatchObject({ waits: "held", attempts });
    await expect.poll(() => [texts().length, shown(platform, platform.owner.id).length]).toEqual([attempts - 1, 1]);
  }
  await waitForMessage(platform, /could not be delivered.*undeliverable.*\n\nreport$/, { chat: platform.owner.id });
});

test("what WhatsApp held in format 5 is held by the outbox", () => {
  const db = new Sqlite(":memory:");
  for (const sql of migrations.slice(0, 5)) db.exec(sql);
  const parcel = (content, failedTry) => ({ to: "15550200", content, sentMs: 5, acceptedTry: 1, failedTry });
  const parcels = [
    parcel({ type: "text", text: { body: "held" } }, 1),
    parcel({ type: "text", text: { body: "on its way" } }, 0),
    parcel({ type: "document", document: { id: "9", filename: "a.pdf" } }, 1),
  ];
  db.prepare("INSERT INTO state VALUES ('channel whatsapp undelivered', ?)").run(JSON.stringify(parcels));
  db.exec(migrations[5]);
  expect(db.prepare("SELECT chat, markdown, waits FROM outbox").all()).toEqual([
    { chat: "15550200", markdown: "held", waits: "held" },
    { chat: "15550200", markdown: expect.stringContaining("a.pdf"), waits: "held" },
  ]);
});
