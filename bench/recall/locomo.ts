// How much of a question's evidence one `session_search` shows. docs/performance.md has the method and the data's credit.

import { readFileSync } from "node:fs";
import type { Run } from "../../src/agent/tool.ts";
import type { App } from "../../src/app/feature.ts";
import { oneLine } from "../../src/base/text.ts";
import { openMemory } from "../../src/features/memory/open.ts";
import { sessionSearchTool } from "../../src/features/memory/session-search.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { inNewHome, signal } from "./home.ts";

const SCORED_CHARS = 5000;
/** These have no answer in the conversation. */
const ADVERSARIAL = 5;

interface Sample {
  conversation: Record<string, string | { speaker: string; dia_id: string; text: string; blip_caption?: string }[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

export async function measureLocomo(file: string, config: object): Promise<Record<string, number>> {
  const samples: Sample[] = JSON.parse(readFileSync(file, "utf8"));
  const scores: number[] = [];
  for (const sample of samples) scores.push(...(await inNewHome(config, (app) => score(app, sample))));
  const mean = scores.reduce((sum, each) => sum + each) / scores.length;
  return { questions: scores.length, "evidence shown, %": Number((100 * mean).toFixed(1)) };
}

async function score(app: App, { conversation, qa }: Sample): Promise<number[]> {
  const texts = await store(app, conversation);
  const tool = sessionSearchTool(app, app.use(openMemory).search);
  const scores: number[] = [];
  for (const { question, evidence, category } of qa) {
    const wanted = (evidence.join().match(/D\d+:\d+/g) ?? []).flatMap((id) => texts.get(id) ?? []);
    if (category === ADVERSARIAL || wanted.length === 0) continue;
    const result = await tool.run({ query: question }, { origin: TERMINAL_ORIGIN, signal } as Run);
    const shown = (typeof result === "string" ? result : result.text).slice(0, SCORED_CHARS);
    scores.push(wanted.filter((text) => shown.includes(oneLine(text))).length / wanted.length);
  }
  return scores;
}

/** Returns each turn's text by its label. */
async function store(app: App, conversation: Sample["conversation"]): Promise<Map<string, string>> {
  const { sessions, db } = app.store;
  const texts = new Map<string, string>();
  for (const [key, turns] of Object.entries(conversation)) {
    if (!Array.isArray(turns)) continue;
    const [time, day] = String(conversation[`${key}_date_time`]).split(" on ");
    const atMs = Date.parse(`${day} ${time} UTC`);
    const sessionId = db.withoutSync(() => {
      const id = sessions.create("chat", TERMINAL_ORIGIN, undefined, atMs);
      for (const { speaker, dia_id: label, text: words, blip_caption: caption } of turns) {
        const text = `${speaker}: ${words}${caption ? ` [photo: ${caption}]` : ""}`;
        texts.set(label, text);
        const isUser = speaker === conversation.speaker_a;
        sessions.append(id, isUser ? { type: "user", text, said: text } : { type: "assistant", text, calls: [] }, atMs);
      }
      return id;
    });
    await app.use(openMemory).takeIn({ sessionId, said: "", answer: "" }, signal);
  }
  return texts;
}
