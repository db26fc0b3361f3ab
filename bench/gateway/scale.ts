// Whether a full home is slower or larger than an empty one.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openApp, rulesOf } from "../../src/app/app.ts";
import { writeWhole } from "../../src/base/files.ts";
import { completeHome, homeAt } from "../../src/config/home.ts";
import { Settings } from "../../src/config/settings.ts";
import { FEATURES } from "../../src/features/index.ts";
import { openJobs } from "../../src/features/jobs/open.ts";
import { openMemory } from "../../src/features/memory/open.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { ANSWER, openRig, quantile, repeat } from "./rig.ts";
import { inTurns, measureIdle, replyTimes } from "./speed.ts";
import { limpet } from "./subjects.ts";

const VOCABULARY = 50_000;
const SESSION_MESSAGES = 50;
const { signal } = new AbortController();

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Words with Zipf's frequencies, as in natural text. */
const word = () => `w${Math.floor(VOCABULARY ** random()).toString(36)}x`;
const words = (count) => Array.from({ length: count }, word).join(" ");

/** Returns the 95th percentile of searches for one to six words. */
async function fill(folder, messages) {
  const home = homeAt(folder);
  completeHome(home);
  const app = openApp(new Settings(home, rulesOf(FEATURES)), FEATURES);
  const [{ jobs }, { search }] = [app.use(openJobs), app.use(openMemory)];
  const { db, sessions } = app.store;
  for (let stored = 0; stored < messages; stored += SESSION_MESSAGES)
    db.withoutSync(() => {
      const atMs = Date.now() - (messages - stored) * 60_000 - 30 * 86_400_000;
      const id = sessions.create("chat", TERMINAL_ORIGIN, undefined, atMs);
      for (let turn = 0; turn < SESSION_MESSAGES / 2; turn++) {
        const said = words(12);
        sessions.append(id, { type: "user", text: said, said }, atMs);
        sessions.append(id, { type: "assistant", text: words(30), calls: [] }, atMs);
      }
      db.run("UPDATE sessions SET endedMs = updatedMs, title = ?, summary = ? WHERE id = ?", words(4), words(20), id);
    });
  db.transaction(() => {
    const month = ((new Date().getMonth() + 6) % 12) + 1;
    for (let job = 0; job < 1000; job++)
      jobs.create({ name: `job-${job}`, schedule: `${job % 60} ${job % 24} 1 ${month} *`, prompt: words(20) });
  });
  for (let skill = 0; skill < 500; skill++)
    writeWhole(
      join(home.ownSkills, `skill-${skill}`, "SKILL.md"),
      `---\nname: skill-${skill}\ndescription: ${words(15)}\n---\n${words(300)}\n`,
    );
  await search.indexer.catchUp(signal);
  const searchMs = await repeat(300, async (round) => {
    const startedMs = performance.now();
    await search.find({ text: words(1 + (round % 6)), audience: "private", signal });
    return performance.now() - startedMs;
  });
  await app.close();
  return quantile(searchMs, 0.95);
}

/** The slowest reply in one chat while another searches and exchanges messages of the largest size. */
async function slowestBesideHeavyChat(rig) {
  const [, heavy] = rig.people;
  rig.model.respondWith(({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role === "tool") return `${`- **${words(8)}** ${words(8)}\n`.repeat(100)}\n${ANSWER}`;
    return content.endsWith("search")
      ? { calls: [{ name: "session_search", arguments: { query: words(6) } }] }
      : ANSWER;
  });
  let isBusy = true;
  const busy = repeat(5, () => rig.ask(`${words(40_000).slice(0, 199_000)} search`, heavy)).finally(() => {
    isBusy = false;
  });
  const replyMs = [];
  while (isBusy) replyMs.push(await sleep(10).then(() => rig.ask("Still there?")));
  await busy;
  return Math.max(...replyMs);
}

export async function measureScale(settleMs) {
  const homes = { Empty: 0, "100,000 messages": 100_000, "1,000,000 messages": 1_000_000 };
  const rigs = await repeat(3, () => openRig(limpet, { chats: 2 }));
  try {
    const searchMs = await repeat(3, (at) => Object.values(homes)[at] && fill(rigs[at].home, Object.values(homes)[at]));
    for (const rig of rigs) await rig.start();
    const idle = await measureIdle(rigs, settleMs);
    const starts = await inTurns(rigs, 9, (rig) => rig.stop().then(rig.start));
    const replies = await inTurns(rigs, 5, (rig) => replyTimes(rig, 10));
    const stalls = await repeat(3, (at) => slowestBesideHeavyChat(rigs[at]));
    const columns = Object.keys(homes).map((name, at) => [
      name,
      {
        "Start to first answer, ms": starts[at],
        "Message in to reply out, median ms": replies[at],
        ...idle[at],
        "Search, 95th percentile ms": searchMs[at] || undefined,
        "Slowest reply beside a heavy chat, ms": stalls[at],
      },
    ]);
    return Object.fromEntries(columns);
  } finally {
    for (const rig of rigs) await rig.close();
  }
}
