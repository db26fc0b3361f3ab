import { expect, onTestFinished, test } from "vitest";
import { hangingTool, LOCAL, latch, shown, untilIdle } from "../faults/support.ts";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const NO_REVIEWS = { skills: { learn: false } };
const delegate = (...goals) => call("delegate_task", { tasks: goals.map((goal) => ({ goal })) });
/** A model that never finishes, and never repeats itself. */
const wander = (request) => call("session_search", { query: `step ${request.messages.length}` });

async function start(config) {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { ...NO_REVIEWS, ...config } });
  /** Runs a job once, and resolves when it has ended. */
  async function runJob(name) {
    await bot.run(
      "cron",
      "create",
      "0 0 1 1 *",
      "Do the rounds",
      "--name",
      name,
      "--deliver",
      `telegram:${telegram.group}`,
    );
    return bot.run("cron", "run", name);
  }
  return { telegram, bot, model: bot.model, runJob };
}

test("the step limit ends a turn, a job, and a turn together with its subagents", async () => {
  const { telegram, bot, model, runJob } = await start({ limits: { steps_per_turn: 6 } });
  const work = (request) => (request.tools ? wander(request) : "Half is done.");
  model.respondWith(work);
  await bot.ask(telegram, "go", /limit of 6 steps.*Half is done.*go on/s);
  expect(model.requests).toHaveLength(6 + 1);

  await runJob("rounds");
  await waitForMessage(telegram, /rounds.*failed.*limit of 6 steps.*Half is done/s);
  expect(model.requests).toHaveLength(2 * (6 + 1));

  model.script(delegate("a", "b", "c"));
  model.respondWith((request) => (lastText(request).startsWith("Task 1") ? lastText(request) : work(request)));
  await bot.ask(telegram, "delegate", /Task 1 failed.*limit of 6 steps/s);
  expect(model.requests.filter(({ tools }) => tools)).toHaveLength(18);
  expect(model.refused).toEqual([]);
});

test("odd usage troubles no later turn, and a reply without end is stopped near the day's cap", async () => {
  const { telegram, bot, model } = await start({ model: { api: "responses" }, limits: { tokens_per_day: 15_000 } });
  const events = [
    { type: "response.output_text.delta", delta: "First" },
    { type: "response.completed", response: { usage: { total_tokens: 9 } } },
  ];
  model.script({ events }, { endless: "text" });
  await bot.ask(telegram, "one", "First");
  await bot.ask(telegram, "two", /cut off at about 1[0-5],\d{3} tokens/);
});

test("a model that repeats one call, or two in turn, is warned and then stopped, and one that gets new results is not", async () => {
  const { telegram, bot, model } = await start(LOCAL);
  model.respondWith(() => call("terminal", { command: "echo same" }));
  await bot.ask(telegram, "one", "kept repeating the same terminal call");
  expect(model.requests.map((request) => lastText(request).includes("Try another way"))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);

  model.respondWith(() => call("terminal", { command: `echo ${model.requests.length % 2}` }));
  await bot.ask(telegram, "two", "kept repeating");
  expect(model.requests).toHaveLength(5 + 9);

  model.script(...Array(8).fill(call("terminal", { command: "echo >> lines; wc -l lines" })), "Counted");
  await bot.ask(telegram, "three", "Counted");
});

test("the time limit ends a hanging model, a subagent's hanging command and a job, while other chats carry on", async () => {
  const { telegram, bot, model, runJob } = await start({ ...LOCAL, limits: { turn_time: "4s" } });
  const tool = hangingTool(bot);
  model.respondWith((request) => {
    if (!request.tools) return "It never ended.";
    const said = lastText(request).split("\n").at(-1);
    return { delegate: delegate("wait"), "Task: wait": tool.step, quick: "ok" }[said] ?? { hang: true };
  });
  const group = { chat: telegram.group, mention: true };
  await Promise.all([
    bot.ask(telegram, { text: "ponder", ...group }, /^Stopped at the time limit of 4s/),
    bot.ask(telegram, "delegate", /^Stopped at the time limit of 4s.*It never ended/s),
    bot.ask(telegram, { text: "quick", from: telegram.guest }, "ok"),
    runJob("rounds"),
    tool.started(),
  ]);
  await waitForMessage(telegram, /rounds.*failed.*time limit/);
  await tool.gone();
});

test("a provider that only sends pings is given up on under one deadline, and the user is told", async () => {
  const { telegram, bot, model } = await start({ limits: { model_silence: "1s" } });
  model.respondWith(() => ({ hang: true }));
  await bot.ask(telegram, "hello", /test-model.*1s/);
  expect(model.requests.length).toBeLessThanOrEqual(2);
});

test.each([
  ["tokens_per_day", 1000, "1,000 tokens", { input: 290, output: 10 }],
  ["usd_per_day", 1, "$1", { input: 1, output: 1, cost: 0.3 }],
])(
  "%s holds across turns, subagents, jobs and a restart, with one warning and one notice",
  async (key, cap, words, usage) => {
    const { telegram, bot, model, runJob } = await start({ limits: { [key]: cap } });
    const toOwner = () => shown(telegram, telegram.owner.id);
    const guest = { text: "hello", from: telegram.guest };
    model.respondWith(() => ({ text: "ok", usage }));
    await bot.ask(telegram, guest, "ok");
    await runJob("first");
    expect(toOwner()).toEqual([]);

    // The subagent's first call crosses the cap, which stops it and its parent.
    model.script({ ...delegate("wander"), usage }, (request) => ({ ...wander(request), usage }));
    await bot.ask(telegram, { text: "delegate", chat: telegram.group, mention: true }, `limit of ${words} is reached`);
    await bot.stop("SIGKILL");
    await bot.start();
    await runJob("second");
    await bot.ask(telegram, guest, "is reached");
    await bot.ask(telegram, { text: "/compact", from: telegram.guest }, "is reached");
    await untilIdle(bot);
    expect(model.requests).toHaveLength(4);
    expect([...new Set(toOwner())]).toEqual([expect.stringContaining(`Over 80% of today's limit of ${words}`)]);

    // A cap that a job is the first to meet is told to the owner, once.
    await bot.run("config", "set", `limits.${key}`, String(cap * 1.1));
    for (const name of ["first", "second"]) await bot.run("cron", "run", name);
    await untilIdle(bot);
    expect(toOwner().filter((text) => text.includes("is reached"))).toHaveLength(1);

    await bot.run("config", "set", `limits.${key}`, String(cap * 10));
    await bot.ask(telegram, "hello", "ok");
  },
);

test("embeddings count towards the day's cap but under no chat, and stop at it", async () => {
  const embeddings = await serve(({ response, body }) => {
    const data = JSON.parse(body).input.map((_, index) => ({ index, embedding: [1, 0] }));
    sendJson(response, { data, usage: { prompt_tokens: 1_000_000 } });
  });
  onTestFinished(embeddings.close);
  const embedding = { provider: "custom", base_url: embeddings.url, model: "flat", price: { input: 2, output: 0 } };
  const { telegram, bot } = await start({ auxiliary: { embedding }, limits: { usd_per_day: 1 } });
  const spent = async () => JSON.parse((await bot.run("usage", "--by", "model", "--json")).stdout);
  const once = expect.objectContaining({ model: "custom:flat", calls: 1, input_tokens: 1_000_000, usd: 2 });
  await bot.ask(telegram, "hello", "ok");
  await expect.poll(spent).toContainEqual(once);
  await bot.ask(telegram, "again", "limit of $1 is reached");
  await untilIdle(bot);
  expect(await spent()).toContainEqual(once);
  expect((await bot.run("usage", "--by", "chat")).stdout).not.toContain("terminal");
  expect(shown(telegram)).toHaveLength(2);
});

test("parallel_turns makes further chats wait, and /stop reaches one that is waiting", async () => {
  const { telegram, bot, model } = await start({ limits: { parallel_turns: 2 } });
  const held = latch();
  model.respondWith(() => ({ text: "done", until: held.until }));
  const topics = Array.from({ length: 4 }, () => ({ ...telegram.startThread(), mention: true }));
  for (const topic of topics) telegram.say({ text: "work", ...topic });
  await expect.poll(() => model.requests).toHaveLength(2);
  await bot.ask(telegram, { text: "/stop", ...topics[3] }, "Stopped.");
  expect(model.requests).toHaveLength(2);
  held.open();
  await expect.poll(() => shown(telegram)).toEqual(["Stopped.", "done", "done", "done"]);
});

test("limpet usage gives tokens, cache hits and cost by day, chat, job and model", async () => {
  const { telegram, bot, model, runJob } = await start({ model: { price: { input: 2, output: 10, cached_input: 1 } } });
  model.respondWith(() => ({ text: "ok", usage: { input: 100_000, cached: 60_000, output: 1000 } }));
  await bot.ask(telegram, "hello", "ok");
  await runJob("rounds");
  await bot.ask(telegram, "/model unpriced anyway", "unpriced");
  await bot.ask(telegram, "hello", "ok");

  const by = async (group) => JSON.parse((await bot.run("usage", "--by", group, "--json")).stdout);
  const [days, chats, jobs, models] = await Promise.all(["day", "chat", "job", "model"].map(by));
  const one = {
    calls: 1,
    input_tokens: 100_000,
    cached_tokens: 60_000,
    output_tokens: 1000,
    usd: expect.closeTo(0.15),
  };
  expect(days).toMatchObject([{ calls: 3, input_tokens: 300_000, usd: expect.closeTo(0.3), unpriced_calls: 1 }]);
  expect(chats).toMatchObject([
    { chat: `telegram:${telegram.owner.id}`, calls: 2 },
    { chat: `telegram:${telegram.group}`, ...one },
  ]);
  expect(jobs).toMatchObject([{ job: "rounds", ...one }]);
  expect(models).toMatchObject([
    { model: "custom:test-model", calls: 2 },
    { model: "custom:unpriced", usd: null },
  ]);
  const { stdout } = await bot.run("usage");
  expect(stdout).toMatch(/\$0\.30 \+ unknown/);
  expect(stdout).toMatch(/custom:unpriced .*60000 \(60%\).* unknown/);
});
