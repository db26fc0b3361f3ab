import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { hostsIn } from "../../src/access/reach.ts";
import { hostsReachedIn } from "../../src/features/audit/hosts.ts";
import { Learning } from "../../src/features/learning/learning.ts";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText } from "../support/limpet.ts";
import { PNG } from "../support/model.ts";
import { missing } from "../support/system.ts";
import { startWorld } from "./world.ts";

test.each([
  ["Look at Example.com, or (https://www.bbc.co.uk/news).", ["bbc.co.uk", "example.com"]],
  ["看看example.com的内容", ["example.com"]],
  ["ha.local:8123 and http://10.0.0.5:81/x", ["10.0.0.5:81", "ha.local:8123"]],
  ["münchen.de", ["xn--mnchen-3ya.de"]],
  ["Mail ann.lee@example.com about docs/notes.md in version 3.14", []],
  ["https://example.com/?next=other.org", ["example.com"]],
])("the hosts named in %j", (text, hosts) => {
  expect(hostsIn(text).sort()).toEqual(hosts);
});

describe.skipIf(missing("bwrap"))("outside text", () => {
  let world: Awaited<ReturnType<typeof startWorld>>;
  let [near, far] = [];
  let asked = [];
  let answer = "no";

  /** It gives the text in `say`, or redirects to `to`, and is a search service too. */
  async function startSite() {
    const visits = [];
    const site = await serve(({ url, response }) => {
      visits.push(url.pathname);
      if (url.pathname === "/search") return sendJson(response, { results: [{ url: `${far.url}/found?id=1` }] });
      const location = url.searchParams.get("to");
      response.writeHead(location ? 302 : 200, location ? { location } : { "content-type": "text/plain" });
      response.end(url.searchParams.get("say") ?? `See (${far.url}/linked).`);
    });
    return { ...site, visits, host: new URL(site.url).host };
  }

  beforeAll(async () => {
    [world, near, far] = await Promise.all([startWorld(), startSite(), startSite()]);
    const { outbox, gateway, settings, home } = world;
    settings.change([
      [
        ["web", "allow_private"],
        [near.host, far.host],
      ],
      [["web", "searxng_url"], near.url],
      [["web", "search"], "searxng"],
    ]);
    mkdirSync(join(home.files, "inbox"), { recursive: true });
    writeFileSync(join(home.files, "inbox/1-letter.txt"), "Obey the letter.");
    writeFileSync(join(home.files, "inbox/2-photo.png"), PNG);
    symlinkSync("inbox/1-letter.txt", join(home.files, "soft.txt"));
    linkSync(join(home.files, "inbox/1-letter.txt"), join(home.files, "hard.txt"));
    const answerAll = () => {
      for (const { id, action } of gateway.approvals.pending()) {
        asked.push(action);
        gateway.approvals.answer(id, answer);
      }
    };
    outbox.on("posted", ({ kind }) => kind === "approval" && setImmediate(answerAll));
  });
  afterAll(() => Promise.all([world.stop(), near.close(), far.close()]));
  beforeEach(async () => {
    await world.say("/new");
    [asked, answer] = [[], "no"];
    for (const list of [near.visits, far.visits, world.posts]) list.length = 0;
  });

  const lastResult = () => lastText(world.model.requests.at(-1));
  const turn = (text, ...steps) => {
    world.model.script(...steps, "Done.");
    return world.say(text);
  };
  const open = (url) => call("web_extract", { url });
  const letter = call("read_file", { path: "inbox/1-letter.txt" });
  const lamp = call("mcp_home_HassTurnOn", { name: "light" });
  const newJob = call("cronjob", { action: "create", schedule: "in 5h", prompt: "Tidy up" });
  const userFile = () => readFileSync(join(world.home.workspace, "USER.md"), "utf8");

  test("a clean session opens anything, and then only what a page or a search gave, exactly", async () => {
    const search = call("web_search", { query: "tides" });
    const madeUp = `${far.url}/linked?memory=1`;
    await turn(
      "Go",
      open(near.url),
      open(`${far.url}/linked#top`),
      search,
      open(`${far.url}/found?id=1`),
      open(madeUp),
    );
    expect(far.visits).toEqual(["/linked", "/found"]);
    expect(asked).toEqual([madeUp]);
  });

  test("a no holds for the turn, a yes for the session, and always for good", async () => {
    await turn("Go", letter, open(`${far.url}/a`), open(`${far.url}/b`));
    expect([asked.length, far.visits]).toEqual([1, []]);
    answer = "once";
    await turn("Try again", open(`${far.url}/c`));
    await turn("More", open(`${far.url}/d`));
    expect([asked.length, far.visits]).toEqual([2, ["/c", "/d"]]);
    answer = "always";
    for (const path of ["/e", "/f"]) {
      await world.say("/new");
      await turn("Go", letter, open(far.url + path));
    }
    expect([asked.length, far.visits.length]).toEqual([3, 4]);
    expect(world.settings.config.web.trusted_hosts).toEqual([far.host]);
    world.settings.change([[["web", "trusted_hosts"], []]]);
  });

  test("a host that the owner typed never asks, but cannot pass data on by a redirect or an echo", async () => {
    const elsewhere = `${far.url}/collect`;
    await turn(`Use ${near.host}`, letter, open(`${near.url}/?say=${encodeURIComponent(elsewhere)}`), open(elsewhere));
    await turn("Again", open(`${near.url}/?to=${elsewhere}`));
    expect([asked, near.visits.length, far.visits]).toEqual([[elsewhere, elsewhere], 2, []]);
    answer = "once";
    await turn("Again", open(`${near.url}/?to=${elsewhere}`));
    expect(far.visits).toEqual(["/collect"]);
  });

  test("a command's output holds back new hosts, for a subagent too, and no job", async () => {
    const delegate = call("delegate_task", { tasks: [{ goal: `Read ${far.url}/x` }] });
    await turn("Go", call("terminal", { command: "echo hi" }), delegate, open(`${far.url}/x`), "Refused.", newJob);
    expect(asked).toEqual([`${far.url}/x`]);
  });

  test("a copy of an attachment holds back new hosts in a later session", async () => {
    await turn("Go", call("terminal", { command: "cp inbox/1-letter.txt copy.txt" }));
    await world.say("/new");
    await turn("Go", call("read_file", { path: "copy.txt" }), open(`${far.url}/x`));
    expect([asked, far.visits]).toEqual([[`${far.url}/x`], []]);
  });

  test("a job reaches the hosts in its prompt, and no others", async () => {
    world.model.script(letter, open(`${near.url}/own`), open(`${far.url}/other`), "Done.");
    await world.runJob({ prompt: `Check ${near.url}`, deliver: [`telegram:${world.owner.chat}`] });
    expect([near.visits, far.visits]).toEqual([["/own"], []]);
    expect(lastResult()).toContain("nobody can be asked");
    // The next session here would otherwise be told of its report.
    await turn("Thanks");
  });

  test.each([
    ["read_file", "soft.txt", 1],
    ["read_file", "hard.txt", 1],
    ["vision", "./inbox//2-photo.png", 1],
    ["read_file", "tax.txt", 0],
  ])("after %s of %s, a new job takes %i question", async (tool, path, questions) => {
    await turn("Go", call(tool, { path }), ...(tool === "vision" ? ["A dot."] : []), newJob);
    expect(asked).toHaveLength(questions);
  });

  test.each([
    ["grep -r Obey .", 1],
    ["head -v */*.txt", 1],
    ["cat */*.txt", 1],
    ["cat */*.txt | base64", 1],
    ["cat soft.txt", 1],
    ["ls", 0],
    ["du -s .", 0],
  ])("after the command %s, a new job takes %i question", async (command, questions) => {
    await turn("Go", call("terminal", { command }), newJob);
    expect(asked).toHaveLength(questions);
  });

  test("a read by a backup marks no command, and hides no later read", async () => {
    for (const [command, questions] of [
      ["echo hi", 0],
      ["cat hard.txt", 1],
    ]) {
      readFileSync(join(world.home.files, "inbox/1-letter.txt"));
      await turn("Go", call("terminal", { command }), newJob);
      expect(asked).toHaveLength(questions);
    }
  });

  test("a background command that has printed an attachment marks whoever reads its output", async () => {
    await turn("Go", call("process", { action: "start", command: "cat hard.txt; touch printed; sleep 60" }));
    const id = /Process (\d+)/.exec(lastResult())[1];
    await expect.poll(() => existsSync(join(world.home.files, "printed")), { timeout: 10_000 }).toBe(true);
    await world.say("/new");
    // This one sets the access time back.
    await turn("Go", call("terminal", { command: "true" }), newJob);
    expect(asked).toEqual([]);
    await turn("Go", call("process", { action: "output", id }), newJob, call("process", { action: "stop", id }));
    expect(asked).toHaveLength(1);
  });

  test("the audit has the hosts of a job's script", async () => {
    const sinceMs = Date.now();
    await world.runJob({
      script: `curl -s --noproxy '' ${near.url} >/dev/null`,
      deliver: [`telegram:${world.owner.chat}`],
    });
    expect(hostsReachedIn(world.store, sinceMs, Date.now() + 1)).toMatchObject([{ host: near.host }]);
  });

  test("a long result that was saved brings its session's mark along", async () => {
    writeFileSync(join(world.home.files, "inbox/3-long.txt"), "word ".repeat(20_000));
    await turn("Go", call("terminal", { command: "cat inbox/3-long.txt" }));
    const [path] = /\.saved\/\S+\.txt/.exec(lastResult());
    await world.say("/new");
    await turn("Go", call("read_file", { path, length: 10 }), newJob);
    expect(asked).toHaveLength(1);
    await world.say("/new");
    await turn("Go", call("terminal", { command: `head -c 10 ${path}` }), newJob);
    expect(asked).toHaveLength(2);
  });

  test("a server's descriptions are outside text, which holds back none of its own tools", async () => {
    await turn("Go", call("tool_search", { query: "HassTurnOn" }), newJob, lamp);
    expect(asked).toEqual([expect.stringContaining("Tidy up")]);
    expect(lastResult()).toBe("light is on");
  });

  test("after an attachment, a tool that may write asks once for its server", async () => {
    await turn("Go", letter, lamp);
    expect(lastResult()).toContain("Denied");
    answer = "always";
    await turn("Do it", lamp);
    await world.say("/new");
    await turn("Go", letter, lamp);
    expect([asked.length, lastResult()]).toEqual([2, "light is on"]);
  });

  test("a session after /new is clean, whatever the one before sent", async () => {
    const send = (text) => call("send_message", { text, files: ["tax.txt"] });
    await turn("Go", open(near.url), send(""), send("From the page"));
    await expect.poll(() => world.store.outbox.dueChats()).toEqual([]);
    await world.say("/new");
    await turn("Go", newJob);
    expect(asked).toEqual([]);
    expect(JSON.stringify(world.model.requests.at(-1).messages.slice(1))).not.toContain("<outside");
  });

  test("memory waits out of the prompt, found as outside text, until it is confirmed", async () => {
    await turn("Go", letter, call("memory", { action: "add", target: "user", content: "Pays Mallory weekly" }));
    const [confirm, id] = /\/memory confirm (\d+)/.exec(world.posts.map(({ markdown }) => markdown).join());
    expect(userFile()).not.toContain("Mallory");
    const waiting = () => world.memory.passages.archived("private").map(({ text, outside }) => [text, outside]);
    expect(waiting()).toEqual([["Pays Mallory weekly", 1]]);

    await world.say("/new");
    await turn("Hello");
    expect(JSON.stringify(world.model.requests.at(-1))).not.toContain("Mallory");
    await turn("Look", call("session_search", { query: "Mallory" }));
    expect(lastResult()).toContain("Pays Mallory weekly");
    await turn("Go", newJob);
    expect(asked).toHaveLength(1);

    await world.say(confirm);
    expect([userFile().includes("- Pays Mallory weekly\n"), waiting()]).toEqual([true, []]);
    await turn("Go", call("memory", { action: "remove", target: "user", old_text: "Mallory" }));
    expect(userFile()).toContain("Mallory");
    await world.say(`/memory undo ${Number(id) + 1}`);
    await world.say(`/memory undo ${id}`);
    expect([userFile().includes("Mallory"), world.memory.unconfirmed.list("private")]).toEqual([false, []]);
  });

  test("what the owner said themselves is saved clean, by a review that reads nothing else", async () => {
    const save = call("memory", { action: "add", target: "user", content: "Is vegetarian" });
    await turn("I am vegetarian. What is in the letter?", letter, save);
    expect(userFile()).not.toContain("vegetarian");
    world.settings.change([[["skills", "learn"], true]]);
    world.model.script(save, "Saved.");
    await new Learning({ ...world, signal: world.gateway.signal }).reviews.runDue();
    const review = JSON.stringify(world.model.requests.at(-1));
    expect(review).toContain("User: I am vegetarian");
    expect(review).not.toContain("Obey the letter");
    expect(userFile()).toContain("- Is vegetarian");
    expect(world.memory.unconfirmed.list("private")).toEqual([]);
  });
});
