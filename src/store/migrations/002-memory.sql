-- The journey: every change that Limpet made to itself, or noticed.
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  atMs INTEGER NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  summary TEXT NOT NULL,
  reason TEXT,
  sessionId TEXT,
  audience TEXT NOT NULL,
  status TEXT NOT NULL,
  edits TEXT NOT NULL -- JSON
);
CREATE INDEX changes_by_subject ON changes (kind, subject);
CREATE INDEX changes_pending ON changes (id) WHERE status = 'pending';
