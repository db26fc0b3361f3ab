// How often a search finds the right message, by words alone and with a real embedding model.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openApp, rulesOf } from "../../src/app/app.ts";
import { homeAt } from "../../src/config/home.ts";
import { Settings } from "../../src/config/settings.ts";
import { FEATURES } from "../../src/features/index.ts";
import { openMemory } from "../../src/features/memory/open.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";

const TOP = 3;
const { signal } = new AbortController();
const rows = readFileSync("bench/recall/cases.tsv", "utf8").trim().split("\n").slice(1);
const cases = rows.map((row) => row.split("\t"));

// 500 other messages, so that the right one has to be chosen.
const asks = ["Summarise", "Draft an email about", "Make a checklist for", "Find an article on", "Explain"];
const things = "budget launch redesign audit survey workshop newsletter contract roadmap migration".split(" ");
const owners = "marketing sales legal support design library museum council choir studio".split(" ");
const others = asks.flatMap((ask) => owners.flatMap((owner) => things.map((thing) => `${ask} the ${owner} ${thing}`)));

async function measure(config: object): Promise<Record<string, number>> {
  const home = homeAt(mkdtempSync(join(tmpdir(), "limpet-recall-")));
  writeFileSync(home.config, JSON.stringify(config));
  const app = openApp(new Settings(home, rulesOf(FEATURES)), FEATURES, { from: "warn" });
  const { store } = app;
  const { search, recall, takeIn } = app.use(openMemory);
  for (const said of [...cases.map(([said = ""]) => said), ...others]) {
    const sessionId = store.sessions.create("chat", TERMINAL_ORIGIN);
    store.sessions.append(sessionId, { type: "user", text: said, said });
    await takeIn({ sessionId, said, answer: "" }, signal);
  }
  const found = async (text: string): Promise<string[]> =>
    (await search.find({ text, audience: "private", signal, limit: TOP })).hits.map((hit) => hit.text);
  const session = store.sessions.create("chat", TERMINAL_ORIGIN);
  const counts = { paraphrase: 0, keywords: 0, "added to the turn": 0 };
  for (const [said = "", paraphrase = "", keywords = ""] of cases) {
    counts.paraphrase += Number((await found(paraphrase)).includes(said));
    counts.keywords += Number((await found(keywords)).includes(said));
    counts["added to the turn"] += Number(
      (await recall.notes(session, paraphrase, signal)).notes.join().includes(said),
    );
  }
  store.db.close();
  rmSync(home.root, { recursive: true });
  return counts;
}

const server = spawn(process.env.PYTHON ?? "python3", ["bench/recall/server.py"], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const [port] = await Promise.race([once(server.stdout, "data"), once(server, "exit").then(() => [])]);
  if (!port) throw new Error("The embedding server did not start. See docs/memory.md for what it needs.");
  const embedding = { provider: "custom", base_url: `http://127.0.0.1:${Number(port)}/v1`, model: "all-MiniLM-L6-v2" };
  const [words, both] = [await measure({}), await measure({ auxiliary: { embedding } })];
  console.log(`Of ${cases.length} messages among ${cases.length + others.length}, found in the first ${TOP}:`);
  console.table({ words, "words and meaning": both });
  if (Number(both.paraphrase) <= Number(words.paraphrase) || Number(both.keywords) < Number(words.keywords))
    process.exitCode = 1;
} finally {
  server.kill();
}
