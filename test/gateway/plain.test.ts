import { expect, test } from "vitest";
import { Pairing } from "../../src/access/pairing.ts";
import { parseCommand } from "../../src/gateway/commands/command.ts";
import { call, lastText, waitForMessage } from "../support/limpet.ts";
import { makeRun, openTestApp } from "../support/settings.ts";
import { startWorld, until, waitingFor } from "../tasks/support.ts";

const ASKING = { terminal: { backend: "local" } };
const answers = ({ app }) => app.store.db.all("SELECT answer FROM approvals").map(({ answer }) => answer);

/** Resolves to the question, once the gateway knows that it has arrived. */
async function asked(world, command = "true", place = {}) {
  const from = world.telegram.messages.length;
  world.model.script(call("terminal", { command }), (request) => `Over: ${lastText(request)}`);
  world.telegram.say({ text: "go", ...place });
  const question = await waitForMessage(world.telegram, "Approval needed", { from, chat: place.chat });
  await until(() => world.app.store.outbox.dueChats().length === 0);
  return question;
}

async function answer(world, message) {
  const question = await asked(world);
  await world.ask(typeof message === "function" ? message(question) : message, "Over:");
  await world.idle();
  return answers(world).at(-1);
}

test("a bare yes or no answers in any language, and is confirmed once", async () => {
  const world = await startWorld(ASKING);
  const reply = (question) => ({ text: "ＯＫ", replyTo: question.id });
  for (const yes of ["Yes!", "はい。", "好的", reply, "／ａｐｐｒｏｖｅ　５"])
    expect(await answer(world, yes)).toBe("once");
  expect(await answer(world, "いいえ")).toBe("no");
  expect(world.shown().at(-1)).toContain("did not approve");
  const verdicts = world.shown().filter((text) => /Approved\.|Denied\./.test(text));
  expect(verdicts).toEqual(Array(6).fill(expect.stringContaining("Approval needed")));

  world.model.script(
    (request) => `Heard: ${lastText(request)}`,
    (request) => `Heard: ${lastText(request)}`,
  );
  await world.ask("是", /Heard:.*是/s);
  await world.ask("stop", /Heard:.*stop/s);
}, 60_000);

test("a yes counts above a mail's signature, which stays in a message that answers nothing", async () => {
  const world = await startWorld(ASKING);
  const signed = "Yes\n\n-- \nAnn Example, Head of Research at Example Ltd";
  expect(await answer(world, signed)).toBe("once");
  expect(await answer(world, "yes\n--\nbut not now")).toBe("no");
  expect(await answer(world, `${signed}\nPS: but not now`)).toBe("no");
  world.model.script((request) => `Heard: ${lastText(request)}`);
  await world.ask(signed, /Heard:.*Head of Research/s);
}, 60_000);

test("what is longer, quoted, forwarded or older than the question approves nothing", async () => {
  const world = await startWorld(ASKING);
  const forward_origin = { type: "hidden_user", sender_user_name: "Ann", date: 1 };
  for (const message of [
    "yes, but not now",
    "「はい」",
    { text: "yes", extra: { forward_origin } },
    { text: "yes", extra: { date: Math.floor(Date.now() / 1000) - 60 } },
    () => ({ text: "yes", replyTo: world.telegram.messages[0].id }),
  ])
    expect(await answer(world, message)).toBe("no");
}, 60_000);

test("a quick yes counts when the server's clock is ahead, and an older one still does not", async () => {
  const world = await startWorld(ASKING);
  const ago = (seconds) => ({ extra: { date: Math.floor(Date.now() / 1000) - seconds } });
  for (const seconds of [10, 70]) {
    await asked(world, "true", ago(10));
    await world.ask({ text: "yes", ...ago(seconds) }, "Over:");
    await world.idle();
  }
  expect(answers(world)).toEqual(["once", "no"]);
}, 60_000);

test("in a group a guest's yes or stop does nothing to an owner's turn", async () => {
  const world = await startWorld(ASKING);
  const { guest, group } = world.telegram;
  world.model.script(call("terminal", { command: "true" }), "To the guest", "To the guest", "Over");
  await world.ask({ text: "go", chat: group, mention: true }, "Approval needed");
  for (const text of ["yes", "stop"])
    await world.ask({ text, from: guest, chat: group, mention: true }, "To the guest");
  expect(answers(world)).toEqual([null]);
  await world.ask({ text: "可以", chat: group, mention: true }, "Over");
  expect(answers(world)).toEqual(["once"]);
});

test("a yes is for no question that has a rival, or that the talk has moved on from", async () => {
  const world = await startWorld();
  await world.ask("/status", /./);
  const origin = world.app.people.originOf("telegram", {
    chat: world.telegram.owner.id,
    direct: true,
    sender: world.telegram.owner,
  });
  const done = new AbortController();
  const questions = ["a", "b"].map((action) =>
    world.gateway.approvals.ask({ origin }, { reason: "Why", action }, action, done.signal).catch(() => false),
  );
  await world.idle();
  await world.ask("yes", "Several requests");
  world.telegram.say({ text: "/deny 1" });
  await until(() => answers(world)[0]);
  world.model.script("Shall I book it?", "Booked");
  await world.ask("Find a table", "Shall I");
  await world.ask("yes", "Booked");
  expect(answers(world)).toEqual(["no", null]);
  done.abort();
  await Promise.all(questions);
});

test("a turn says that it waits, and then that it works, until a bare stop", async () => {
  const world = await startWorld(ASKING);
  world.settings.change([[["channels", "telegram", "streaming"], true]]);
  await asked(world, waitingFor("never"));
  await world.told("Waiting for your answer");
  world.telegram.say({ text: "はい" });
  await until(() => world.shown().some((text) => text.startsWith("Working")));
  await world.ask("止めて", "Stopped");
}, 60_000);

test("a skill that waits has buttons, which a press takes away", async () => {
  const world = await startWorld();
  const content = "---\nname: tea\ndescription: Make tea\n---\nBoil water.\n";
  world.model.script(call("skill_manage", { action: "create", name: "tea", content }), "Noted");
  const forward_origin = { type: "hidden_user", sender_user_name: "Ann", date: 1 };
  await world.ask({ text: "Boil water", extra: { forward_origin } }, "Noted");
  const notice = await waitForMessage(world.telegram, "waits for your approval");
  await world.telegram.press(notice, "Approve", world.telegram.owner);
  await world.told("Applied change");
  await world.idle();
  expect(notice.buttons ?? []).toEqual([]);
});

test.each([
  ["／ｓｔｏｐ", "stop", ""],
  ["/approve　１２　ａｌｗａｙｓ", "approve", "12 always"],
  ["／ｍｅｍｏｒｙ　ｆｏｒｇｅｔ　ＡＢＣ社，①", "memory", "forget ＡＢＣ社，①"],
  ["／要約　これ", "要約", "これ"],
])("%s is a command", (text, name, args) => {
  expect(parseCommand(text)).toEqual({ name, args });
});

test("a pairing code may be full-width", () => {
  const { settings, store } = openTestApp();
  const pairing = new Pairing(settings, store.state);
  const { code } = pairing.invite("guest");
  const typed = code.replace(/\w/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0)).replace("-", "ー");
  expect(pairing.redeem("telegram", "77", typed)?.code).toBe(code);
});

test.each([
  [["outside", "web"], "a web page"],
  [["command", "mail"], "read mail"],
  [["mcp:notes"], "a connected service"],
  [["outside"], "a file"],
])("after %j a request says what was read", (read, words) => {
  const { reason } = makeRun({ read }).reach.approvalToOpen(new URL("https://example.com/"));
  expect(String(reason)).toContain(words);
});
