import { setImmediate } from "node:timers/promises";
import type { Settings } from "../../../config/settings.ts";
import type { Audience } from "../../../store/origin.ts";
import type { Store } from "../../../store/store.ts";
import { type Passage, Passages } from "../passages.ts";
import type { Recaller } from "./recaller.ts";

export type Embed = (texts: string[], signal: AbortSignal) => Promise<number[][]>;

type Scored = { id: number; score: number };

const NEAREST = 100;
/** Comparing with every vector is quick up to about here, and it bounds what a long history costs to embed. */
const NEWEST_PASSAGES = 20_000;
const VECTORS_PER_STEP = 1000;
/** The least that a known provider takes in one request: DashScope's limit. */
const TEXTS_PER_REQUEST = 10;
const REQUESTS_PER_CATCH_UP = 30;
const EMBEDDED_CHARS = 1000;
const SAFE_CHARS = 200;

/** Vectors from `auxiliary.embedding`, kept in Limpet's own database. */
export function embedded(settings: Settings, { db, state }: Store, embed: Embed): Recaller {
  const { embedding } = settings.config.auxiliary;
  const model = [embedding?.provider, embedding?.model].join(":");
  const toVectors = async (texts: string[], signal: AbortSignal): Promise<Int8Array[]> => {
    const cut = (chars: number): string[] =>
      texts.map((text) => settings.secrets.mask(text).slice(0, chars).toWellFormed());
    const vectors = await embed(cut(EMBEDDED_CHARS), signal).catch((error: unknown) => {
      // Some servers refuse a text that is too long for their model, and it would hold up all that come after it.
      if (signal.aborted || texts.every((text) => text.length <= SAFE_CHARS)) throw error;
      return embed(cut(SAFE_CHARS), signal);
    });
    return vectors.map(quantise);
  };
  /** Vectors of two models cannot be compared. */
  const isCurrent = (): boolean => state.get("recall.model") === model;

  async function nearest(query: Int8Array, audience: Audience): Promise<Scored[]> {
    const near: Scored[] = [];
    const sql = `SELECT passageId AS id, vector FROM vectors WHERE audience = ? AND passageId < ?
      ORDER BY passageId DESC LIMIT ${VECTORS_PER_STEP}`;
    let beforeId: number | undefined = Number.MAX_SAFE_INTEGER;
    for (let read = 0; beforeId && read < NEWEST_PASSAGES; read += VECTORS_PER_STEP) {
      const rows: { id: number; vector: Buffer }[] = db.all(sql, audience, beforeId);
      for (const { id, vector } of rows) {
        const score = cosine(query, new Int8Array(vector.buffer, vector.byteOffset, vector.length));
        if (score >= settings.config.memory.min_similarity) near.push({ id, score });
      }
      beforeId = rows.at(-1)?.id;
      await setImmediate();
    }
    return near.sort((a, b) => b.score - a.score);
  }

  return {
    async recall(query, audience, signal) {
      const [vector] = isCurrent() ? await toVectors([query], signal) : [];
      const ids = vector ? (await nearest(vector, audience)).slice(0, NEAREST).map(({ id }) => id) : [];
      return new Passages(db).get(ids, audience).map((passage) => ({ passage, text: passage.text }));
    },
    async catchUp(signal) {
      db.withoutSync(() => state.set("recall.model", model) && db.run("DELETE FROM vectors"));
      const missing = db.all<Passage>(
        `SELECT id, text FROM passage_texts WHERE id > (SELECT max(id) FROM passages) - ? AND kind != 'result'
         AND id NOT IN (SELECT passageId FROM vectors) AND trim(text, ' ' || char(9, 10)) != '' ORDER BY id DESC LIMIT ?`,
        ...[NEWEST_PASSAGES, TEXTS_PER_REQUEST * REQUESTS_PER_CATCH_UP],
      );
      while (missing.length > 0) {
        const batch = missing.splice(0, TEXTS_PER_REQUEST);
        const vectors = await toVectors(
          batch.map(({ text }) => text),
          signal,
        );
        if (!isCurrent()) return;
        // Through a SELECT, since the passage may have been deleted meanwhile.
        const sql = "INSERT OR REPLACE INTO vectors SELECT id, audience, ? FROM passages WHERE id = ?";
        db.withoutSync(() => vectors.map((vector, index) => db.run(sql, Buffer.from(vector.buffer), batch[index]?.id)));
      }
    },
  };
}

/** A quarter of the size. Scale does not matter to a cosine. */
function quantise(vector: number[]): Int8Array {
  const largest = Math.max(...vector.map(Math.abs));
  return Int8Array.from(vector, (value) => Math.round((value / largest) * 127));
}

function cosine(a: Int8Array, b: Int8Array): number {
  let [ab, aa, bb] = [0, 0, 0];
  for (let index = 0; index < a.length; index++) {
    const x = a[index] ?? 0;
    const y = b[index] ?? 0;
    ab += x * y;
    aa += x * x;
    bb += y * y;
  }
  return ab / Math.sqrt(aa * bb);
}
