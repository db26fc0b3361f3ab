// What a home's database says of a task, while its gateway runs and afterwards.
import Database from "better-sqlite3";

// Limpet deletes the logs of some reviews, so each entry is copied as it is written.
const KEEP_LOG = `CREATE TABLE eval_log (sessionId, kind, type, body);
  CREATE TRIGGER eval_copy AFTER INSERT ON log BEGIN
    INSERT INTO eval_log SELECT id, kind, new.type, new.body FROM sessions WHERE id = new.sessionId;
  END`;

const WORK_LEFT = `SELECT EXISTS (SELECT 1 FROM inbox WHERE content IS NOT NULL)
  OR EXISTS (SELECT 1 FROM outbox WHERE channel = 'telegram' AND shownVersion < version AND NOT failed)
  OR EXISTS (SELECT 1 FROM background_tasks WHERE status = 'running')
  OR EXISTS (SELECT 1 FROM job_runs WHERE endedMs IS NULL)
  OR EXISTS (SELECT 1 FROM due_reviews)
  OR EXISTS (SELECT 1 FROM sessions s WHERE kind = 'review' AND parentId IS NULL
    AND coalesce((SELECT type FROM log WHERE sessionId = s.id ORDER BY id DESC), '') != 'assistant')`;

export function openRecords(home) {
  const db = new Database(home.database, { timeout: 60_000 });
  db.exec(KEEP_LOG);
  const all = (sql) => db.prepare(sql).all();
  const one = (sql) => db.prepare(sql).pluck().get();
  const steps = () => one("SELECT count(*) FROM eval_log WHERE type = 'assistant' AND kind NOT IN ('review', 'flush')");
  return {
    all,
    steps,
    isBusy: () => one(WORK_LEFT) === 1,
    figures: () => ({
      steps: steps(),
      tokens: one("SELECT total(inputTokens + outputTokens) FROM usage"),
      usd: one("SELECT total(usd) FROM usage"),
      reviewTokens: one(`SELECT total((body ->> '$.usage.inputTokens') + (body ->> '$.usage.outputTokens'))
        FROM eval_log WHERE kind = 'review'`),
      approvals: one("SELECT count(*) FROM approvals"),
    }),
    log: () =>
      all("SELECT * FROM eval_log WHERE type IN ('user', 'assistant', 'result')").map(
        ({ sessionId, kind, type, body }) => {
          const { text = "", calls = [] } = JSON.parse(body);
          return [`--- ${kind} ${sessionId}: ${type}`, text, ...calls.map((call) => JSON.stringify(call))].join("\n");
        },
      ),
    close: () => db.close(),
  };
}
