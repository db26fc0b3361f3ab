// How often the first three hits hold the right message, asked for by a paraphrase and by its keywords.

import { readFileSync } from "node:fs";
import type { App } from "../../src/app/feature.ts";
import { openMemory } from "../../src/features/memory/open.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { signal } from "./home.ts";

const TOP = 3;
const rows = readFileSync("bench/recall/cases.tsv", "utf8").trim().split("\n").slice(1);
const cases = rows.map((row) => row.split("\t"));

// 500 other messages, so that the right one has to be chosen.
const asks = ["Summarise", "Draft an email about", "Make a checklist for", "Find an article on", "Explain"];
const things = "budget launch redesign audit survey workshop newsletter contract roadmap migration".split(" ");
const owners = "marketing sales legal support design library museum council choir studio".split(" ");
const others = asks.flatMap((ask) => owners.flatMap((owner) => things.map((thing) => `${ask} the ${owner} ${thing}`)));

export async function measureParaphrases(app: App): Promise<Record<string, number>> {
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
  return { cases: cases.length, ...counts };
}
