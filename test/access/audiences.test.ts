// What an untrusted group has, gains by a yes, and loses.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { workingFolderOf } from "../../src/access/audiences.ts";
import { handOutGroupFiles } from "../../src/features/shell/saved-files.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { uniqueSleep } from "../shell/support.ts";
import { call, lastText, waitForMessage } from "../support/limpet.ts";
import { openTestApp } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { PRIVATE, startWorld, until } from "./world.ts";

async function start() {
  const world = await startWorld();
  onTestFinished(world.stop);
  const { model, telegram, posts, gateway } = world;
  const inGroup = (text, chat = telegram.group) => world.say(text, { chat });
  /** Has the model call a tool in the group, gives `answer` if it is asked, and resolves to the result. */
  async function use(name, args, { answer, chat } = {}) {
    model.script(call(name, args), "Done.");
    const turn = inGroup("go", chat);
    if (answer) gateway.approvals.answer((await until(() => gateway.approvals.pending()[0])).id, answer);
    await turn;
    return lastText(model.requests.at(-1));
  }
  const toldGroup = () =>
    posts
      .filter(({ to }) => to.chat === telegram.group)
      .map(({ markdown }) => markdown)
      .join("\n");
  return { ...world, inGroup, use, toldGroup };
}

describe.skipIf(missing("bwrap"))("an untrusted group", () => {
  test("gets what an owner agrees to: once, or always", async () => {
    const { use, mount, settings, telegram } = await start();
    const command = `cat ${mount}/diary.txt; echo $BANK`;
    expect(await use("terminal", { command }, { answer: "once" })).toBe(`The budget is ${PRIVATE}.[secret:BANK]`);
    expect(await use("terminal", { command: "env" })).not.toContain("BANK");
    expect(await use("read_file", { path: `${mount}/diary.txt` })).toContain("outside the working folder");

    await use("terminal", { command }, { answer: "always" });
    await use("mcp_home_HassTurnOn", { name: "lamp" }, { answer: "always" });
    expect(settings.config.shares).toEqual({ [`group:telegram:${telegram.group}`]: [mount, "BANK", "mcp_home_*"] });
    expect(await use("terminal", { command: "env" })).toContain("[secret:BANK]");
    expect(await use("read_file", { path: `${mount}/diary.txt` })).toContain(PRIVATE);
    expect(await use("terminal", { command: "env" }, { chat: "-77" })).not.toContain("BANK");
  });

  test("has scripts and background commands that see only its own folder", async () => {
    const { use, runJob, toldGroup, model, say, home, mount, settings, telegram } = await start();
    await use("write_file", { path: "plan.txt", content: "Our budget is small." });
    await runJob({
      script: `grep -rhs budget . ${home.root} ${mount} --exclude-dir=skills | sort -u; echo "key:$BANK."`,
    });
    expect(toldGroup()).toContain("```\nOur budget is small.\nkey:.\n```");

    const command = `until [ -e go ]; do sleep 0.05; done; grep -rhs 'z.bra' . ${home.root}; echo searched`;
    await use("process", { action: "start", command });
    model.script(call("terminal", { command: `seq 90000; echo ${PRIVATE}` }), "Done.");
    await say("count");
    expect(readdirSync(join(home.files, ".saved"))).toHaveLength(1);
    model.respondWith(lastText);
    writeFileSync(join(workingFolderOf(home, `group:telegram:${telegram.group}`), "go"), "");
    await until(() => toldGroup().includes("It finished.\nsearched"));
    expect(toldGroup()).not.toContain(PRIVATE);
    expect(settings.config.shares).toEqual({});
  });

  test("keeps its memory, folder, model, history and jobs as a supergroup", async () => {
    const { use, inGroup, telegram, store, model, posts, jobs } = await start();
    await inGroup("/model other-model anyway");
    await use("cronjob", { action: "create", name: "bins", schedule: "in 9h", reminder: "Bins" });
    await use("memory", { action: "add", content: "We meet on Fridays." });
    await use("write_file", { path: "plan.txt", content: "A picnic" });
    await inGroup("The quorum is seven");
    const chat = "-1009999";
    telegram.migrate(telegram.group, chat);
    await until(() => store.lanes.existsAt(`telegram:${chat}`));

    expect(await use("read_file", { path: "plan.txt" }, { chat })).toBe("A picnic");
    expect(model.requests.at(-1).model).toBe("other-model");
    expect(JSON.stringify(model.requests.at(-1))).toContain("The quorum is seven");
    await inGroup("/new", chat);
    expect(await use("session_search", { query: "quorum" }, { chat })).toContain("seven");
    expect(await use("cronjob", { action: "list" }, { chat })).toContain("bins");
    expect(jobs.table.get("bins").spec.deliver).toEqual([`telegram:${chat}`]);
    await inGroup("/memory", chat);
    expect(posts.at(-1).markdown).toContain("Fridays");
  });
});

describe.skipIf(missing("bwrap"))("a right that is taken away", () => {
  test("ends a background command by any route, and its output is not shown", async () => {
    const { use, inGroup, settings, telegram, mount, toldGroup } = await start();
    await inGroup("/trust");
    const routes = [
      [["terminal", "mounts"], [mount]],
      [["terminal", "mounts"], []],
      [["terminal", "env"], []],
      [["terminal", "network"], false],
      [["channels", "telegram", "trusted_chats"], []],
      [["channels", "telegram", "owners"], [telegram.stranger.id]],
    ];
    for (const [index, change] of routes.entries()) {
      const { sleep, count } = uniqueSleep();
      await use("process", { action: "start", command: `echo ${PRIVATE}; ${sleep}` });
      await until(() => count() === 1);
      settings.change([[["limits", "steps_per_turn"], 50 + index]]);
      expect(await use("process", { action: "list" })).toContain("is running");
      settings.change([change]);
      await until(() => count() === 0 && toldGroup().includes(`Process ${index + 1} was stopped`));
    }
    expect(toldGroup()).not.toContain(PRIVATE);
  });

  test("closes a waiting question, and sends an unsent answer to the owner instead", async () => {
    const { inGroup, say, settings, telegram, model, gateway, store, owner, home } = await start();
    settings.change([
      [["channels", "telegram", "trusted_chats"], [telegram.group]],
      [["terminal", "approval"], "always"],
    ]);
    telegram.failSends(1, { status: 429, retryAfter: 600, chat: telegram.group });
    model.script(`It is ${PRIVATE}.`, call("terminal", { command: `touch ${PRIVATE}` }));
    await inGroup("what is the budget?");
    const turn = inGroup("note it");
    await until(() => gateway.approvals.pending()[0] && store.outbox.undelivered(1)[0]);

    await inGroup("/trust off");
    await turn;
    expect(gateway.approvals.pending()).toEqual([]);
    store.outbox.unblock({ channel: "telegram", chat: telegram.group });
    void gateway.sender.wake({ channel: "telegram", chat: telegram.group });
    await waitForMessage(telegram, /no longer theirs alone.*It is zebra/s, { chat: owner.chat });
    await waitForMessage(telegram, "no longer trusted", { chat: telegram.group });
    expect(JSON.stringify(telegram.messages.filter(({ chat }) => chat === telegram.group))).not.toContain(PRIVATE);
    await say("/approve 1");
    expect(existsSync(join(home.files, PRIVATE))).toBe(false);
  });

  test("replaces the preview of a private answer", async () => {
    const { inGroup, settings, telegram, model } = await start();
    settings.change([[["channels", "telegram", "streaming"], true]]);
    await inGroup("/trust");
    // A group gets previews once a whole reply has shown that they hold no reasoning.
    await inGroup("hello");
    model.script({ text: `It is ${PRIVATE}, and there is a great deal more to say.`, hang: true });
    const turn = inGroup("what is the budget?");
    const { id } = await waitForMessage(telegram, PRIVATE);
    await Promise.all([inGroup("/trust off"), turn]);
    expect((await waitForMessage(telegram, "who may see what here has changed")).id).toBe(id);
  });

  test("keeps a review of a group that was trusted from starting", async () => {
    const { agent, gateway, owner, telegram, model } = await start();
    const origin = { ...owner, chat: telegram.group, direct: false };
    const outcome = await agent.runIsolated("Look back", { kind: "review", origin, signal: gateway.signal });
    expect(outcome.text).toContain("who may see what here has changed");
    expect(model.requests).toEqual([]);
  });
});

test("what an older home kept for all groups goes to each one's own folder, and the rest stays", () => {
  const { settings, store, log, close } = openTestApp();
  onTestFinished(close);
  const { home } = settings;
  const [club, work] = ["group:telegram:-1", "group:telegram:-2"];
  const [first, second] = [club, work].map((audience) =>
    store.sessions.create("chat", { ...TERMINAL_ORIGIN, audience }),
  );
  const text = "[Attached: groups/inbox/1-a.txt, 4 bytes, saved in your working folder]";
  for (const id of [first, second]) store.sessions.append(id, { type: "user", said: "", text });
  const elsewhere = scratch();
  const result = `result-${second}-7.txt`;
  writeFileSync(join(elsewhere, result), "not Limpet's");
  mkdirSync(join(home.files, "groups/inbox"), { recursive: true });
  symlinkSync(elsewhere, join(home.files, "groups/.saved"));
  for (const name of ["1-a.txt", "2-b.txt"]) writeFileSync(join(home.files, "groups/inbox", name), name);

  handOutGroupFiles(home, store, log);
  expect(readFileSync(join(workingFolderOf(home, club), "groups/inbox/1-a.txt"), "utf8")).toBe("1-a.txt");
  expect(readdirSync(join(home.files, "groups/inbox"))).toEqual(["2-b.txt"]);
  expect(existsSync(workingFolderOf(home, work))).toBe(false);
  expect(readdirSync(elsewhere)).toEqual([result]);
});
