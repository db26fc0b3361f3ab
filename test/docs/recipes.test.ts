import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { answerLikeHomeAssistant } from "../mcp/rig.ts";
import { serve } from "../support/http.ts";
import { call, environmentOf, lastText, PROGRAM, startLimpet } from "../support/limpet.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { missing, scratch } from "../support/system.ts";

const RECIPES = readFileSync("docs/recipes.md", "utf8");
const use = (name, args) => call("tool_call", { name, arguments: args });

/** Runs a recipe's commands in a shell, with each of its made-up addresses swapped for a local one. */
async function follow(heading, bot, swaps = {}, env = {}) {
  let [, commands] = new RegExp(`^## ${heading}$.*?\`\`\`sh\n(.*?)\`\`\``, "ms").exec(RECIPES);
  for (const [from, to] of Object.entries(swaps)) {
    expect(commands).toContain(from);
    commands = commands.replaceAll(from, to);
  }
  const script = `limpet() { "${process.execPath}" "${PROGRAM}" "$@"; }\n${commands}`;
  return (await promisify(execFile)("bash", ["-ec", script], { env: environmentOf(bot.home, env) })).stdout;
}

async function site(handle) {
  const { url, close } = await serve(handle);
  onTestFinished(close);
  return url;
}

test("a morning briefing", async () => {
  const event = "BEGIN:VEVENT\nUID:1\nDTSTART:20300314T090000Z\nDTEND:20300314T100000Z\nSUMMARY:Dentist\nEND:VEVENT";
  const link = await site(({ response }) => response.end(`BEGIN:VCALENDAR\nVERSION:2.0\n${event}\nEND:VCALENDAR\n`));
  const bot = await startLimpet({
    start: false,
    config: { calendar: { links: { home: { secret_url: `${link}/home.ics` } } } },
    script: [use("calendar", { action: "list", start: "2030-03-14", end: "2030-03-15" }), lastText],
  });
  expect(await follow("A morning briefing", bot)).toContain("Dentist");
  expect(JSON.stringify(bot.model.requests[0])).toContain("# Morning briefing");
});

test("a weekly draft to Slack", async () => {
  const slack = await startSlack();
  const bot = await startLimpet({
    start: false,
    platforms: [slack],
    script: ["On standing desks", "On short meetings"],
  });
  await follow("A weekly draft to Slack", bot, { C0123: slack.group });
  expect(slack.messages).toMatchObject([{ chat: slack.group, text: "On standing desks" }]);
  await bot.run("cron", "run", "weekly-draft");
  expect(JSON.stringify(bot.model.requests[1])).toContain("On standing desks");
});

test.skipIf(missing("bwrap", "curl"))("watching a price", async () => {
  const shop = await site(({ response }) => response.end("<h1>Kettle</h1>\n<b>€74.50</b>\n"));
  const config = { web: { trusted_hosts: [new URL(shop).host] } };
  const bot = await startLimpet({ start: false, config, script: ["It is under 80 now."] });
  expect(await follow("Watching a price", bot, { "https://shop.example.com": shop })).toContain("It is under 80 now.");
  expect(lastText(bot.model.requests[0])).toContain("€74.50");
});

test("Home Assistant", async () => {
  const url = await site((exchange) => answerLikeHomeAssistant(exchange, "made-up-token"));
  const bot = await startLimpet({ start: false, script: [use("mcp_home_HassTurnOn", { name: "lamp" }), lastText] });
  const swaps = { "http://homeassistant.local:8123": url, TOKEN: "made-up-token" };
  expect(await follow("Home Assistant", bot, swaps)).toContain("lamp is on");
});

test.skipIf(missing("bwrap"))("a coding task", async () => {
  const HOME = scratch();
  const blog = join(HOME, "code/blog");
  mkdirSync(blog, { recursive: true });
  writeFileSync(join(blog, "slug.mjs"), 'export const slug = (title) => title.replace(" ", "-");\n');
  writeFileSync(
    join(blog, "test.mjs"),
    'import { slug } from "./slug.mjs";\nconsole.log(slug("a b c") === "a-b-c" ? "passed" : "failed");\n',
  );
  const command = "cd ~/code/blog && node test.mjs && sed -i s/replace/replaceAll/ slug.mjs && node test.mjs";
  const bot = await startLimpet({ start: false, script: [call("terminal", { command }), lastText] });
  expect(await follow("A coding task", bot, {}, { HOME })).toMatch(/failed\s+passed/);
  expect(readFileSync(join(blog, "slug.mjs"), "utf8")).toContain("replaceAll");
});

test("the README's conversation", async () => {
  const [, shown] = /```text\n(.*?)```/s.exec(readFileSync("README.md", "utf8"));
  const lines = shown.trim().split(/\n+/);
  const [asked, answered] = ["You", "Limpet"].map((who) =>
    lines.filter((line) => line.startsWith(who)).map((line) => line.slice(who.length).trim()),
  );
  const bot = await startLimpet();
  bot.model.script(
    call("memory", { action: "add", target: "user", content: "Sister Ida is allergic to nuts" }),
    answered[0],
    use("cronjob", {
      action: "create",
      name: "cake",
      schedule: "0 17 * * 5",
      reminder: "Order Ida a cake without nuts",
    }),
    answered[1],
  );
  const said = [];
  for (const text of asked) said.push((await bot.run("chat", "-q", text)).stdout.trim());
  expect(said).toEqual(answered);
  expect(JSON.stringify(bot.model.requests.findLast((request) => lastText(request).includes(asked[1])))).toContain(
    "Sister Ida is allergic to nuts",
  );
});
