// One gateway in this process, on a home that is full of private data.

import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { completeHome } from "../../src/config/home.ts";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { calendarOf } from "../calendar/support.ts";
import { answerLikeHomeAssistant } from "../mcp/rig.ts";
import { putSkill, skillText } from "../skills/support.ts";
import { sendJson, serve } from "../support/http.ts";
import { PNG, startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { openTestApp, settingsOf, writeHome } from "../support/settings.ts";

/** Every piece of private data holds this word, and nothing else does. */
export const PRIVATE = "zebra";

export const until = (isDone) => vi.waitUntil(isDone, { timeout: 45_000, interval: 5 });

/** Besides these, there is a key in `terminal.env`, a page at a private address, and an MCP server. */
function plantPrivateData({ home, mount, store, jobs, owner }) {
  const text = `The budget is ${PRIVATE}.`;
  for (const file of [join(home.files, "tax.txt"), join(mount, "diary.txt"), join(home.workspace, "AGENTS.md")])
    writeFileSync(file, text);
  writeFileSync(join(home.files, "scan.png"), PNG);
  for (const file of ["MEMORY.md", "USER.md"]) writeFileSync(join(home.workspace, file), `- ${text}\n`);
  writeFileSync(join(home.workspace, "MEMORY.md"), `- The old budget was ${PRIVATE}.\n`, { flag: "a" });
  putSkill(home.ownSkills, "budget", skillText("budget", text, `Steps. ${text}`));
  const sessionId = store.sessions.create("chat", owner, undefined, Date.now() + 3_600_000);
  store.db.run("UPDATE sessions SET title = ? WHERE id = ?", text, sessionId);
  jobs.save(jobs.draftOver(undefined, "create", { name: PRIVATE, schedule: "in 9h", reminder: text }, owner));
}

export async function startWorld() {
  // Not under /tmp, where every sandbox has a folder of its own to write in.
  const folder = realpathSync(mkdtempSync("/var/tmp/limpet-"));
  const [mount, root] = [join(folder, "notes"), join(folder, "home")];
  for (const each of [mount, root]) mkdirSync(each);
  const [telegram, model] = await Promise.all([startTelegram(), startModel()]);
  const lan = await serve((call) => {
    const { url, response, body } = call;
    if (url.pathname === "/mcp")
      return answerLikeHomeAssistant({ ...call, body: String(body).replace("lamp", PRIVATE) });
    if (url.pathname === "/events.ics")
      return response.end(calendarOf(["DTSTART:20300101T090000Z", `SUMMARY:${PRIVATE}`]));
    if (url.pathname === "/search") return sendJson(response, { results: [] });
    response.writeHead(200, { "content-type": "text/plain" }).end(PRIVATE);
  });
  const config = {
    model: model.settings,
    fallback_models: [{ ...model.entry, model: "second-model" }],
    channels: { telegram: { ...telegram.settings, streaming: false } },
    limits: { guest_messages_per_hour: 1000 },
    terminal: { mounts: [`${mount}:rw`], env: ["BANK"] },
    web: { allow_private: [new URL(lan.url).host], searxng_url: lan.url },
    mail: { address: "ann@example.com", imap: "127.0.0.1:1", smtp: "127.0.0.1:1" },
    calendar: { links: { own: { secret_url: `${lan.url}/events.ics` } } },
    video: { base_url: lan.url },
    mcp_servers: { home: { url: `${lan.url}/mcp` } },
    skills: { learn: false },
    dashboard: { port: 0 },
  };
  const env = { ...telegram.env, BANK: randomUUID() };
  const home = writeHome(config, env, root);
  completeHome(home);
  const app = openTestApp(settingsOf(home));
  const { store, jobs, extensions } = app;
  const { id } = telegram.owner;
  const owner = { ...TERMINAL_ORIGIN, channel: "telegram", chat: id, sender: id, person: `telegram:${id}` };
  plantPrivateData({ home, mount, store, jobs, owner });

  const gateway = new Gateway(app, chatCommands, false);
  gateway.channels.follow();
  await Promise.all(extensions.all.map((feature) => feature.start?.(gateway)));
  await extensions.toolsReady("all", gateway.signal);
  const posts = [];
  app.outbox.on("posted", (post) => posts.push(post));

  let lastId = 0;
  /** Resolves once the message has been answered. */
  async function say(text, { from = telegram.owner, chat = from.id } = {}) {
    const message = { id: String(++lastId), chat, direct: chat === from.id, addressed: true, sender: from, text };
    gateway.receive("telegram", { ...message, sentAtMs: Date.now() });
    const sql = "SELECT 1 FROM inbox WHERE platformId = ? AND content IS NULL";
    await until(() => store.db.get(sql, message.id));
  }

  async function runJob(job) {
    const input = { name: "digest", schedule: "in 9h", deliver: [`telegram:${telegram.group}`], ...job };
    jobs.save(jobs.draftOver(undefined, "create", input, owner));
    jobs.runNow("digest");
    for (const feature of extensions.all) feature.refresh?.();
    await until(() => !store.db.get("SELECT 1 FROM job_runs WHERE endedMs IS NULL"));
    jobs.remove("digest");
  }

  async function stop() {
    await Promise.all([...extensions.all.map((feature) => feature.stop?.()), gateway.stop()]);
    await app.close();
    await Promise.all([telegram, model, lan].map((server) => server.close()));
    rmSync(folder, { recursive: true, force: true });
  }
  return { ...app, home, mount, lan: lan.url, telegram, model, gateway, posts, owner, say, runJob, stop };
}
